package admit

import (
	"slices"
	"sort"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A victim is a grant that a plan takes away.
type victim struct {
	*Grant
	reason string
	// why is set if a budget has words of its own.
	why string
}

func enabled(policy kueue.PreemptionPolicy) bool {
	return policy != "" && policy != kueue.PreemptionPolicyNever
}

func (q *queue) mayReclaim() bool {
	return q.future.Parent != nil && enabled(q.preemption.ReclaimWithinCohort)
}

func (q *queue) mayPreempt() bool {
	return q.mayReclaim() || enabled(q.preemption.WithinClusterQueue)
}

// preemptsToBorrow reports whether q may take from other queues more than it is entitled to.
func (q *queue) preemptsToBorrow() bool {
	within := q.preemption.BorrowWithinCohort
	return q.mayReclaim() && (q.tree.fair != nil || within != nil && within.Policy == kueue.BorrowWithinCohortPolicyLowerPriority)
}

// policyToward returns the policy by which q preempts in other.
func (q *queue) policyToward(other *queue) kueue.PreemptionPolicy {
	if other == q {
		return q.preemption.WithinClusterQueue
	}
	return q.preemption.ReclaimWithinCohort
}

func allows(policy kueue.PreemptionPolicy, preemptor, victim *Workload) bool {
	switch policy {
	case kueue.PreemptionPolicyAny:
		return true
	case kueue.PreemptionPolicyLowerPriority:
		return victim.Priority < preemptor.Priority
	case kueue.PreemptionPolicyLowerOrNewerEqualPriority:
		return victim.Priority < preemptor.Priority || victim.Priority == preemptor.Priority && victim.QueuedAt.After(preemptor.QueuedAt)
	default:
		return false
	}
}

// withinReach returns the leading part of s, beyond which policy allows no victim.
func (s grants) withinReach(policy kueue.PreemptionPolicy, priority int32) grants {
	if !enabled(policy) {
		return nil
	}
	return s[:sort.Search(len(s), func(i int) bool {
		theirs := s[i].Workload.Priority
		return policy != kueue.PreemptionPolicyAny && (theirs > priority || theirs == priority && policy == kueue.PreemptionPolicyLowerPriority)
	})]
}

// mayAwaitLeavers reports whether a plan that fits in the future may claim its
// room there: whether it could have preempted one of those that are leaving.
// This is also how a new leader takes up the preemptions of the last.
func (q *queue) mayAwaitLeavers(p plan) bool {
	mayTakeFromOthers := p.depth < q.tree.root.Height || q.preemptsToBorrow()
	return slices.ContainsFunc(q.tree.queues, func(other *queue) bool {
		return (other == q || mayTakeFromOthers) && slices.ContainsFunc(other.leaving, func(v *Grant) bool {
			return allows(q.policyToward(other), p.grant.Workload, v.Workload)
		})
	})
}

// A search looks for the victims that make room for a grant, by taking them out
// of the future book one at a time.
type search struct {
	book  book
	grant *Grant
	// short is the part of the grant that does not fit.
	short quota.Usage
	// isRival tests for what any ledger lacks, and wanted for what is sought just now.
	isRival, wanted func(*Grant) bool
	sources         []*source
	// reclaimed are those that the budgets name, and taken those that the queue's policies allow.
	reclaimed, taken []victim
}

// A source is a queue that has candidates.
type source struct {
	queue *queue
	// ours and theirs are the preemptor's and the source's side of the tree,
	// just below where the two meet. They are nil for the preemptor's own queue.
	ours, theirs *quota.Node
	// rest is the end of all that the search has not got to yet.
	all, rest grants
}

func (src *source) foreign() bool { return src.theirs != nil }

// findVictims completes a plan whose grant does not fit in b, which is of the future.
func (b book) findVictims(p plan) plan {
	g, q := p.grant, p.grant.queue
	s := &search{book: b, grant: g}
	if s.reclaim() && (s.reclaimed != nil && b.fits(g) || s.byPolicy()) {
		p.outcome, p.depth, p.victims = reclaims, q.future.Depth(g.Usage), slices.Concat(s.reclaimed, s.taken)
		if slices.ContainsFunc(p.victims, func(v victim) bool { return v.queue == q }) {
			p.outcome = preempts
		}
	}
	s.taken = append(s.taken, s.reclaimed...)
	s.restart()
	return p
}

// byPolicy reports whether the queue's policies find enough victims, and leaves those taken.
func (s *search) byPolicy() bool {
	g, q := s.grant, s.grant.queue
	s.short, s.isRival = beyond(g.Usage, q.future.Free), s.book.rivals(g)
	if s.reclaimed != nil && slices.ContainsFunc(s.short, q.outOfReach) {
		return false
	}
	if s.wanted = s.isRival; s.short == nil {
		// What is lacking is not quota, but quota still says who may be asked to yield.
		s.short = g.Usage
	}
	for _, other := range q.tree.queues {
		s.addSource(other)
	}
	switch {
	case len(s.sources) == 0:
		return false
	case q.tree.fair != nil:
		return s.byFairShare(q.tree.fair)
	}
	return s.byClassicRules()
}

func (s *search) addSource(other *queue) {
	q := s.grant.queue
	all := other.evictable.withinReach(q.policyToward(other), s.grant.Workload.Priority)
	if len(all) == 0 || other != q && !borrowsAny(other.future, s.short) {
		return
	}
	src := &source{queue: other, all: all, rest: all}
	if other != q {
		src.ours, src.theirs = sides(q.future, other.future)
	}
	if s.peek(src) != nil {
		src.all = src.rest
		s.sources = append(s.sources, src)
	}
}

// sides returns the ancestors of two nodes that are children of one cohort.
func sides(a, b *quota.Node) (*quota.Node, *quota.Node) {
	for a.Parent != b.Parent {
		if a.Parent.Height < b.Parent.Height {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	return a, b
}

// borrowsAny reports whether n borrows some Pair that u asks for.
func borrowsAny(n *quota.Node, u quota.Usage) bool {
	return slices.ContainsFunc(u, func(c quota.Charge) bool { return c.Amount > 0 && n.Borrows(c.Pair) })
}

// peek returns src's next candidate, or nil. Another queue has candidates only
// while its whole side of the tree borrows something that is short.
func (s *search) peek(src *source) *Grant {
	for n := src.queue.future; src.foreign() && n != src.theirs.Parent; n = n.Parent {
		if !borrowsAny(n, s.short) {
			return nil
		}
	}
	for ; len(src.rest) > 0; src.rest = src.rest[1:] {
		if s.mayTake(src.rest[0]) {
			return src.rest[0]
		}
	}
	return nil
}

func (s *search) mayTake(v *Grant) bool {
	q, isV := s.grant.queue, func(t victim) bool { return t.Grant == v }
	return allows(q.policyToward(v.queue), s.grant.Workload, v.Workload) && s.wanted(v) &&
		(v.queue == q || v.usesAny(s.short)) &&
		!q.tree.evictions[eviction{s.grant.owner, v.owner}] &&
		!slices.ContainsFunc(s.taken, isV) && !slices.ContainsFunc(s.reclaimed, isV)
}

// gather has takeUntil take victims until there are enough, and spares the
// needless. Quota is served last: victims for the other ledgers free quota too,
// while victims for quota alone might end the borrowing that exposes the former.
func (s *search) gather(enough func() bool, takeUntil func(done func() bool) bool) bool {
	for _, l := range slices.Backward(s.book.ledgers[1:]) {
		if done := func() bool { return l.Fits(s.grant) }; !done() {
			if s.seek(l.Rivals(s.grant)); !takeUntil(done) {
				return false
			}
		}
	}
	if s.seek(s.isRival); !enough() && !takeUntil(enough) {
		return false
	}
	s.spare(enough)
	return true
}

// seek goes back to each source's first candidate, to look for those that are wanted.
func (s *search) seek(wanted func(*Grant) bool) {
	s.wanted = wanted
	for _, src := range s.sources {
		src.rest = src.all
	}
}

// take removes src's next candidate.
func (s *search) take(src *source, reason string) {
	v := src.rest[0]
	src.rest = src.rest[1:]
	s.book.remove(v)
	s.taken = append(s.taken, victim{Grant: v, reason: reason})
}

// spare gives back every victim without which there is still enough, starting
// with those that were taken last, whose loss costs most.
func (s *search) spare(enough func() bool) {
	for i, v := range slices.Backward(s.taken) {
		if s.book.add(v.Grant); enough() {
			s.taken = slices.Delete(s.taken, i, i+1)
		} else {
			s.book.remove(v.Grant)
		}
	}
}

// restart gives back every victim.
func (s *search) restart() {
	for _, v := range s.taken {
		s.book.add(v.Grant)
	}
	s.taken = nil
}
