package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/region"
)

// writeLines writes to a file, whole or not at all, or to standard output for "-".
func (r *regionsRun) writeLines(path string, write func(*bufio.Writer) error) error {
	buffered := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 1<<16)
		if err := write(out); err != nil {
			return err
		}
		return out.Flush()
	}
	if path == "-" {
		return buffered(r.stdout)
	}
	if err := atomicfile.Write(path, buffered); err != nil {
		return err
	}
	r.wrote(path)
	return nil
}

// mostListed is 0 for no limit. A shard has none, since merge could not tell that it was cut short.
func (r *regionsRun) mostListed() int64 {
	if r.search.sharded() {
		return 0
	}
	return r.limit
}

func (r *regionsRun) listRegions(ctx context.Context, options *region.Options) (tally region.Tally, err error) {
	listed, limited := int64(0), false
	err = r.writeLines(r.list, func(out *bufio.Writer) (err error) {
		tally, err = r.slice.domain.List(ctx, options, func(cell region.Region) bool {
			if limited = listed > 0 && listed == r.mostListed(); limited {
				return false
			}
			listed++
			_, err := out.Write(appendRegion(out.AvailableBuffer(), &cell))
			return err == nil // Flush reports it.
		})
		return err
	})
	if tally.Regions = listed; limited {
		r.warn("the list stops at %s regions; --limit 0 lists all", groupDigits(listed))
	}
	return tally, err
}

// appendRegion writes JSON by hand, because encoding/json would take longer than the search.
func appendRegion(line []byte, r *region.Region) []byte {
	line = append(append(append(line, `{"pattern":"`...), r.Pattern...), `","map":`...)
	line = appendList(line, r.Map, func(line []byte, f region.Affine) []byte { return append(appendAffine(line, f), '}') })
	line = appendList(append(line, `,"walls":`...), r.Walls, func(line []byte, wall region.Wall) []byte {
		line = strconv.AppendInt(append(appendAffine(line, wall.Affine), `,"layer":`...), int64(wall.Layer+1), 10)
		return append(strconv.AppendInt(append(line, `,"unit":`...), int64(wall.Unit), 10), '}')
	})
	line = appendPoint(append(line, `,"inside":`...), r.Inside)
	if r.Vertices != nil {
		line = appendList(append(line, `,"vertices":`...), r.Vertices, appendPoint)
		line = appendNumber(append(line, `,"size":`...), r.Size)
	}
	return append(line, "}\n"...)
}

// appendAffine leaves its object open.
func appendAffine(line []byte, f region.Affine) []byte {
	line = appendPoint(append(line, `{"slopes":`...), f.Slopes)
	return appendNumber(append(line, `,"offset":`...), f.Offset)
}

func appendPoint(line []byte, point []float64) []byte { return appendList(line, point, appendNumber) }

func appendList[T any](line []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	line = append(line, '[')
	for i, item := range items {
		if i > 0 {
			line = append(line, ',')
		}
		line = appendItem(line, item)
	}
	return append(line, ']')
}

func appendNumber(line []byte, v float64) []byte {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		text, _ := number(v).MarshalJSON() // It fails for no number.
		return append(line, text...)
	}
	return strconv.AppendFloat(line, v, 'g', -1, 64)
}

func (r *regionsRun) writeBoundary(decision *region.Decision) error {
	type segment struct {
		From  []number `json:"from"`
		To    []number `json:"to"`
		Left  string   `json:"left"`
		Right string   `json:"right"`
	}
	classes := figure.ClassNames(r.slice.model)
	return r.writeLines(r.boundary, func(out *bufio.Writer) error {
		encoder := json.NewEncoder(out)
		for _, s := range decision.Boundary {
			if err := encoder.Encode(segment{asNumbers(s.From), asNumbers(s.To), classes[s.Left], classes[s.Right]}); err != nil {
				return err
			}
		}
		return nil
	})
}
