package admit

// A setback is what only a trial can tell of why a shape waits. The zero
// setback is a plain lack of quota, which needs no trial to explain.
type setback struct {
	// onGates is whether it has victims, but may not evict them.
	onGates bool
	// onSites is whether it has victims, but would then fit at no Site.
	onSites bool
	// priority is that of the member that lacked a Site. Those below it may have no victims.
	priority int32
	// onBudget is whether a budget has no room for it.
	onBudget bool
	// ledger is the index of the one without room. Quota is 0.
	ledger int
}

// noteSetback records what became of a trial of s.
func (c *Core) noteSetback(s *shape, p plan) {
	latest := setback{onGates: s.key.gated && len(p.victims) > 0}
	if p.outcome == lacksSite {
		latest.onSites, latest.priority = true, s.head().Priority
	}
	if !p.workable() && (c.hasBudgets() || s.topological) {
		latest.onBudget = c.holdingBack(p.grant) != nil
		latest.ledger = c.future.refuser(p.grant)
		if latest.ledger < 0 {
			latest.ledger = max(0, c.present.refuser(p.grant))
		}
	}
	if latest != (setback{}) {
		s.line.queue.setBack.add(s)
	}
	c.setSetback(s, latest)
}

func (c *Core) setSetback(s *shape, latest setback) {
	if s.setback != latest {
		s.setback = latest
		c.due.add(s.members...)
	}
}

// expireSetbacks takes the shapes that had a setback before a round, and clears
// it from those that the round did not get to try.
func (c *Core) expireSetbacks(shapes []*shape) {
	for _, s := range shapes {
		if tried := &s.line.queue.setBack; c.paused() {
			// The round was cut short, so it shows nothing.
			tried.add(s)
		} else if !tried.has[s] {
			c.setSetback(s, setback{})
		}
	}
}
