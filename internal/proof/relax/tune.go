package relax

import (
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"syscall"
	"time"
)

func Tune(name string, v float32) float32 {
	if x, err := strconv.ParseFloat(os.Getenv("T_"+name), 32); err == nil {
		return float32(x)
	}
	return v
}

func init() {
	if s := Tune("prof", 0); s > 0 {
		f, _ := os.Create("/tmp/scratch/prover/cpu.prof")
		pprof.StartCPUProfile(f)
		go func() {
			for {
				var u syscall.Rusage
				syscall.Getrusage(0, &u)
				if float32(u.Utime.Nano())/1e9 > s {
					pprof.StopCPUProfile()
					os.Exit(0)
				}
				time.Sleep(20 * time.Millisecond)
			}
		}()
	}
}

func (s *Solver) Dump(c *Cell, l *Lane) {
	for _, d := range l.duals {
		fmt.Fprintf(os.Stderr, "col %d blk %d side %d beta %.3g scale %.3g range %.3g mean %.3g m %.3g\n", d.column, c.net.units[d.column].block, d.side, d.beta, d.scale, c.ranges[d.column], l.turns[(d.column-c.net.firstUnit)/16].Mean[d.column%16], d.moments)
	}
}
