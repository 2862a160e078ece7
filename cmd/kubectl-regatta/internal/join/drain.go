package join

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/memo"
)

// Choice is what to do about the jobs that run on a worker that leaves.
type Choice string

// The choices.
const (
	// Wait lets them finish.
	Wait Choice = "wait"
	// Move stops them, and has them start again elsewhere.
	Move Choice = "move"
	// Abort leaves the jobs and the worker as they are.
	Abort Choice = "abort"
)

// Choices lists every choice.
var Choices = []Choice{Wait, Move, Abort}

// never is a drain that stops no job. Unlike a cordon, it has the hub say when the worker is empty.
const never = "2200-01-01T00:00:00Z"

// drain returns the change that keeps new jobs away, and moves the others if that was chosen.
func drain(cluster *kueue.MultiKueueCluster, choice Choice) change {
	updated, present := cluster.DeepCopy(), cluster.Annotations[regatta.DrainAnnotation]
	_, err := time.Parse(time.RFC3339, present)
	switch {
	case choice == Move:
		annotate(updated, regatta.DrainAnnotation, "now")
		return change{cluster, updated, "its jobs move elsewhere"}
	case present != never && (present == "now" || err == nil):
		return keep(cluster, "its drain, set for "+present+", stands")
	}
	annotate(updated, regatta.DrainAnnotation, never)
	return change{cluster, updated, "it gets no new jobs"}
}

// obstacle says why it is not safe to remove a worker that is being drained, or is "".
// runs must have been read after cluster, so that none can have begun since.
func obstacle(cluster *kueue.MultiKueueCluster, runs []run) string {
	conditions := cluster.Status.Conditions
	cordoned := meta.FindStatusCondition(conditions, regatta.ClusterCordoned)
	inReach := meta.IsStatusConditionTrue(conditions, kueue.MultiKueueClusterActive)
	outOfReach := fmt.Sprintf("Restore the connection or, if you know that nothing runs there, run: kubectl annotate multikueuecluster %s %s=true",
		cluster.Name, regatta.GoneAnnotation)
	switch {
	case len(runs) > 0 && !inReach:
		return fmt.Sprintf("The worker is out of reach, and may still have %s. %s", describe(runs), outOfReach)
	case len(runs) > 0:
		return fmt.Sprintf("The worker still has %s.", describe(runs))
	case cordoned == nil || !strings.HasPrefix(cordoned.Reason, "Drain"):
		return "The hub's controller has not confirmed that the worker gets no new jobs."
	case cordoned.Reason == regatta.ClusterReasonDrained:
		return ""
	case inReach:
		return "The hub has yet to remove its last copies there, which it does only while it is not paused."
	}
	// A run that was written off has no record. Only this registration lets the hub stop it.
	_, lost, _ := memo.Read[struct {
		WasActive bool `json:"wasActive"`
	}](ptr.Deref(meta.FindStatusCondition(conditions, regatta.ClusterLost), metav1.Condition{}).Message)
	if lost.WasActive && cluster.Annotations[regatta.GoneAnnotation] != "true" {
		return "The worker is out of reach, so the hub cannot see that it is empty. " + outOfReach
	}
	return ""
}
