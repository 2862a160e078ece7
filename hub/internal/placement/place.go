package placement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

const (
	// maxNominees is how many names Kueue's schema allows in nominatedClusterNames.
	maxNominees = 20

	// recheck is how soon a job looks again at a worker that only a limit keeps it from.
	recheck = 2 * time.Second

	// muteTurn is how long a nominee that does not answer may keep a limited place from others.
	muteTurn = 2 * time.Minute
)

// Placement is where one job should have copies now.
type Placement struct {
	Nominees []string

	// passedOver leaves out the commonest reason, which in a large fleet is nearly every worker's.
	passedOver map[string]Refusal

	// Bid is what the job asks of the ledger from now on.
	Bid Bid

	// Wake is when time alone changes the placement, or zero for never.
	Wake time.Time
}

var waitsForRoom = Refusal{Why: "it waits for room"}

// PassedOver returns why a candidate is no nominee, and nothing for one that is.
func (p Placement) PassedOver(worker string) Refusal {
	if slices.Contains(p.Nominees, worker) {
		return Refusal{}
	}
	return cmp.Or(p.passedOver[worker], waitsForRoom)
}

// Place filters the candidates, which come in their config's order, and nominates
// those of the rest that the ledger has given the job a share in.
func (r *Rules) Place(candidates []Candidate, share Share, now time.Time) Placement {
	p := r.filter(candidates, now)
	if r.Dispatcher == External {
		p.drop(func(c *Candidate) Refusal { return refuseIf(!c.Listed, "the external dispatcher has not nominated it") })
	}
	p.dropLater()
	p.dropExtraProvisioners()
	p.drop(unavailable)
	if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Reach == Connecting }) {
		// That worker may be of a better tier, or the only one with the flavor that the hub charged.
		p.drop(func(c *Candidate) Refusal {
			return refuseIf(c.Standing == Unasked, "it gets no copy until the hub has tried its connection to each worker")
		})
	}

	options := slices.Clone(p.open)
	p.drop(func(c *Candidate) Refusal { return p.withoutShare(c, share) })
	if r.Dispatcher != External && slices.ContainsFunc(p.open, func(c *Candidate) bool { return c.Standing == Preparing }) {
		// The share may be older than that worker's answer, which the ledger takes for a decline.
		p.drop(func(c *Candidate) Refusal {
			return refuseIf(c.Standing == Unasked, "it is not on offer while another worker makes room")
		})
	}
	slices.SortStableFunc(p.open, func(a, b *Candidate) int {
		return cmp.Or(trueFirst(a.Standing.promising(), b.Standing.promising()), cmp.Compare(share.rank(a.Name), share.rank(b.Name)))
	})
	p.limit(1, func(c *Candidate) bool { return c.Unruly }, "it would have to preempt, which one worker does at a time")
	p.limit(r.mayProvision(), func(c *Candidate) bool { return c.Provisions }, anotherProvisions)
	for _, c := range p.open[min(maxNominees, len(p.open)):] {
		put(&p.passedOver, c.Name, Refusal{Why: fmt.Sprintf("it is not on offer, as %d other workers have it", maxNominees)})
	}
	for _, c := range p.open[:min(maxNominees, len(p.open))] {
		p.Nominees = append(p.Nominees, c.Name)
	}
	p.Bid = p.bid(options)
	return p.Placement
}

// Eligible returns every worker that the job could get by waiting.
func (r *Rules) Eligible(candidates []Candidate) []Option {
	p := r.filter(candidates, time.Time{})
	return p.bid(p.open).Options
}

// atOnce returns those of the eligible workers that are open to a job as soon as it has quota.
func (r *Rules) atOnce(candidates []Candidate) []*Candidate {
	p := r.filter(candidates, r.Since)
	p.dropLater()
	return p.open
}

func (r *Rules) filter(candidates []Candidate, now time.Time) *placing {
	p := &placing{Rules: r, now: now, open: pointers(candidates)}
	p.dropUnfit()
	return p
}

// placing is a [Placement] in the making.
type placing struct {
	*Rules
	Placement
	now time.Time

	// open are the candidates that have not been passed over.
	open []*Candidate
}

const anotherProvisions = "it may not ask for nodes, since it is another worker's turn"

func refuseIf(refused bool, why string) Refusal {
	if !refused {
		return Refusal{}
	}
	return Refusal{Why: why}
}

func (p *placing) drop(judge func(*Candidate) Refusal) {
	p.open = slices.DeleteFunc(p.open, func(c *Candidate) bool {
		refusal := judge(c)
		if refusal.Why != "" && refusal != waitsForRoom {
			put(&p.passedOver, c.Name, refusal)
		}
		return refusal.Why != ""
	})
}

// dropUnfit passes over the workers that may not, or cannot, take the job.
func (p *placing) dropUnfit() {
	p.drop(func(c *Candidate) Refusal {
		switch forbidden := p.Forbid(c.Name, c.Profile); {
		case forbidden.Why != "":
			return forbidden
		case c.Obstacle.Outlook != InTime:
			return c.Obstacle
		case c.Standing.proven():
		case c.Room == Never:
			return Refusal{c.Lack, OnChange}
		case c.Room == Stopped:
			return Refusal{c.Lack, OnResumption}
		}
		return Refusal{}
	})
	if slices.ContainsFunc(p.open, func(c *Candidate) bool { return c.Room != Uncovered && c.Reach != Away }) {
		p.drop(func(c *Candidate) Refusal {
			if c.Room == Uncovered && !c.Standing.proven() {
				return Refusal{c.Lack, OnChange}
			}
			return Refusal{}
		})
	}
}

// dropLater passes over the workers whose time has not come.
func (p *placing) dropLater() {
	if p.Dispatcher != External {
		p.dropLaterTiers()
		p.dropLaterRounds()
	}
}

// dropLaterTiers passes over the tiers that are not open yet. A tier in which no
// worker could take the job costs it no time.
func (p *placing) dropLaterTiers() {
	var wait time.Duration
	for i, tier := range p.Policy.Tiers {
		if !slices.ContainsFunc(p.open, func(c *Candidate) bool { return c.Tier == i && c.Reach != Away && !c.Unable }) {
			continue
		}
		// Since is stored in whole seconds, and a job must never spill early.
		wait += tier.SpillAfter.Duration
		if opensAt := p.Since.Add(wait + time.Second); wait > 0 && p.now.Before(opensAt) {
			p.wakeAt(opensAt)
			why := fmt.Sprintf("it first waits %s for tier %q", tier.SpillAfter.Duration, tier.Name)
			p.drop(func(c *Candidate) Refusal { return refuseIf(c.Tier > i, why) })
			return
		}
	}
}

// dropLaterRounds passes over the workers that the incremental dispatcher has not come to.
func (p *placing) dropLaterRounds() {
	if p.Dispatcher != Incremental {
		return
	}
	round := 1 + int(max(0, p.now.Sub(p.Since))/incrementalRound)
	places := p.stepSize() * round
	slices.SortStableFunc(p.open, func(a, b *Candidate) int { return cmp.Compare(a.Tier, b.Tier) })
	p.drop(func(c *Candidate) Refusal {
		if c.Reach == Connected || c.Reach == Connecting {
			places--
		}
		return refuseIf(places < 0 && c.Standing == Unasked, "the incremental dispatcher comes to it in a later round")
	})
	if places < 0 {
		p.wakeAt(p.Since.Add(time.Duration(round) * incrementalRound))
	}
}

// dropExtraProvisioners passes over those that could not take a turn at provisioning,
// so that the ledger allots them no room in vain.
func (p *placing) dropExtraProvisioners() {
	var holders, busy int
	for _, c := range p.open {
		if c.Provisions && c.Standing != Unasked {
			if holders++; c.Standing.promising() {
				busy++
			}
		}
	}
	p.drop(func(c *Candidate) Refusal {
		if !c.Provisions || c.Standing != Unasked || holders < p.mayProvision() {
			return Refusal{}
		}
		if !p.deservesATurn(c) {
			p.wakeAt(c.TriedAt.Add(p.ProvisioningTime()))
		}
		return refuseIf(busy >= p.mayProvision() || !p.deservesATurn(c), anotherProvisions)
	})
}

// deservesATurn reports whether c has yet to fail at provisioning, or did so long ago.
func (p *placing) deservesATurn(c *Candidate) bool {
	return c.TriedAt.IsZero() || c.TriedFull || !p.now.Before(c.TriedAt.Add(p.ProvisioningTime()))
}

// fresh reports whether c should have the place of a nominee that has come to nothing.
// The job goes back to a worker only for room, or after a long while for victims, which the hub cannot see.
func (p *placing) fresh(c *Candidate) bool {
	worthAnotherTry := c.Room != Full && p.deservesATurn(c) || c.Preempts && !p.now.Before(c.TriedAt.Add(p.ProvisioningTime()))
	return c.Standing == Unasked && (c.TriedAt.IsZero() || c.Provisions && worthAnotherTry)
}

// mute reports whether c has answered no copy for a whole turn. One that answers others is only busy.
func (p *placing) mute(c *Candidate) bool {
	return c.Standing == Dawdling && c.Reach == Connected && min(p.now.Sub(c.TriedAt), p.now.Sub(c.AnsweredAt)) >= muteTurn
}

// unavailable returns why c can take no new copy now.
func unavailable(c *Candidate) Refusal {
	if c.Standing != Unasked {
		return Refusal{}
	}
	return cmp.Or(refuseIf(c.Reach != Connected, "the hub has no connection"), c.Obstacle)
}

// withoutShare returns why the ledger has no place for the job on c.
func (p *placing) withoutShare(c *Candidate, share Share) Refusal {
	switch {
	case p.Dispatcher == External, slices.Contains(share.Workers, c.Name), c.Standing.promising():
		return Refusal{}
	case c.Standing != Unasked && c.Reach != Connected:
		// Its copy could not be withdrawn.
		return Refusal{}
	case c.Name == share.Earmark:
		return Refusal{Why: "quota is set aside for it as it comes free"}
	}
	return waitsForRoom
}

// limit keeps at most that many nominees of a sort. The job moves on from one that
// has come to nothing, until it has been to each, and never stays with a mute one.
func (p *placing) limit(most int, ofSort func(*Candidate) bool, why string) {
	sort := slices.DeleteFunc(slices.Clone(p.open), func(c *Candidate) bool { return !ofSort(c) })
	if len(sort) <= most {
		return
	}
	roomy := func(c *Candidate) bool { return p.fresh(c) && c.Room != Full && !c.Sick }
	slices.SortStableFunc(sort, func(a, b *Candidate) int {
		return cmp.Or(trueFirst(a.Standing.promising(), b.Standing.promising()), trueFirst(roomy(a), roomy(b)), trueFirst(a.Gated, b.Gated),
			trueFirst(p.fresh(a), p.fresh(b)), trueFirst(!p.mute(a), !p.mute(b)), trueFirst(a.Standing != Unasked, b.Standing != Unasked),
			a.TriedAt.Compare(b.TriedAt))
	})
	p.drop(func(c *Candidate) Refusal {
		return refuseIf(slices.ContainsFunc(sort[most:], func(extra *Candidate) bool { return extra.Name == c.Name }), why)
	})
	p.wakeAt(p.now.Add(recheck))
}

func (p *placing) bid(options []*Candidate) Bid {
	bid := Bid{
		Options:        make([]Option, 0, len(options)),
		InLine:         p.Dispatcher != External,
		Wide:           p.Dispatcher != Hedged,
		EarmarkTimeout: durationOr(p.Policy.EarmarkTimeout, defaultEarmarkTimeout),
	}
	for _, c := range options {
		option := Option{
			Worker: c.Name, Tier: c.Tier, Pack: p.tier(c.Tier).Strategy == regatta.Pack, Last: c.Name == p.LastWorker,
			Standing: c.Standing, Unable: c.Unable, Cramped: c.Cramped,
		}
		if c.Standing == Unasked && slices.Contains(p.Nominees, c.Name) {
			option.Standing = Asked
		}
		bid.Options = append(bid.Options, option)
	}
	return bid
}

func (p *placing) wakeAt(at time.Time) {
	if p.Wake.IsZero() || at.Before(p.Wake) {
		p.Wake = at
	}
}
