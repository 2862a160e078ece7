// Package autoquota keeps the nominal quotas of a hub's ClusterQueue at the sum of
// its workers', where the MultiKueueConfig says quotaManagement: Automated.
//
// Start at decide, which is pure. Callers can rely on three things:
//   - A worker's share goes only once it is seen to be smaller, or the worker is
//     lost. Less quota evicts nothing, but it makes borrowers, who can be preempted.
//   - Only nominal quotas are written.
//   - A queue that never asked is never written to.
package autoquota

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/phrase"
	"github.com/regatta-fleet/regatta/internal/quota"
)

// A world is what bears on the quota of one hub ClusterQueue.
type world struct {
	// groups is the quota that it has now.
	groups []kueue.ResourceGroup

	// config is the MultiKueueConfig that asks for automation, or "" if none does.
	config string
	// checks are the queue's MultiKueue checks.
	checks []string
	// problem is what is wrong with the config or its policy.
	problem string

	// localQueues are those of the hub that point at it.
	localQueues []types.NamespacedName
	// fallback is the ClusterQueue at which the hub points the LocalQueues that it
	// creates on workers, or "" if it creates none.
	fallback string

	// workers has the last known queues of the members that are not lost, and
	// unknown names the other members that are not.
	workers []queues
	unknown []string
}

// queues finds one worker's queues. Each method returns nil for one that it lacks.
type queues interface {
	ClusterQueue(name string) *kueue.ClusterQueue
	LocalQueue(key types.NamespacedName) *kueue.LocalQueue
}

// decide returns the quota that the queue should have, and the condition that explains it.
func decide(w world) ([]kueue.ResourceGroup, metav1.Condition) {
	switch {
	case w.config == "":
		return w.groups, condition(kueue.QuotaAutomationReasonNotRequested,
			"The quotas are yours to set, since the queue's checks lead to no MultiKueueConfig with quotaManagement: Automated.")
	case len(w.checks) > 1:
		return w.groups, unsupported("AdmissionChecks %q each have workers of their own. Keep one of them.", w.checks)
	case w.problem != "":
		return w.groups, unsupported("the workers of MultiKueueConfig %q are not known. %s", w.config, w.problem)
	case len(w.groups) == 0:
		return w.groups, unsupported("the queue has none. List its flavors and resources in spec.resourceGroups, with any nominalQuota.")
	}

	sum := w.sum()
	groups, floored := make([]kueue.ResourceGroup, len(w.groups)), []string(nil)
	for i := range groups {
		w.groups[i].DeepCopyInto(&groups[i])
	}
	eachQuota(groups, func(pair quota.Pair, q *kueue.ResourceQuota) {
		total := min(sum.amounts[pair], quota.Max).Quantity(pair.Resource)
		delete(sum.amounts, pair)
		if pair.Resource == corev1.ResourcePods && sum.podsUnlimited || len(w.unknown) > 0 && total.Cmp(q.NominalQuota) < 0 {
			return
		}
		// A queue may not lend more than it has. A limit that was lowered to fit could never be restored.
		if q.LendingLimit != nil && total.Cmp(*q.LendingLimit) < 0 {
			total, floored = *q.LendingLimit, append(floored, describe(pair))
		}
		q.NominalQuota = total
	})

	var unlisted []string
	for pair, amount := range sum.amounts {
		if amount > 0 {
			unlisted = append(unlisted, describe(pair))
		}
	}
	return groups, w.explain(floored, unlisted)
}

func (w world) explain(floored, unlisted []string) metav1.Condition {
	message := fmt.Sprintf("The nominal quotas follow the workers of MultiKueueConfig %q.", w.config)
	note := func(format string, names []string) {
		if len(names) > 0 {
			message += " " + fmt.Sprintf(format, someOf(names))
		}
	}
	if len(w.localQueues) == 0 {
		message += " No LocalQueue points at this queue, so no queue of theirs counts. Create one."
	}
	note("None is lowered while the hub cannot read the queues of %s. See kubectl describe multikueueclusters.", w.unknown)
	note("The quota of %s stays at its lendingLimit, which is more than the workers have. Lower that limit.", floored)
	note("The workers also have %s. To use that, list it in spec.resourceGroups.", unlisted)
	return condition(kueue.QuotaAutomationReasonAutomated, message)
}

func unsupported(cause string, args ...any) metav1.Condition {
	return condition(kueue.QuotaAutomationReasonUnsupported, "The quotas do not follow the workers, because "+fmt.Sprintf(cause, args...))
}

func condition(reason, message string) metav1.Condition {
	c := metav1.Condition{Type: kueue.MultiKueueManagerQuotaAutomation, Status: metav1.ConditionFalse, Reason: reason, Message: message}
	if reason == kueue.QuotaAutomationReasonAutomated {
		c.Status = metav1.ConditionTrue
	}
	return c
}

func describe(pair quota.Pair) string {
	return fmt.Sprintf("%s in flavor %q", pair.Resource, pair.Flavor)
}

// someOf lists a readable number of names, always in the same order.
func someOf(names []string) string {
	return phrase.Some(slices.Sorted(slices.Values(names)), 8)
}
