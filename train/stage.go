package train

import "sync"

// stage sums the progress of networks that train side by side.
type stage struct {
	mu          sync.Mutex
	trial       bool
	done, total float64 // in steps
	reported    float64
}

// progress is one network's part in a stage.
type progress struct {
	stage       *stage
	done, total float64
}

func (s *stage) expect(p *progress, steps float64) {
	*p = progress{stage: s, total: steps}
	s.total += steps
}

// report tells that the network has taken so many steps.
func (p *progress) report(to func(Progress), steps float64, state Progress) {
	s := p.stage
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += steps - p.done
	p.done = steps
	s.reported = max(s.reported, min(1, s.done/s.total)) // A trial may take a further setting in.
	state.Trial, state.Done = s.trial, s.reported
	to(state)
}

// end counts the steps that the network will not take as done.
func (p *progress) end() {
	p.stage.mu.Lock()
	defer p.stage.mu.Unlock()
	p.stage.done += p.total - p.done
	p.done = p.total
}
