package harness

import (
	"context"
	"slices"
	"sync"

	"github.com/regatta-fleet/regatta/internal/sandbox"
)

var (
	// shared is for tests that disturb nothing and take the default Configuration.
	shared = newPool(1, func(ctx context.Context, config string) (*fleet, error) {
		if givenDir != "" {
			return attach(true)
		}
		return launch(ctx, sandbox.Options{Workers: 3}, config)
	})
	// full is a fleet as "make up" starts it, with every option switched on.
	full = newPool(1, func(ctx context.Context, config string) (*fleet, error) {
		return launch(ctx, sandbox.Options{Workers: 3, Everything: true}, config)
	})
	// givenWorker stands in for single, for tests that ask no more of it than shared gives.
	givenWorker = newPool(1, func(context.Context, string) (*fleet, error) { return attach(false) })
	// spare is for the rest. Restarting controllers is far cheaper than starting API servers, so its fleets are reused.
	spare = newPool(3, func(ctx context.Context, config string) (*fleet, error) {
		return launch(ctx, sandbox.Options{Workers: 2}, config)
	})
	// single is like spare for tests that need no hub.
	single = newPool(3, func(ctx context.Context, config string) (*fleet, error) {
		return launch(ctx, sandbox.Options{Workers: 1, Standalone: true}, config)
	})
)

// pools are those that [Main] stops.
var pools = []*pool{shared, full, spare, single}

// maxSharers keeps a test's waits short on a small machine.
const maxSharers = 6

// pool lends fleets to tests.
type pool struct {
	start      func(ctx context.Context, config string) (*fleet, error)
	freed      *sync.Cond
	slots      []*slot
	maxSharers int

	// waiting counts the tests that have no slot yet. The pool's lock guards it.
	waiting int
}

// slot is a place for one fleet.
type slot struct {
	// The pool's lock guards these.
	config string
	users  int
	alone  bool

	// preparing guards these.
	preparing sync.Mutex
	fleet     *fleet
	broken    error
	// complaints are those of the fleets that it has had.
	complaints []string
}

func newPool(size int, start func(context.Context, string) (*fleet, error)) *pool {
	p := &pool{start: start, freed: sync.NewCond(new(sync.Mutex)), maxSharers: maxSharers}
	for range size {
		p.slots = append(p.slots, new(slot))
	}
	return p
}

// borrow waits for a fleet that runs with config. The caller must call giveBack, even after an error.
func (p *pool) borrow(ctx context.Context, config string, alone bool) (f *fleet, giveBack func(), err error) {
	s := p.claim(config, alone)
	giveBack = func() {
		s.preparing.Lock()
		defer s.preparing.Unlock()
		// Even an idle fleet takes a good part of a core.
		if wanted := p.release(s); !wanted {
			s.stop()
		}
	}

	s.preparing.Lock()
	defer s.preparing.Unlock()
	if s.fleet == nil && s.broken == nil {
		s.fleet, s.broken = p.start(ctx, config)
	}
	if s.broken != nil {
		return nil, giveBack, s.broken
	}
	return s.fleet, giveBack, s.fleet.prepare(ctx, config)
}

func (p *pool) claim(config string, alone bool) *slot {
	p.freed.L.Lock()
	defer p.freed.L.Unlock()
	p.waiting++
	defer func() { p.waiting-- }()
	for {
		i := slices.IndexFunc(p.slots, func(s *slot) bool {
			return s.config == config && (s.users == 0 || !alone && !s.alone && s.users < p.maxSharers)
		})
		if i < 0 {
			i = slices.IndexFunc(p.slots, func(s *slot) bool { return s.users == 0 })
		}
		if i >= 0 {
			s := p.slots[i]
			s.config, s.alone = config, alone
			s.users++
			return s
		}
		p.freed.Wait()
	}
}

// release undoes a claim, and reports whether any test still uses or waits for s.
func (p *pool) release(s *slot) (wanted bool) {
	p.freed.L.Lock()
	defer p.freed.L.Unlock()
	s.users--
	p.freed.Broadcast()
	return s.users > 0 || p.waiting > 0
}

// stop ends the fleets, and returns what their controllers should never have logged.
func (p *pool) stop() (complaints []string) {
	for _, s := range p.slots {
		s.stop()
		complaints = append(complaints, s.complaints...)
	}
	return complaints
}

func (s *slot) stop() {
	if s.fleet != nil {
		s.fleet.stop()
		s.fleet, s.complaints = nil, append(s.complaints, s.fleet.complaints()...)
	}
}
