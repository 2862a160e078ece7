package budget

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// Member is a job as its slice sees it.
type Member struct {
	Slice     *Slice
	Namespace string
	Cost      quota.Requests
	// Unstated are the amounts, such as limits.cpu, that some container has no value for before the slice's defaults.
	Unstated []corev1.ResourceName
}

// Stake is where a member stands with the workers.
type Stake struct {
	Member

	// Priority and Since order the members that wait.
	Priority int32
	Since    time.Time

	// Placed is the worker that it runs on. Failing that, Asked are those that may admit
	// it, and Barred those on which it waits for its slice to have room.
	Placed        string
	Asked, Barred []string
}

// Bar is why a member may not go to a worker. The zero value is none.
type Bar struct {
	Why string

	// ForGood says that no other job's end would lift it.
	ForGood bool
}

// Places keeps account of what each slice has on each worker. A member is charged from
// when a worker is asked for it, so that a burst is spread as the bounds demand.
// It is not safe for concurrent use. The zero value is empty.
type Places struct {
	stakes map[types.NamespacedName]*Stake
	// barred has those of them that wait for room somewhere.
	barred map[types.NamespacedName]*Stake

	// placed counts the runs, and promised also the members that a worker was asked for.
	placed, promised accounts
}

// level is a slice on one worker, or only in one of its namespaces there.
type level struct{ slice, worker, namespace string }

type accounts map[level]account

func (m *Member) levels(worker string) [2]level {
	return [...]level{{m.Slice.Name, worker, m.Namespace}, {m.Slice.Name, worker, ""}}
}

func (m *Member) bound(l level) quota.Requests {
	if l.namespace == "" {
		return amounts(Hard(m.Slice.On(l.worker).Resources))
	}
	return amounts(Hard(m.Slice.In(l.worker, l.namespace).Resources.Bounds))
}

func (a accounts) post(m *Member, worker string, change func(*quota.Sum, quota.Amount)) {
	for _, l := range m.levels(worker) {
		if a[l] == nil {
			a[l] = account{}
		}
		a[l].post(m.Cost, change)
	}
}

// bar leaves out what is free, since that moves and each change to a reason costs a write.
func (a accounts) bar(m *Member, worker string) (bar Bar) {
	if name := m.refusedAmount(worker); name != "" {
		return Bar{fmt.Sprintf("slice %q enforces a quota of %s, which every container must therefore state or get a default for", m.Slice.Name, name), true}
	}
	for _, l := range m.levels(worker) {
		bound, where := m.bound(l), "on that cluster"
		if l.namespace != "" {
			where = fmt.Sprintf("in namespace %q there", l.namespace)
		}
		for _, name := range a[l].over(bound, m.Cost) {
			needed, most := show(unit(name), m.Cost[name]), show(unit(name), bound[name])
			if m.Cost[name] > bound[name] {
				return Bar{fmt.Sprintf("slice %q may have only %s %s %s, and the job needs %s", l.slice, most, name, where, needed), true}
			}
			bar.Why = cmp.Or(bar.Why, fmt.Sprintf("slice %q has too little left of its %s %s %s for the %s that the job needs", l.slice, most, name, where, needed))
		}
	}
	return bar
}

// refusedAmount returns an amount for want of which the slice's ResourceQuota on worker would refuse m's Pods, or "".
func (m *Member) refusedAmount(worker string) corev1.ResourceName {
	own := m.Slice.In(worker, m.Namespace)
	if !own.EnforceQuota {
		return ""
	}
	hard, defaults := Hard(own.Resources.Bounds), m.Slice.Defaults(worker, m.Namespace)
	given := named(defaults.DefaultRequest, defaults.Default)
	for _, name := range m.Unstated {
		_, bounded := hard[name]
		if _, defaulted := given[name]; bounded && !defaulted {
			return name
		}
	}
	return ""
}

// Narrow adds to site what a preemptor lacks of its slice there, so that victims are sought for that too.
func (p *Places) Narrow(site *admit.Site, m *Member) {
	for _, l := range m.levels(site.Name) {
		bound := m.bound(l)
		for _, name := range p.placed[l].over(bound, m.Cost) {
			key := corev1.ResourceName(l.slice+"/"+l.namespace+"/") + name
			site.Need = site.Need.Plus(quota.Requests{key: m.Cost[name]})
			site.Free = site.Free.Plus(quota.Requests{key: 0})
			site.Free[key] = min(bound[name], quota.Max) - p.placed[l][name].Amount()
			for run, stake := range p.stakes {
				if levels := stake.levels(stake.Placed); slices.Contains(levels[:], l) {
					if site.Frees == nil {
						site.Frees = map[types.NamespacedName]quota.Requests{}
					}
					site.Frees[run] = site.Frees[run].Plus(quota.Requests{key: stake.Cost[name]})
				}
			}
		}
	}
}

// Bar says why the job of that name may not go to worker. One that the worker was asked
// for already has to give way only to those that run there.
func (p *Places) Bar(key types.NamespacedName, m *Member, worker string, asked bool) Bar {
	if own := p.stakes[key]; own != nil {
		p.post(own, (*quota.Sum).Remove)
		defer p.post(own, (*quota.Sum).Add)
	}
	if asked {
		return p.placed.bar(m, worker)
	}
	return p.promised.bar(m, worker)
}

// Enter replaces the stake of the job of that name, which is nil if it has none. It
// returns the jobs that have cause to decide again, the most urgent first.
func (p *Places) Enter(key types.NamespacedName, stake *Stake) (woken []types.NamespacedName) {
	old := p.stakes[key]
	if old == nil && stake == nil {
		return nil
	}
	if p.stakes == nil {
		*p = Places{map[types.NamespacedName]*Stake{}, map[types.NamespacedName]*Stake{}, accounts{}, accounts{}}
	}
	delete(p.stakes, key)
	delete(p.barred, key)
	if stake != nil {
		p.stakes[key] = stake
		if len(stake.Barred) > 0 {
			p.barred[key] = stake
		}
		p.post(stake, (*quota.Sum).Add)
	}
	if old == nil {
		return nil
	}
	p.post(old, (*quota.Sum).Remove)

	// A job that was woken for some room and did not take it passes it on.
	for _, worker := range slices.Concat(old.held(), old.Barred) {
		keeps := stake != nil && stake.Slice.Name == old.Slice.Name && maps.Equal(stake.Cost, old.Cost) &&
			(slices.Contains(stake.held(), worker) || slices.Contains(stake.Barred, worker) && slices.Contains(old.Barred, worker))
		if !keeps {
			woken = append(woken, p.next(old.Slice.Name, worker)...)
		}
	}
	return woken
}

func (s *Stake) held() []string {
	if s.Placed != "" {
		return []string{s.Placed}
	}
	return s.Asked
}

func (p *Places) post(s *Stake, change func(*quota.Sum, quota.Amount)) {
	for _, worker := range s.held() {
		p.promised.post(&s.Member, worker, change)
	}
	if s.Placed != "" {
		p.placed.post(&s.Member, s.Placed, change)
	}
}

// next returns as many of the jobs that wait for a slice's room on worker as would now fit together.
func (p *Places) next(slice, worker string) (woken []types.NamespacedName) {
	var waiting []types.NamespacedName
	for key, s := range p.barred {
		if s.Slice.Name == slice && slices.Contains(s.Barred, worker) {
			waiting = append(waiting, key)
		}
	}
	slices.SortFunc(waiting, func(x, y types.NamespacedName) int {
		a, b := p.barred[x], p.barred[y]
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Since.Compare(b.Since), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Namespace, y.Namespace))
	})
	var refused *Stake
	for _, key := range waiting {
		switch s := p.barred[key]; {
		case refused != nil && refused.Namespace == s.Namespace && maps.Equal(refused.Cost, s.Cost) && !slices.Contains(s.Asked, worker):
		case p.Bar(key, &s.Member, worker, slices.Contains(s.Asked, worker)).Why != "":
			refused = s
		default:
			woken = append(woken, key)
			p.promised.post(&s.Member, worker, (*quota.Sum).Add)
			defer p.promised.post(&s.Member, worker, (*quota.Sum).Remove)
		}
	}
	return woken
}
