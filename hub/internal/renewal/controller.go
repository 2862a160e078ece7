// Package renewal replaces each worker's token before it expires.
//
// Start at decide, which says when, and at renew, which asks the worker.
// Callers can rely on three things:
//   - Only a Secret in the hub's namespace that has the renew label is changed.
//   - A token and the time of its renewal are stored in one write. The old token stays
//     valid, so a hub that dies in between loses nothing.
//   - No credential reaches a log or a status.
package renewal

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/writes"
)

type reconciler struct {
	client    client.Client
	namespace string

	// secrets has its own cache, since the manager's would watch every namespace.
	secrets client.Client
}

// Setup adds the controller to mgr. namespace is the one that holds the workers' Secrets.
func Setup(mgr manager.Manager, namespace string) error {
	renewable, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		DefaultNamespaces:    map[string]cache.Config{namespace: {}},
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{regatta.RenewLabel: "true"}),
		DefaultTransform:     cache.TransformStripManagedFields(),
	})
	if err != nil {
		return fmt.Errorf("caching the Secrets to renew: %w", err)
	}
	secrets, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		FieldOwner: regatta.FieldManager, Cache: &client.CacheOptions{Reader: renewable},
	})
	if err != nil {
		return fmt.Errorf("making a client for the Secrets to renew: %w", err)
	}
	if err := mgr.Add(renewable); err != nil {
		return err
	}
	r := &reconciler{client: mgr.GetClient(), namespace: namespace, secrets: secrets}
	return builder.ControllerManagedBy(mgr).Named("token-renewal").
		For(&kueue.MultiKueueCluster{}).
		WatchesRawSource(source.Kind(renewable, &corev1.Secret{}, handler.TypedEnqueueRequestsFromMapFunc(r.usersOf))).
		Complete(reconcile.AsReconciler(r.client, r))
}

func (r *reconciler) Reconcile(ctx context.Context, cluster *kueue.MultiKueueCluster) (reconcile.Result, error) {
	secret, err := reads.Find[corev1.Secret](ctx, r.secrets, client.ObjectKey{Namespace: r.namespace, Name: credential.SecretOf(cluster)})
	if err != nil {
		return reconcile.Result{}, err
	}
	next := decide(secret, time.Now())
	if !next.renew {
		return reconcile.Result{RequeueAfter: next.again}, r.show(ctx, cluster, nil)
	}
	if failed := r.replace(ctx, secret); failed != nil {
		return reconcile.Result{RequeueAfter: next.again}, r.show(ctx, cluster, new(failed.condition(secret)))
	}
	// The Secret's change brings us back.
	return reconcile.Result{}, nil
}

// replace stores a new token in secret, unless that has changed meanwhile.
func (r *reconciler) replace(ctx context.Context, secret *corev1.Secret) *failure {
	renewed, failed := renew(ctx, secret)
	if failed != nil {
		return failed
	}
	switch err := writes.Object(ctx, r.secrets, secret, renewed); {
	case err == nil:
		log.FromContext(ctx).Info("Renewed the worker's token", "next", credential.Due(renewed))
	case writes.IgnoreStale(err) != nil:
		return unstored(err, r.namespace)
	}
	return nil
}

// show stores the condition, or removes it if failing is nil.
func (r *reconciler) show(ctx context.Context, cluster *kueue.MultiKueueCluster, failing *metav1.Condition) error {
	updated := cluster.DeepCopy()
	if failing == nil {
		meta.RemoveStatusCondition(&updated.Status.Conditions, regatta.ClusterRenewalFailing)
	} else {
		failing.ObservedGeneration = cluster.Generation
		meta.SetStatusCondition(&updated.Status.Conditions, *failing)
	}
	return writes.IgnoreStale(writes.Status(ctx, r.client, cluster, updated))
}

func (r *reconciler) usersOf(ctx context.Context, secret *corev1.Secret) []reconcile.Request {
	return reads.Requests(ctx, r.client, &kueue.MultiKueueClusterList{}, func(cluster *kueue.MultiKueueCluster) bool {
		return credential.SecretOf(cluster) == secret.Name
	})
}
