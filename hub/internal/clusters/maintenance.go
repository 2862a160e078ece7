package clusters

import (
	"fmt"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

// Reasons of the Cordoned condition.
const (
	reasonCordoned       = "Cordoned"
	reasonDrainScheduled = "DrainScheduled"
	reasonDraining       = "Draining"
	reasonDrained        = regatta.ClusterReasonDrained
	reasonBadAnnotation  = "BadAnnotation"
)

// Maintenance is what an operator's annotations ask of a worker.
type Maintenance struct {
	Cordoned bool

	// DrainAt is when its jobs are to be placed elsewhere, or zero for never.
	DrainAt time.Time

	// mistake says which annotation cannot be read. It cordons, and stops no job.
	mistake string
}

// MaintenanceOf reads a MultiKueueCluster's annotations.
func MaintenanceOf(cluster metav1.Object) (m Maintenance) {
	if text, set := cluster.GetAnnotations()[regatta.CordonAnnotation]; set {
		cordoned, err := strconv.ParseBool(text)
		m.Cordoned = cordoned || err != nil
		if err != nil {
			m.mistake = fmt.Sprintf("%s is %.40q. Set it to true or false, or remove it.", regatta.CordonAnnotation, text)
		}
	}
	text, set := cluster.GetAnnotations()[regatta.DrainAnnotation]
	switch at, err := time.Parse(time.RFC3339, text); {
	case !set:
		return m
	case text == "now":
		m.DrainAt = time.Unix(0, 0)
	case err == nil:
		m.DrainAt = at.UTC()
	default:
		m.mistake = fmt.Sprintf("%s is %.40q, so no job is stopped. Set it to now, or to a time such as 2030-01-31T18:00:00Z.", regatta.DrainAnnotation, text)
	}
	m.Cordoned = true
	return m
}

// showMaintenance sets the Cordoned condition. busy says that the hub may have a run there.
func showMaintenance(cluster *kueue.MultiKueueCluster, busy bool, now time.Time) {
	m := MaintenanceOf(cluster)
	reason, message := reasonCordoned, "It gets no new jobs. Those that run there go on, and wait for it if it goes out of reach."
	switch {
	case m.mistake != "" && m.DrainAt.IsZero():
		reason, message = reasonBadAnnotation, "It gets no new jobs."
	case m.DrainAt.IsZero():
	case !busy:
		reason, message = reasonDrained, "It gets no new jobs, and none of this hub's run there."
	case now.Before(m.DrainAt):
		reason, message = reasonDrainScheduled, fmt.Sprintf("It gets no new jobs. Those that still run there at %s are placed elsewhere.", m.DrainAt.Format(time.RFC3339))
	default:
		reason, message = reasonDraining, "It gets no new jobs. Those that run there are stopped and placed elsewhere, as long as it is in reach."
	}
	if m.mistake != "" {
		message += " Annotation " + m.mistake
	}
	setWhile(cluster, now, m.Cordoned, regatta.ClusterCordoned, reason, message)
}

func wasDrained(cluster *kueue.MultiKueueCluster) bool {
	cordoned := meta.FindStatusCondition(cluster.Status.Conditions, regatta.ClusterCordoned)
	return cordoned != nil && cordoned.Reason == reasonDrained
}
