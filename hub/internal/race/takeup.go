package race

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// takeUp records a run that exists though the Workload does not say so: one that
// Kueue placed, or one that the hub forgot when it was restored from a snapshot.
func (d *decision) takeUp() {
	if cluster := d.wl.Status.ClusterName; cluster != nil && !d.record.Live {
		d.adopt(*cluster, d.record.Attempt+1, "")
	}
	for _, s := range d.sites {
		// A job is created only after its attempt is recorded.
		if s.jobClaim == Ours && !deleting(s.Job.Object()) && jobs.Attempt(s.Job.Object()) > d.record.Attempt {
			d.adopt(s.Name, jobs.Attempt(s.Job.Object()), jobs.Fence(s.Job.Object()))
		}
	}
	if !d.record.Live {
		return
	}

	recorded := d.site(d.record.Cluster)
	// Kueue records no copy, and each of its own counts as the first attempt's.
	if d.record.Copy == "" && recorded.copyClaim == Ours && jobs.Attempt(recorded.Copy) == 1 {
		d.record.Copy = recorded.Copy.UID
	}
	for _, s := range d.sites {
		// The worker was registered anew under another name.
		if recorded.Contact == Unregistered && s.copyClaim == Ours && s.Copy.UID == d.record.Copy {
			d.adopt(s.Name, d.record.Attempt, d.record.Copy)
		}
	}
}

// claim marks the next object on s that Kueue made. Without marks it is ours only
// while the hub has its Workload, and would be stranded if that went first.
func (d *decision) claim(s *site) {
	var unmarked jobs.Object
	switch {
	case s.copyClaim == Ours && !isMarked(s.Copy) && sameCounts(s.Copy.Spec.PodSets, admittedPodSets(d.wl)):
		// Only a copy that shows itself as Kueue's may be larger than the hub admitted.
		unmarked = s.Copy
	case s.jobClaim == Ours:
		parts := s.Job.Parts()
		i := slices.IndexFunc(parts, func(part jobs.Object) bool { return !isMarked(part) && d.Hub.ClaimOn(part, d.wl) == Ours })
		if i < 0 {
			return
		}
		unmarked = parts[i]
	default:
		return
	}
	marked := unmarked.DeepCopyObject().(jobs.Object)
	d.Hub.mark(marked, d.wl, jobs.Attempt(unmarked))
	d.call(s, Call{Verb: Amend, Object: unmarked, Edited: marked})
}

func sameCounts(a, b []kueue.PodSet) bool {
	return slices.EqualFunc(a, b, func(a, b kueue.PodSet) bool { return a.Count == b.Count })
}

func (d *decision) adopt(worker string, attempt int, remote types.UID) {
	d.place(worker, attempt, remote)
	d.tell(TakenUp, worker, fmt.Sprintf("Took up its run on worker %q.", worker))
}

// place makes the record say that the job runs on worker, under that copy.
func (d *decision) place(worker string, attempt int, remote types.UID) {
	d.record = Record{
		Live: true, Attempt: attempt, Cluster: worker, Copy: remote,
		Tries: d.record.Tries, RuledOut: d.record.RuledOut,
	}
	d.sayPlaced()
}

func (d *decision) sayPlaced() {
	d.record.say(reasonPlaced, fmt.Sprintf("It is placed on worker %q.", d.record.Cluster))
}
