package jobcontroller

import (
	"context"
	"errors"
	"maps"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/worker/internal/jobscope"
)

// cluster is the ways to reach the API server, from the cheapest to the freshest.
type cluster struct {
	// cache may lag our own writes. Unlike client, it does not make a list wait for them.
	cache  client.Reader
	client client.Client
	server client.Reader
	jobs   jobCache
	scope  *jobscope.Scope
}

// jobCache is what the reconcilers need of a [jobstore.Store].
type jobCache interface {
	jobstore.Reader
	Naming(wl client.Object) (found []jobs.Job, complete bool)
	Apply(context.Context, jobs.Kind, []jobs.Edit) error
}

// Setup adds to mgr the controller of the jobs in store, and that of the Workloads without one.
func Setup(mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store, hasTrees bool) error {
	scope, err := jobscope.New(mgr, cfg, store)
	if err != nil {
		return err
	}
	c := &cluster{cache: mgr.GetCache(), client: mgr.GetClient(), server: mgr.GetAPIReader(), jobs: store, scope: scope}
	return errors.Join(
		builder.ControllerManagedBy(mgr).Named("jobless-workload").For(&kueue.Workload{}).
			WatchesRawSource(store.Workloads(c.cache, func(_ *kueue.Workload, gone bool) bool { return gone })).
			WatchesRawSource(jobstore.Rekinded(store.Kinds(), c.cache)).
			Complete(reconcile.AsReconciler(c.client, &jobless{cluster: c, kinds: store.Kinds(), stored: store.Uncached()})),
		watchJobs(mgr, cfg, store).Complete(&reconciler{
			cluster:  c,
			policy:   policy{hasTrees: hasTrees, labelsToCopy: cfg.Integrations.LabelKeysToCopy, reportPodsReady: cfg.WaitForPodsReady != nil},
			notifier: &notifier{recorder: mgr.GetEventRecorder("regatta"), latest: map[jobs.Ref]told{}},
		}),
	)
}

func watchJobs(mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store) *builder.TypedBuilder[jobs.Ref] {
	to := handler.TypedEnqueueRequestsFromMapFunc[client.Object, jobs.Ref]
	ofWorkload := to(func(_ context.Context, wl client.Object) (refs []jobs.Ref) {
		naming, _ := store.Naming(wl)
		for _, job := range naming {
			refs = append(refs, jobs.RefTo(job))
		}
		if owner, has := jobs.OwnerOf(wl); has {
			refs = append(refs, owner)
		}
		return refs
	})
	inNamespace := to(func(_ context.Context, namespace client.Object) []jobs.Ref { return store.In(namespace.GetName()) })
	all := to(func(context.Context, client.Object) []jobs.Ref { return store.In(metav1.NamespaceAll) })
	changed := source.TypedFunc[jobs.Ref](func(_ context.Context, queue workqueue.TypedRateLimitingInterface[jobs.Ref]) error {
		store.Listen(func(kind jobs.Kind, object client.Object, _ bool) { queue.Add(jobs.RefOf(kind, object)) })
		return nil
	})

	return builder.TypedControllerManagedBy[jobs.Ref](mgr).Named("job").
		WithOptions(controller.TypedOptions[jobs.Ref]{MaxConcurrentReconciles: cfg.Controller.GroupKindConcurrency["Job.batch"]}).
		WithLogConstructor(func(ref *jobs.Ref) logr.Logger {
			log := mgr.GetLogger().WithValues("controller", "job")
			if ref == nil {
				return log
			}
			return log.WithValues("job", *ref)
		}).
		WatchesRawSource(changed).
		Watches(&kueue.Workload{}, ofWorkload).
		Watches(&corev1.Namespace{}, inNamespace, builder.WithPredicates(relabelled)).
		Watches(&kueue.WorkloadPriorityClass{}, all, builder.WithPredicates(appeared)).
		Watches(&schedulingv1.PriorityClass{}, all, builder.WithPredicates(appeared))
}

var (
	appeared = predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
		DeleteFunc: func(event.DeleteEvent) bool { return false },
	}
	relabelled = predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(e event.UpdateEvent) bool { return !maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels()) },
		DeleteFunc: func(event.DeleteEvent) bool { return false },
	}
)
