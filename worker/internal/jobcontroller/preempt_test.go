package jobcontroller

import (
	"testing"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

func askedToPreempt(s *story) { s.batch.Annotations = map[string]string{regatta.PreemptAnnotation: ""} }

func TestPreemptAnnotationEvictsOnce(t *testing.T) {
	s := tell(running, askedToPreempt)
	if workload.AsksToPreempt(new(jobs.PortableMeta(s.batch))) {
		t.Error("a copy would have the annotation")
	}
	if s.wl = decide(s.situation).status; s.wl == nil || !workload.IsEvicted(s.wl) {
		t.Fatal("the job was not evicted")
	}

	// The next run begins before the annotation could be removed.
	workload.Release(s.wl, s.now)
	admitted(s)
	if edited(s); workload.AsksToPreempt(s.batch) {
		t.Fatal("the annotation stays")
	}
	if s.wl = decide(s.situation).status; workload.IsEvicted(s.wl) || decide(s.situation).writes() {
		t.Fatal("the next run is not left alone")
	}

	askedToPreempt(s)
	if wl := decide(s.situation).status; wl == nil || !workload.IsEvicted(wl) {
		t.Error("a second request was not heeded")
	}
}

func TestPreemptAnnotationLapsesWithoutARun(t *testing.T) {
	for name, s := range map[string]*story{"new": tell(noWorkload, askedToPreempt), "waiting": tell(askedToPreempt)} {
		if edited(s); workload.AsksToPreempt(s.batch) {
			t.Errorf("a %s job keeps the annotation", name)
		}
	}
	if decide(tell(noWorkload, unmanaged, askedToPreempt).situation).writes() {
		t.Error("a job that is not queued was changed")
	}
}
