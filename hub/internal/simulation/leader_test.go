package simulation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/clusters"
	"github.com/regatta-fleet/regatta/hub/internal/fleet"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

var errCut = errors.New("the link is cut")

// registry is the hub's MultiKueueClusters, by the index of their worker.
type registry []kueue.MultiKueueCluster

// leader is a hub process that believes that it leads. It does with package race
// what package dispatch does, a write at a time.
type leader struct {
	*sim
	name   string
	cache  cache
	links  []*link
	ledger placement.Ledger
	keys   []*key
	calls  []*call

	// reallot says that the ledger has news that is not any one job's.
	reallot bool

	// stalled are the cells whose changes do not reach its caches for now.
	stalled []*cell
}

// link is a leader's connection to one worker.
type link struct {
	fleet.State
	cache cache

	// queue is the version of the worker's ClusterQueue that it has seen.
	queue *kueue.ClusterQueue

	// reportAt is when to update the MultiKueueCluster, or zero.
	reportAt time.Time
}

// key is a leader's work on one Workload name.
type key struct {
	name   string
	memory race.Memory
	queued bool
	wake   time.Time

	// writes are what is left of the plan under way, and then is what follows them.
	writes []jobs.Object
	then   func()
}

func (k *link) connected() bool { return k.Connection != nil }

func (s *sim) startLeader() {
	s.serial++
	l := &leader{sim: s, name: fmt.Sprintf("hub/%d", s.serial), cache: s.hub.freshCache()}
	for range s.workers {
		l.links = append(l.links, &link{State: fleet.State{Since: s.now}})
	}
	s.leaders = append(s.leaders, l)
	l.reconsider()
}

func (l *leader) key(name string) *key {
	i := slices.IndexFunc(l.keys, func(k *key) bool { return k.name == name })
	if i < 0 {
		i, l.keys = len(l.keys), append(l.keys, &key{name: name})
	}
	return l.keys[i]
}

func (l *leader) reconsider() {
	l.reallot = true
	var keys []types.NamespacedName
	for _, sub := range l.jobs {
		keys = append(keys, types.NamespacedName{Namespace: namespace, Name: sub.workload})
	}
	l.ledger.Outdate(keys, l.now)
	l.wake(keys)
}

func (l *leader) steps(steps []step) []step {
	for _, c := range l.hub.cells {
		if l.lags(l.cache, c) {
			steps = append(steps, func() { l.watchHub(c) })
		}
	}
	for _, w := range l.workers {
		steps = l.linkSteps(w, steps)
	}
	if next := l.ledger.NextAllotment(); l.reallot || !next.IsZero() && !next.Add(slowerAllotment).After(l.now) {
		steps = append(steps, l.allot)
	}
	for _, k := range l.keys {
		switch {
		case k.then != nil:
			steps = append(steps, func() { l.write(k) })
		case k.queued || !k.wake.IsZero() && !k.wake.After(l.now):
			steps = append(steps, func() { l.reconcile(k) })
		}
	}
	for _, c := range l.calls {
		steps = append(steps, c.advance)
	}
	return steps
}

// slowerAllotment makes a leader poll less often than the ledger asks, which is quicker
// to simulate and must do no more than delay.
const slowerAllotment = 20 * time.Second

func (l *leader) allot() {
	l.reallot = false
	l.lookAround()
	l.wake(l.ledger.Allot(l.now))
}

func (l *leader) wake(keys []types.NamespacedName) {
	for _, key := range keys {
		l.key(key.Name).queued = true
	}
}

func (l *leader) lookAround() {
	for name, book := range l.ledger.Books() {
		switch w := l.worker(name); {
		case !l.links[w.index].connected():
			book.See(placement.Offline)
		case w.secretive:
			book.See(placement.Blind)
		default:
			book.See(placement.Clear)
		}
	}
}

// lags reports whether a change to c is ready to reach a cache.
func (l *leader) lags(seen cache, c *cell) bool {
	return seen[c] < len(c.versions)-1 && !slices.Contains(l.stalled, c)
}

func (l *leader) timers(consider func(time.Time)) {
	if next := l.ledger.NextAllotment(); !next.IsZero() {
		consider(next.Add(slowerAllotment))
	}
	for _, k := range l.keys {
		consider(k.wake)
	}
	for _, link := range l.links {
		consider(link.reportAt)
	}
}

func (l *leader) linkSteps(w *worker, steps []step) []step {
	link := l.links[w.index]
	switch {
	case w.cut && link.Problem == nil:
		return append(steps, func() {
			l.logf("%s: loses %s", l.name, w.name)
			link.Connection, link.Problem, link.Since, link.reportAt = nil, errCut, l.now, l.now
			l.reconsider()
		})
	case !w.cut && !link.connected():
		steps = append(steps, func() { l.connect(w) })
	case !w.cut:
		if !w.secretive && link.queue != w.clusterQueue {
			steps = append(steps, func() { l.watchQueue(w) })
		}
		for _, c := range w.cells {
			if l.lags(link.cache, c) {
				steps = append(steps, func() { l.watchWorker(w, c) })
			}
		}
	}
	if !link.reportAt.IsZero() && !link.reportAt.After(l.now) {
		steps = append(steps, func() { l.report(w) })
	}
	return steps
}

func (l *leader) connect(w *worker) {
	l.logf("%s: connects to %s", l.name, w.name)
	*l.links[w.index] = link{
		State: fleet.State{Connection: &fleet.Connection{}, Since: l.now, WasConnected: true},
		cache: w.freshCache(), reportAt: l.now,
	}
	book := l.ledger.Open(w.name)
	if !w.secretive {
		book.SetLocalQueue(localQueue, false)
		book.SetAdmissionCheck(provisioningCheck, false)
		l.watchQueue(w)
	}
	for _, wl := range w.workloads() {
		book.SetCopy(wl, false, l.now)
	}
	l.reconsider()
}

func (l *leader) watchQueue(w *worker) {
	l.links[w.index].queue, l.reallot = w.clusterQueue, true
	l.ledger.Book(w.name).SetClusterQueue(w.clusterQueue, false, l.now)
}

func (l *leader) report(w *worker) {
	link, cluster := l.links[w.index], &l.registry[w.index]
	link.reportAt = time.Time{}
	before := cluster.DeepCopy()
	if link.connected() {
		clusters.ShowConnected(cluster, nil, clusters.Findings{}, l.now)
		delete(cluster.Annotations, regatta.GoneAnnotation)
		if len(l.leaders) == 1 {
			w.missedFor = 0
		}
	} else {
		peers := slices.Delete(slices.Clone(l.registry), w.index, w.index+1)
		link.reportAt = clusters.ShowFailing(cluster, link.State, peers, lostTimeout, l.now)
	}
	for _, other := range l.leaders {
		if state := other.links[w.index].State; clusters.ContactOf(before, state) != clusters.ContactOf(cluster, state) {
			l.logf("%s: finds the contact with %s to be %d", other.name, w.name, clusters.ContactOf(cluster, state))
			other.reconsider()
		}
	}
	if len(before.Status.Conditions) != len(cluster.Status.Conditions) {
		for _, other := range l.links {
			if other != link && other.Problem != nil {
				other.reportAt = l.now
			}
		}
	}
}

func (l *leader) watchHub(c *cell) {
	l.cache[c] += 1 + l.rand.IntN(len(c.versions)-1-l.cache[c])
	for _, sub := range l.jobs {
		if sub.workload == c.name || c.isJob && sub.name == c.name {
			l.key(sub.workload).queued = true
		}
	}
}

func (l *leader) watchWorker(w *worker, c *cell) {
	seen := l.links[w.index].cache
	before := l.ours(seen.show(c))
	seen[c]++
	for _, object := range []jobs.Object{before, l.ours(seen.show(c))} {
		if object != nil {
			l.key(race.WorkloadNameOf(object)).queued = true
		}
	}
	if wl := asWorkload(l.ours(seen.show(c))); wl != nil {
		l.ledger.Book(w.name).SetCopy(wl, false, l.now)
	} else if last := asWorkload(before); last != nil {
		l.ledger.Book(w.name).SetCopy(last, true, l.now)
	}
}

// ours filters as a worker's caches do.
func (l *leader) ours(object jobs.Object) jobs.Object {
	if object == nil || object.GetLabels()[kueue.MultiKueueOriginLabel] != l.settings.Origin {
		return nil
	}
	return object
}

func (l *leader) observe(k *key) (race.World, *submission) {
	sub := l.jobs[slices.IndexFunc(l.jobs, func(sub *submission) bool { return sub.workload == k.name })]
	world := race.World{Now: l.now, Hub: l.settings, Memory: &k.memory, Workload: asWorkload(l.cache.show(l.hub.cell(k.name, false)))}
	if wl := world.Workload; wl != nil {
		world.Served = len(wl.OwnerReferences) > 0
		if workload.Check(wl, check) != nil {
			world.Check, world.Policy = check, l.policy
		}
		if job := asBatch(l.cache.show(l.hub.cell(sub.name, true))); job != nil && metav1.IsControlledBy(wl, job) {
			world.Job = read(job)
		} else if job := l.hub.job(sub.name); race.NeedsProofOfNoJob(wl) && job != nil && metav1.IsControlledBy(wl, job) {
			world.Job = read(job)
		}
	}
	for _, w := range l.workers {
		link := l.links[w.index]
		maintenance := clusters.MaintenanceOf(&l.registry[w.index])
		site := race.Site{
			Name: w.name, Member: world.Check != "", Since: link.Since, Contact: clusters.ContactOf(&l.registry[w.index], link.State),
			Profile: placement.Profile{Labels: map[string]string{"name": w.name}, Tier: l.tierOf(w), Cordoned: maintenance.Cordoned},
			DrainAt: maintenance.DrainAt,
		}
		if link.connected() {
			site.Copy = asWorkload(l.ours(link.cache.show(w.cell(k.name, false))))
			if job := asBatch(l.ours(link.cache.show(w.cell(sub.name, true)))); job != nil && (world.Workload != nil || jobs.PrebuiltName(job) == k.name) {
				site.Job = read(job)
			}
		}
		world.Sites = append(world.Sites, site)
	}
	return world, sub
}

func (l *leader) reconcile(k *key) {
	world, sub := l.observe(k)
	l.lookAround()
	plan, woken := l.consult(&l.ledger, types.NamespacedName{Namespace: namespace, Name: k.name}, &world)
	l.checkPlacement(world, plan)
	k.memory.Decided()
	k.queued, k.wake, k.writes = false, plan.Wake, nil
	l.wake(woken)

	stored := world.Workload
	unread := slices.DeleteFunc(slices.Clone(l.runs), func(r *run) bool { return !r.unread })
	for _, edit := range plan.JobEdits {
		k.writes = append(k.writes, edit.After)
	}
	if plan.Workload != nil {
		l.checkWriteOff(world.Workload, plan.Workload)
		k.writes, stored = append(k.writes, plan.Workload), plan.Workload
	}
	k.then = func() {
		for _, news := range plan.News {
			l.note(string(news.Topic), "%s: event on %s: %s", l.name, k.name, news.Message)
		}
		for _, request := range plan.Calls {
			k.memory.Began(request, l.now)
			l.calls = append(l.calls, &call{leader: l, key: k, Call: request, sub: sub, decidedOn: stored, unreadBefore: unread})
		}
	}
	if len(k.writes) == 0 {
		l.write(k)
	}
}

// write makes the next write of k's plan, and goes on to its calls after the last.
func (l *leader) write(k *key) {
	if len(k.writes) > 0 {
		object := k.writes[0]
		k.writes = k.writes[1:]
		landed := false
		if !l.send(func() { landed = l.store(object) }) || !landed {
			k.writes, k.then, k.wake = nil, nil, l.now.Add(time.Second)
			return
		}
		c := l.hub.cellOf(object)
		l.cache[c], k.queued = len(c.versions)-1, true
	}
	if len(k.writes) == 0 {
		k.then()
		k.then = nil
	}
}

func (l *leader) store(object jobs.Object) bool {
	before := l.hub.cellOf(object).latest()
	if !l.hub.update(object) {
		l.logf("%s: conflict on %s", l.name, object.GetName())
		return false
	}
	if wl := asWorkload(object); wl != nil {
		if l.trace != nil {
			l.logf("%s: stores %s: %s", l.name, wl.Name, describe(wl))
		}
		l.checkRecord(asWorkload(before), wl)
	} else {
		l.logf("%s: stores Job %s: %d active, result %q", l.name, object.GetName(), asBatch(object).Status.Active, read(asBatch(object)).Outcome().Result)
		l.checkResult(asBatch(object))
	}
	return true
}

// send performs a write, and reports whether its sender hears back. If not, it is
// lost, has landed, or is still on its way.
func (s *sim) send(write func()) (answered bool) {
	if !s.stormy || !s.chance(12) {
		write()
		return true
	}
	s.logf("the next write times out")
	switch s.rand.IntN(3) {
	case 0:
		write()
	case 1:
		s.stragglers = append(s.stragglers, write)
	}
	return false
}

func describe(wl *kueue.Workload) string {
	text := fmt.Sprintf("nominated %v, evicted %t", wl.Status.NominatedClusterNames, workload.IsEvicted(wl))
	if placed := workload.Condition(wl, regatta.WorkloadPlaced); placed != nil {
		text += fmt.Sprintf(", placed %s: %s", placed.Status, strings.ReplaceAll(placed.Message, "\n", " "))
	}
	return text
}
