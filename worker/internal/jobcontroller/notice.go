package jobcontroller

import (
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"

	"github.com/regatta-fleet/regatta/internal/jobs"
)

// Reasons of the events on a job, besides those with which a Workload finishes.
const (
	reasonStopped               = "Stopped"
	reasonReplaced              = "WorkloadReplaced"
	reasonWorkloadNotFound      = "WorkloadNotFound"
	reasonWorkloadTaken         = "WorkloadTaken"
	reasonPriorityClassNotFound = "PriorityClassNotFound"
	reasonManagedByMismatch     = "ManagedByMismatch"
	reasonWaiting               = "Waiting"
	reasonRefused               = "WriteRefused"
)

// maxNoteBytes is the longest message that the API server takes in an event.
const maxNoteBytes = 1024

// notice is an event on a job. The zero value is none.
type notice struct{ severity, reason, message string }

func inform(reason, format string, args ...any) notice {
	return notice{corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...)}
}

func warn(reason, format string, args ...any) notice {
	return notice{corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...)}
}

// notifier emits a notice once for as long as it goes on being a job's latest.
type notifier struct {
	recorder events.EventRecorder

	mu     sync.Mutex
	latest map[jobs.Ref]told
}

type told struct {
	job types.UID
	notice
}

func (n *notifier) tell(job jobs.Job, what notice) {
	ref := jobs.RefTo(job)
	if what == (notice{}) {
		n.forget(ref)
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if now := (told{job.Object().GetUID(), what}); n.latest[ref] != now {
		n.latest[ref] = now
		note := strings.ToValidUTF8(what.message[:min(len(what.message), maxNoteBytes)], "")
		n.recorder.Eventf(job.Object(), nil, what.severity, what.reason, "Queue", "%s", note)
	}
}

func (n *notifier) forget(job jobs.Ref) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.latest, job)
}
