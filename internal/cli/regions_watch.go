package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/region"
)

// regionsWatch follows a search. Once that proves long, it guesses the number of regions, says
// what that means, and ends a search that has no hope.
type regionsWatch struct {
	*regionsRun
	bar      *progress
	stop     context.CancelFunc
	estimate <-chan float64

	began   time.Time // of the first update, which may include a checkpoint's count
	first   int64
	stalled bool // no region came in time, and the user knows
}

const (
	estimateAfter = time.Second
	estimateFor   = 500 * time.Millisecond
	// A search is worth a warning beyond longSearch. Beyond hopelessSearch it ends, unless the user
	// has planned for it with --timeout, --checkpoint or --shard.
	longSearch, hopelessSearch = time.Minute, 24 * time.Hour
	// With hundreds of inputs, even the first region may be out of reach.
	stalledAfter = 3 * time.Second
)

func (r *regionsRun) watchRegions(ctx context.Context, stop context.CancelFunc) *regionsWatch {
	const descents = 2000
	estimate, domain := make(chan float64, 1), r.slice.domain
	go func() {
		select {
		case <-ctx.Done():
		case <-time.After(estimateAfter):
			brief, cancel := context.WithTimeout(ctx, estimateFor)
			defer cancel()
			estimate <- domain.Estimate(brief, descents)
		}
	}()
	return &regionsWatch{regionsRun: r, bar: r.progress(), stop: stop, estimate: estimate}
}

func (w *regionsWatch) update(now region.Progress) {
	regions := now.Regions
	if w.began.IsZero() {
		w.began, w.first = time.Now(), regions
	}
	w.bar.update(now.Done, "%s regions; Ctrl-C reports the count so far", groupDigits(regions))
	if w.output != "" && !w.bounds && regions > figure.MostRegions {
		w.bar.clear()
		w.warn("%v", figure.ErrTooManyRegions)
		w.output, w.estimate = "", nil
		w.stop()
	}
	if regions > w.first {
		select {
		case estimate := <-w.estimate:
			w.bar.clear()
			w.advise(estimate, regions)
		default:
		}
	} else if !w.stalled && time.Since(w.began) > stalledAfter {
		w.bar.clear()
		w.stalled = true
		w.warn("no region has been reached yet, and there may be up to %s.\n%s", numeral.Count(w.slice.domain.MaxRegions().String()), fewerRegionsHint)
	}
}

const fewerRegionsHint = "Take a smaller box, or a line or a plane with --vary."

func (w *regionsWatch) advise(estimate float64, regions int64) {
	rate := float64(regions-w.first) / time.Since(w.began).Seconds()
	seconds := (estimate/float64(max(1, w.search.shard.Count)) - float64(regions)) / rate
	size := fmt.Sprintf("by a rough estimate there are %.0e regions or more", min(estimate, 1e308))
	switch planned := w.limits.timeout > 0 || w.search.checkpoint != "" || w.search.sharded(); {
	case w.list != "" && w.mostListed() > 0:
		if estimate > float64(w.limit) {
			w.warn("%s, too many to list: the list stops at %s (--limit)", size, groupDigits(w.limit))
		}
	case seconds > hopelessSearch.Seconds() && !planned:
		w.warn("%s, too many to count: that would take %s.\n%s With --timeout or --checkpoint the count goes on.", size, roughTime(seconds), fewerRegionsHint)
		w.stop()
	case seconds > longSearch.Seconds():
		w.warn("%s, which would take %s; a count that is cut short is a lower bound", size, roughTime(seconds))
	}
}

func roughTime(seconds float64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365 * 86400
	switch {
	case seconds < 2*hour:
		return fmt.Sprintf("about %.0f minutes", max(2, seconds/minute))
	case seconds < 2*day:
		return fmt.Sprintf("about %.0f hours", seconds/hour)
	case seconds < 2*year:
		return fmt.Sprintf("about %.0f days", seconds/day)
	}
	return "years"
}
