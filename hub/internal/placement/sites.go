package placement

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// Sites tells the hub's core, best first, what a preemptor would need on each worker that
// it could get, and what stopping each of the hub's runs there would free. It names no run
// on a worker that the job would have to wait for, since others would take that room first.
func (l *Ledger) Sites(d *Demand, rules *Rules, candidates []Candidate, now time.Time) []admit.Site {
	options, open := rules.Eligible(candidates), rules.atOnce(candidates)
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Or(trueFirst(a.Last, b.Last), cmp.Compare(a.Tier, b.Tier)) })
	var sites []admit.Site
	for _, option := range options {
		book := l.books[option.Worker]
		if book == nil || book.sight == Offline {
			continue
		}
		book.refresh(now)
		site, f := admit.Site{Name: option.Worker}, book.fit(d)
		for _, c := range f.charge.usage {
			put(&site.Need, c.Resource, site.Need[c.Resource].Plus(c.Amount))
			put(&site.Free, c.Resource, site.Free[c.Resource].Plus(book.forest.Queue(f.charge.queue).Free(c.Pair)))
		}
		if slices.ContainsFunc(open, func(c *Candidate) bool { return c.Name == option.Worker }) {
			for key, held := range book.held {
				book.noteFrees(&site, f.charge, key, held.charge)
			}
			for key, sent := range book.awaited {
				book.noteFrees(&site, f.charge, key, sent.charge)
			}
		}
		sites = append(sites, site)
	}
	return sites
}

func (b *Book) noteFrees(site *admit.Site, wanted charge, key types.NamespacedName, run charge) {
	if len(wanted.usage) == 0 || len(run.usage) == 0 || !b.competes(wanted, run) {
		return
	}
	frees := quota.Requests{}
	for _, c := range wanted.usage {
		frees[c.Resource] = frees[c.Resource].Plus(run.usage.Of(c.Pair))
	}
	put(&site.Frees, key, frees)
}

// Claim is a preemptor that counts on the room that its victims free on one worker.
type Claim struct {
	Key    types.NamespacedName
	Demand *Demand
	Worker string
}

// SetClaims keeps every other job off the room that these, and no other, preemptors count on.
func (l *Ledger) SetClaims(claims []Claim) {
	l.claims, l.stale = nil, true
	for _, claim := range claims {
		l.claims = append(l.claims, &earmark{key: claim.Key, demand: claim.Demand, worker: claim.Worker})
	}
}

// claimOf returns the worker that the job of that name has a claim on, or "".
func (l *Ledger) claimOf(key types.NamespacedName) string {
	if i := slices.IndexFunc(l.claims, func(claim *earmark) bool { return claim.key == key }); i >= 0 {
		return l.claims[i].worker
	}
	return ""
}

// measureClaims works out what each claim has yet to be given.
func (l *Ledger) measureClaims() {
	for _, claim := range l.claims {
		claim.charge = charge{}
		if book := l.books[claim.worker]; book != nil && !book.backs(claim.key) {
			claim.charge = book.fit(claim.demand).charge
		}
	}
}
