package placement

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// queues mirrors what one worker's administrators have set up.
type queues struct {
	clusterQueues      map[string]*kueue.ClusterQueue
	cohorts            map[string]*kueue.Cohort
	localQueues        map[types.NamespacedName]*kueue.LocalQueue
	provisioningChecks map[string]bool
}

// SetClusterQueue takes in the latest version of a ClusterQueue, or its last.
func (b *Book) SetClusterQueue(cq *kueue.ClusterQueue, deleted bool, now time.Time) {
	inactive := func(cq *kueue.ClusterQueue) bool {
		return meta.IsStatusConditionFalse(cq.Status.Conditions, kueue.ClusterQueueActive)
	}
	if old := store(&b.clusterQueues, cq.Name, cq, deleted); old == nil || deleted || inactive(old) != inactive(cq) ||
		!equality.Semantic.DeepEqual(old.Spec, cq.Spec) {
		b.forest = nil
		b.reshape()
	}
	usage := cq.Status.FlavorsReservation
	if deleted {
		usage = nil
	}
	if b.account(cq.Name).report(usage, now) {
		b.shift()
	}
}

// SetCohort takes in the latest version of a Cohort, or its last.
func (b *Book) SetCohort(cohort *kueue.Cohort, deleted bool) {
	if old := store(&b.cohorts, cohort.Name, cohort, deleted); old == nil || deleted || !equality.Semantic.DeepEqual(old.Spec, cohort.Spec) {
		b.forest = nil
		b.reshape()
	}
}

// SetLocalQueue takes in the latest version of a LocalQueue, or its last.
func (b *Book) SetLocalQueue(lq *kueue.LocalQueue, deleted bool) {
	key := types.NamespacedName{Namespace: lq.Namespace, Name: lq.Name}
	if old := store(&b.localQueues, key, lq, deleted); old == nil || deleted || !equality.Semantic.DeepEqual(old.Spec, lq.Spec) {
		b.reshape()
	}
}

// SetAdmissionCheck takes in the latest version of an AdmissionCheck, or its last.
func (b *Book) SetAdmissionCheck(check *kueue.AdmissionCheck, deleted bool) {
	store(&b.provisioningChecks, check.Name, true, deleted || check.Spec.ControllerName != kueue.ProvisioningRequestControllerName)
	b.forgetFits()
}

// offers reports whether the queue that d would enter has quota in pair, by the last
// that the hub saw of it. b may be nil.
func (b *Book) offers(d *Demand, pair quota.Pair) bool {
	if b == nil {
		return false
	}
	cq := b.queueFor(d)
	if cq == nil && b.sight != Clear {
		cq = b.before.queueFor(d)
	}
	return cq != nil && slices.ContainsFunc(cq.Spec.ResourceGroups, func(group kueue.ResourceGroup) bool {
		return slices.Contains(group.CoveredResources, pair.Resource) &&
			slices.ContainsFunc(group.Flavors, func(flavor kueue.FlavorQuotas) bool { return flavor.Name == pair.Flavor })
	})
}

// account returns the named account, which the caller is about to change.
func (b *Book) account(name string) *account {
	if b.accounts[name] == nil {
		put(&b.accounts, name, &account{})
	}
	put(&b.unsettled, name, true)
	b.freshUntil = time.Time{}
	return b.accounts[name]
}

// refresh gives the forest the best estimate of each queue's usage.
func (b *Book) refresh(now time.Time) {
	if b.forest == nil {
		b.forest = quota.NewForest(slices.Collect(maps.Values(b.clusterQueues)), slices.Collect(maps.Values(b.cohorts)))
		b.nominal = b.forest.Nominal()
		for name := range b.accounts {
			b.account(name).applied = nil
		}
	}
	if now.Before(b.freshUntil) {
		return
	}
	b.freshUntil = now.Add(statusLag)
	for name := range b.unsettled {
		a := b.accounts[name]
		b.remove(charge{name, a.applied})
		a.estimate(now)
		b.add(charge{name, a.applied})
		if a.steady() {
			delete(b.unsettled, name)
			if len(a.applied) == 0 && b.clusterQueues[name] == nil {
				delete(b.accounts, name)
			}
		} else if expiry := a.history[1].since.Add(statusLag); expiry.Before(b.freshUntil) {
			b.freshUntil = expiry
		}
	}
}

// add and remove are the only ways in which the forest's usage changes.
func (b *Book) add(c charge) {
	b.forest.Queue(c.queue).Add(c.usage)
	b.forgetFits()
}

func (b *Book) remove(c charge) {
	b.forest.Queue(c.queue).Remove(c.usage)
	b.forgetFits()
}
