package placement

import (
	"cmp"
	"slices"
)

// serve gives the job at c its share.
func (a *allotment) serve(c *cursor) {
	e := c.rest[0]
	put(&a.served, e.key, true)
	a.halted = a.halted || a.now.Before(e.outdatedUntil)
	engaged := slices.ContainsFunc(e.Options, func(o Option) bool { return a.engages(e, o) })
	chances := a.chances(e, engaged)
	var share Share
	for _, chance := range chances {
		if chance.Standing != Unasked && a.keeps(e, chance, engaged) {
			share.Workers = append(share.Workers, chance.Worker)
		}
	}

	if !engaged {
		unasked := slices.DeleteFunc(slices.Clone(chances), func(chance *chance) bool { return a.halted || chance.Standing != Unasked })
		next := slices.IndexFunc(unasked, func(chance *chance) bool { return a.hopeful(e, chance) })
		if next >= 0 {
			a.give(e, unasked[next])
			a.chargeHub(e)
			share.Workers = slices.Insert(share.Workers, 0, unasked[next].Worker)
		}
		for i, chance := range unasked {
			raced := next >= 0 && e.Wide && !chance.withheld && !chance.book.sick
			if i != next && (raced || (next < 0 || e.Wide || unasked[next].book.sick) && a.worthABet(e, chance)) {
				a.give(e, chance)
				share.Workers = append(share.Workers, chance.Worker)
			}
		}
		if next < 0 && !c.earmarked {
			c.earmarked = a.earmark(e, chances, &share)
		} else if mark := a.earmarkOf(e.key); next >= 0 && mark != nil {
			a.fulfilled = append(a.fulfilled, mark)
		}
	}

	if len(share.Workers) > 0 || share.Earmark != "" {
		a.shares[e.key] = share
	} else if !e.nominated() {
		put(&c.spent, e.class, true)
	}
}

// chance is an option, as it looks at a job's turn.
type chance struct {
	Option
	fit
	book   *Book
	misfit misfit

	// withheld says that it lacks room, and that an earmark keeps it off what comes free.
	withheld bool
	claimed  bool
	// order is its place among the job's options.
	order int
}

// chances returns e's options that are in reach and could matter, best first. A job that is engaged has none but its nominees.
func (a *allotment) chances(e *entry, engaged bool) []*chance {
	var chances []chance
	if !engaged {
		chances = make([]chance, 0, len(e.Options))
	}
	claimed := a.claimOf(e.key)
	for _, option := range e.Options {
		if engaged && option.Standing == Unasked {
			continue
		}
		if book := a.books[option.Worker]; book != nil && book.sight != Offline {
			c := chance{Option: option, book: book, misfit: book.misfitOf(e, option, a.now), claimed: claimed == option.Worker, order: len(chances)}
			c.fit, c.withheld = a.fitBehindEarmarks(e, book)
			chances = append(chances, c)
		}
	}
	ranked := pointers(chances)
	if len(ranked) > 0 && !e.Wide && !a.halted && !e.nominated() {
		// A hedged job needs no second choice if its first will do, and sorting a large fleet takes long.
		if best := slices.MinFunc(ranked, better); !best.book.sick && a.hopeful(e, best) {
			return []*chance{best}
		}
	}
	slices.SortFunc(ranked, better)
	return ranked
}

// better orders the workers for a job. A sick worker drains, and so would otherwise
// look the best of its tier.
func better(a, b *chance) int {
	switch {
	case a.claimed != b.claimed:
		return trueFirst(a.claimed, b.claimed)
	case a.Last != b.Last:
		return trueFirst(a.Last, b.Last)
	case a.Tier != b.Tier:
		return cmp.Compare(a.Tier, b.Tier)
	case a.book.sick != b.book.sick:
		return trueFirst(!a.book.sick, !b.book.sick)
	case a.misfit.known() != b.misfit.known():
		return trueFirst(!a.misfit.known(), !b.misfit.known())
	case (a.room == Fits) != (b.room == Fits):
		return trueFirst(a.room == Fits, b.room == Fits)
	case a.partial != b.partial:
		return trueFirst(!a.partial, !b.partial)
	case a.room != b.room:
		return cmp.Compare(a.room, b.room)
	case a.slack != b.slack && a.Pack:
		return cmp.Compare(a.slack, b.slack)
	case a.slack != b.slack:
		return cmp.Compare(b.slack, a.slack)
	case a.book.turn != b.book.turn && (!a.Pack || a.room != Fits):
		return cmp.Compare(a.book.turn, b.book.turn)
	}
	return cmp.Compare(a.order, b.order)
}

// engages reports whether a nominee is so likely to win that e needs no other.
func (a *allotment) engages(e *entry, o Option) bool {
	if o.Standing != Asked {
		return o.Standing.promising()
	}
	book := a.books[o.Worker]
	return book == nil || book.sight == Offline || book.expects(e.key)
}

// keeps reports whether e's copy on a nominee is to stay.
func (a *allotment) keeps(e *entry, c *chance, engaged bool) bool {
	backed := c.book.backs(e.key)
	if backed && (c.Standing != Dawdling || !c.book.sick) {
		return true
	}
	if c.Cramped && c.obstructs(a.now) {
		return false
	}
	// A misfit would be sent again each time that quota came free.
	useful := backed || a.helps(e, c) || c.misfit.known() && !c.withheld
	// Once the race is nearly won, a copy goes with the other losers and costs no write of its own.
	if c.Standing.promising() || engaged && !c.withheld || useful && a.hasPlace(e, c) {
		if a.takePlace(e, c); c.Standing == Declined {
			put(&a.scouted, shapeOnWorker{e.demand.shape, c.Worker}, true)
		}
		return true
	}
	return false
}

// hopeful reports whether a new copy is likely to be admitted at once.
func (a *allotment) hopeful(e *entry, c *chance) bool {
	return mayHaveRoom(c.room) && !c.book.doubts(e.key, e.demand, a.now) && (c.room == Fits && !c.book.sick || a.worthABet(e, c))
}

// worthABet reports whether e may have a new copy on a worker that is not known to admit it.
func (a *allotment) worthABet(e *entry, c *chance) bool {
	switch {
	case c.book.sick && (a.probes[c.Worker] || c.book.probed()):
		return false
	case c.room == Fits && !c.book.doubts(e.key, e.demand, a.now):
		return true
	case !a.hasPlace(e, c) || c.obstructs(a.now):
		// A rack can come free with no change in quota, so a misfit that may not wait there looks in now and then.
		return c.room == Fits && c.misfit.known() && !a.now.Before(c.misfit.retryAt) && a.unscouted(e, c)
	case c.room == Fits:
		return a.unscouted(e, c)
	}
	return a.helps(e, c)
}

// unscouted reports whether no copy of a job ahead tries the worker for jobs like e. One
// is enough to learn when the room is real.
func (a *allotment) unscouted(e *entry, c *chance) bool {
	return !a.scouted[shapeOnWorker{e.demand.shape, c.Worker}] && !c.book.awaits(e.demand.shape)
}

// helps reports whether a waiting copy could start sooner than the hub could send one.
func (a *allotment) helps(e *entry, c *chance) bool {
	return mayHaveRoom(c.room) || c.room == Full && !c.withheld && c.book.worthQueueing(c.fit, e.priority)
}

func (a *allotment) hasPlace(e *entry, c *chance) bool {
	return a.queued[queueOnWorker{e.onHub.queue, c.Worker}] < queuedCopies
}

func (a *allotment) takePlace(e *entry, c *chance) {
	place := queueOnWorker{e.onHub.queue, c.Worker}
	put(&a.queued, place, a.queued[place]+1)
}

// give books a new copy of e.
func (a *allotment) give(e *entry, c *chance) {
	if c.book.sick {
		put(&a.probes, c.Worker, true)
	}
	if c.room != Fits {
		a.takePlace(e, c)
		return
	}
	put(&a.scouted, shapeOnWorker{e.demand.shape, c.Worker}, true)
	c.book.add(c.charge)
	a.undo = append(a.undo, func() { c.book.remove(c.charge) })
}

// chargeHub counts e among what its hub queue has on workers.
func (a *allotment) chargeHub(e *entry) {
	node := a.hub.Queue(e.onHub.queue)
	node.Add(e.onHub.usage)
	a.undo = append(a.undo, func() { node.Remove(e.onHub.usage) })
}
