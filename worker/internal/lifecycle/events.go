package lifecycle

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// announceEvictions emits one event for each eviction, whoever wrote it.
func announceEvictions(recorder events.EventRecorder) handler.EventHandler {
	return handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ workqueue.TypedRateLimitingInterface[ctrl.Request]) {
		before, after := e.ObjectOld.(*kueue.Workload), e.ObjectNew.(*kueue.Workload)
		if !workload.IsEvicted(after) || evictions(after) == evictions(before) {
			return
		}
		evicted := workload.Condition(after, kueue.WorkloadEvicted)
		reason := "EvictedDueTo" + evicted.Reason
		if evicted.Reason == kueue.WorkloadEvictedByPreemption {
			reason = kueue.WorkloadPreempted
		}
		// An event takes a reason of 128 bytes and a note of 1,024, four to a rune at most.
		recorder.Eventf(after, nil, corev1.EventTypeNormal, reason[:min(len(reason), 128)], "Evict", "%.256s", evicted.Message)
	}}
}

func evictions(wl *kueue.Workload) int32 {
	var total int32
	if stats := wl.Status.SchedulingStats; stats != nil {
		for _, entry := range stats.Evictions {
			total += entry.Count
		}
	}
	return total
}
