package lifecycle

import (
	"testing"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func TestPreemptAnnotationEvictsOncePerSetting(t *testing.T) {
	s := newStory(t)
	s.wl.Annotations[regatta.PreemptAnnotation] = "true"
	s.takes(writeObject).shows("Evicted=")
	for range 2 {
		s.reserve()
		s.takes()
		s.wl.Annotations[regatta.PreemptAnnotation] = "true"
		s.takes(writeStatus, writeObject, writeStatus).shows("Evicted=True/Preempted", "Preempted=True/Requested", regatta.WorkloadPreemptHeeded+"=")
		s.release()
		s.takes().shows("Requeued=True/Preempted")
	}
}
