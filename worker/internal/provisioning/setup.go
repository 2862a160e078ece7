package provisioning

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/worker/internal/requests"
)

// bounded ends a wait for a cache whose CRD has gone meanwhile.
var bounded = controller.Options{ReconciliationTimeout: time.Minute}

// Setup adds to mgr the controllers of the checks, and of their Workloads' requests.
func Setup(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, kinds *jobs.Registry) error {
	resources, err := requests.New(mgr, cfg.Resources, nil)
	if err != nil {
		return err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	view, err := narrowView(ctx, mgr, &corev1.PodTemplate{}, map[client.Object]cache.ByObject{
		crd: {Field: fields.OneTermEqualSelector("metadata.name", autoscaling.CRDName)},
	}, toolscache.DefaultWatchErrorHandler)
	if err != nil {
		return err
	}
	server, err := client.NewWithWatch(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return err
	}
	g := &gateway{
		lifetime: ctx, mgr: mgr, crds: view.GetCache(), server: server,
		events: make(chan event.GenericEvent), doubts: make(chan event.GenericEvent, 1),
	}
	theCRD := reconcile.Request{NamespacedName: client.ObjectKey{Name: autoscaling.CRDName}}
	w, to := watches{cache: mgr.GetCache(), templates: view.GetCache()}, handler.EnqueueRequestsFromMapFunc
	return errors.Join(
		mgr.Add(view),

		builder.ControllerManagedBy(mgr).Named("provisioning-crd").WithOptions(bounded).
			WatchesRawSource(source.Kind[client.Object](view.GetCache(), crd, &handler.EnqueueRequestForObject{})).
			// A CRD that is absent brings no event.
			WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
				queue.Add(theCRD)
				return nil
			})).
			WatchesRawSource(source.Channel(g.doubts, to(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{theCRD} }))).
			Complete(g),

		builder.ControllerManagedBy(mgr).Named("provisioning-check").
			For(&kueue.AdmissionCheck{}).
			Watches(&kueue.ProvisioningRequestConfig{}, to(w.allChecks)).
			WatchesRawSource(g.changes(to(w.allChecks))).
			Complete(reconcile.AsReconciler(mgr.GetClient(), &activity{client: mgr.GetClient(), api: g.current.Load})),

		builder.ControllerManagedBy(mgr).Named("provisioning").WithOptions(bounded).
			Watches(&kueue.Workload{}, to(w.ifChecked)).
			Watches(&kueue.AdmissionCheck{}, to(w.allWorkloads)).
			Watches(&kueue.ProvisioningRequestConfig{}, to(w.allWorkloads)).
			// These shape the templates. A change that is noticed late has nodes bought twice.
			Watches(&kueue.ResourceFlavor{}, to(w.allWorkloads), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
			Watches(&corev1.LimitRange{}, to(w.allWorkloads)).
			Watches(&nodev1.RuntimeClass{}, to(w.allWorkloads)).
			WatchesRawSource(g.changes(to(w.allWorkloads))).
			WatchesRawSource(jobstore.Rekinded(kinds, mgr.GetCache())).
			WatchesRawSource(source.Channel(g.events, to(toWorkload))).
			WatchesRawSource(source.Kind[client.Object](view.GetCache(), &corev1.PodTemplate{}, to(toWorkload))).
			Complete(&reconciler{
				client: mgr.GetClient(), templates: view.GetClient(), cache: mgr.GetCache(), server: mgr.GetAPIReader(),
				api: g.current.Load, kinds: kinds, completed: resources.Completed,
			}),
	)
}

// narrowView returns mgr's cluster with a cache of its own, which holds only the objects
// of that kind that carry the managed label, indexed [byWorkload]. Other kinds are
// narrowed as also says.
func narrowView(ctx context.Context, mgr manager.Manager, kind client.Object, also map[client.Object]cache.ByObject,
	onError toolscache.WatchErrorHandlerWithContext,
) (cluster.Cluster, error) {
	narrowed := map[client.Object]cache.ByObject{kind: {Label: labels.SelectorFromSet(labels.Set{kueue.ManagedLabel: "true"})}}
	maps.Copy(narrowed, also)
	view, err := cluster.New(mgr.GetConfig(), func(o *cluster.Options) {
		o.Scheme, o.HTTPClient = mgr.GetScheme(), mgr.GetHTTPClient()
		o.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mgr.GetRESTMapper(), nil }
		o.Cache = cache.Options{ByObject: narrowed, DefaultTransform: cache.TransformStripManagedFields(), DefaultWatchErrorHandler: onError}
		o.Client = client.Options{FieldOwner: regatta.FieldManager, Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}}
	})
	if err != nil {
		return nil, err
	}
	return view, view.GetFieldIndexer().IndexField(ctx, kind, byWorkload, madeFor)
}
