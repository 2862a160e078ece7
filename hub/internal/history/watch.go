package history

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/armada"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// watchJobs records each version of each Workload, from when this replica leads.
func (h *History) watchJobs(ctx context.Context) error {
	// No lookup of a handler's then waits for a cache to fill.
	for _, kind := range []client.Object{&kueue.LocalQueue{}, &kueue.ClusterQueue{}} {
		if _, err := h.cache.GetInformer(ctx, kind); err != nil {
			return unlessEnded(ctx, err)
		}
	}
	err := h.watchWorkloads(ctx, func(s facts.Sighting, sure bool) {
		if !sure && !workload.IsFinished(s.Workload) && s.Workload.DeletionTimestamp == nil {
			// It went during a break in the watch, perhaps with a result.
			h.recorder.recheck()
		} else if change, wanted := h.describe(ctx, s); wanted {
			// Once a job is requeued, its Workload no longer says why its last run ended.
			h.recorder.add(change, !s.Gone && change.Job.State != views.Stopping)
		}
	})
	if err == nil {
		h.recorder.follow(source{describe: h.describe, list: func(ctx context.Context) ([]kueue.Workload, error) {
			var list kueue.WorkloadList
			err := h.cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
			return list.Items, err
		}})
	}
	return unlessEnded(ctx, err)
}

// describe adds to the facts what only a job's queue knows.
func (h *History) describe(ctx context.Context, s facts.Sighting) (store.Change, bool) {
	change := facts.Of(s)
	job := change.Job
	if pruning := h.config.Pruning; *pruning.Enabled && job.State.Final() && s.Now.Sub(job.Since.Time) > pruning.MaxAge.Duration {
		return change, false
	}
	var (
		lq kueue.LocalQueue
		cq kueue.ClusterQueue
	)
	if job.ClusterQueue == "" && h.cache.Get(ctx, client.ObjectKey{Namespace: job.Namespace, Name: job.Queue}, &lq, client.UnsafeDisableDeepCopy) == nil {
		job.ClusterQueue = string(lq.Spec.ClusterQueue)
	}
	if h.cache.Get(ctx, client.ObjectKey{Name: job.ClusterQueue}, &cq, client.UnsafeDisableDeepCopy) == nil {
		job.Guard = armada.QueueOf(&cq)
	}
	return change, true
}

// watchActs records what people do, and who they were if this replica's webhook was asked.
func (h *History) watchActs(ctx context.Context) error {
	onFleet := func(acts func(before, after metav1.Object, now time.Time) []store.Entry, only string) toolscache.ResourceEventHandler {
		return toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(old, changed any) {
			before, _ := old.(client.Object)
			after, _ := changed.(client.Object)
			if only == "" || after.GetName() == only {
				h.attest(store.Change{Entries: acts(before, after, time.Now())}, before)
			}
		}}
	}
	return unlessEnded(ctx, errors.Join(
		h.watch(ctx, &kueue.MultiKueueCluster{}, onFleet(facts.ActsOnWorker, "")),
		h.watch(ctx, &corev1.Namespace{}, onFleet(facts.ActsOnHub, h.namespace)),
		h.watchWorkloads(ctx, func(s facts.Sighting, sure bool) {
			if sure && s.Before != nil {
				h.attest(store.Change{UID: s.Workload.UID, Entries: facts.ActsOnJob(s)}, s.Before)
			}
		}),
	))
}

func (h *History) attest(acts store.Change, before metav1.Object) {
	if len(acts.Entries) == 0 {
		return
	}
	for i := range acts.Entries {
		act := &acts.Entries[i]
		act.User, act.Asked = h.witness.whoAsked(facts.Causes(act.What, before), time.Now())
	}
	h.recorder.add(acts, false)
}

// watchWorkloads reports each change from now on. It is not sure of the last version of a Workload that went unseen.
func (h *History) watchWorkloads(ctx context.Context, see func(s facts.Sighting, sure bool)) error {
	return h.watch(ctx, &kueue.Workload{}, toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(added any, existed bool) {
			if wl, _ := added.(*kueue.Workload); !existed {
				see(facts.Sighting{Workload: wl, Now: time.Now()}, true)
			}
		},
		UpdateFunc: func(old, changed any) {
			before, _ := old.(*kueue.Workload)
			switch wl, _ := changed.(*kueue.Workload); {
			case wl.UID != before.UID:
				see(facts.Sighting{Workload: before, Gone: true, Now: time.Now()}, false)
				see(facts.Sighting{Workload: wl, Now: time.Now()}, true)
			case wl.ResourceVersion != before.ResourceVersion:
				see(facts.Sighting{Workload: wl, Before: before, Now: time.Now()}, true)
			}
		},
		DeleteFunc: func(deleted any) {
			tombstone, unseen := deleted.(toolscache.DeletedFinalStateUnknown)
			if unseen {
				deleted = tombstone.Obj
			}
			if wl, is := deleted.(*kueue.Workload); is {
				see(facts.Sighting{Workload: wl, Before: wl, Gone: true, Now: time.Now()}, !unseen)
			}
		},
	})
}

func (h *History) watch(ctx context.Context, kind client.Object, handler toolscache.ResourceEventHandler) error {
	informer, err := h.cache.GetInformer(ctx, kind)
	if err == nil {
		_, err = informer.AddEventHandler(handler)
	}
	return err
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
