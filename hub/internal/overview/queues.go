package overview

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/views"
)

// Queues returns the trees of Cohorts and ClusterQueues, each Cohort before what is in it.
func (q Quota) Queues(jobs []views.Job) []views.Queue {
	forest := quota.NewForest(q.ClusterQueues, q.Cohorts)
	own, tops := map[*quota.Node]*branch{}, map[*quota.Node]bool{}
	for _, cohort := range q.Cohorts {
		own[forest.Cohort(cohort.Name)] = &branch{Queue: views.Queue{ObjectMeta: identity(cohort)}, tally: tallyOf(cohort.Spec.ResourceGroups, nil)}
	}
	for _, cq := range q.ClusterQueues {
		b := &branch{Queue: views.Queue{ObjectMeta: identity(cq)}, tally: tallyOf(cq.Spec.ResourceGroups, cq.Status.FlavorsReservation)}
		own[forest.Queue(cq.Name)] = b
		if meta.IsStatusConditionFalse(cq.Status.Conditions, kueue.ClusterQueueActive) {
			b.Inactive = meta.FindStatusCondition(cq.Status.Conditions, kueue.ClusterQueueActive).Message
		}
	}
	for node := range own {
		tops[node.Root()] = true
	}
	for i := range jobs {
		if b := own[forest.Queue(jobs[i].ClusterQueue)]; b != nil {
			b.count(&jobs[i])
		}
	}

	all := []views.Queue{}
	var walk func(*quota.Node) *branch
	walk = func(node *quota.Node) *branch {
		b := cmp.Or(own[node], &branch{tally: tally{}})
		b.TypeMeta, b.Name, b.IsCohort = views.Kind("Backlog"), node.Name, !node.IsQueue()
		if node.Parent != nil {
			b.Cohort = node.Parent.Name
		}
		at := len(all)
		all = append(all, views.Queue{})
		for _, child := range node.Children {
			b.include(walk(child))
		}
		b.Resources = b.tally.resources(node.Parent != nil)
		all[at] = b.Queue
		return b
	}
	for _, top := range slices.SortedFunc(maps.Keys(tops), func(a, b *quota.Node) int { return cmp.Or(cmp.Compare(a.Name, b.Name), b.Height-a.Height) }) {
		walk(top)
	}
	return all
}

// branch is a queue's figures while they are summed.
type branch struct {
	views.Queue
	tally tally
}

func identity(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{UID: object.GetUID(), CreationTimestamp: object.GetCreationTimestamp()}
}

func (b *branch) count(job *views.Job) {
	switch job.State {
	case views.Queued:
		b.Queued++
		b.noteQueued(job.Since)
	case views.Placing:
		b.Placing++
	case views.Running, views.Stopping:
		b.Running++
	}
}

func (b *branch) include(child *branch) {
	b.Queued, b.Placing, b.Running = b.Queued+child.Queued, b.Placing+child.Placing, b.Running+child.Running
	b.tally.add(child.tally)
	b.noteQueued(child.OldestQueued)
}

func (b *branch) noteQueued(since metav1.Time) {
	if !since.IsZero() && (b.OldestQueued.IsZero() || since.Before(&b.OldestQueued)) {
		b.OldestQueued = since
	}
}
