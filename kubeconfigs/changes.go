package kubeconfigs

import (
	"context"
	"errors"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// pollInterval is the time between looks at files, plugins and ClusterProfiles.
// Looking again handles links, volume updates and things that do not exist yet alike.
const pollInterval = 3 * time.Second

// outcome is what loading a source gave, in a form that can be compared.
type outcome struct {
	fingerprint Fingerprint
	refusal     Error
}

// outcomeOf reports false if err says nothing about the source.
func outcomeOf(access Access, err error) (outcome, bool) {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return outcome{refusal: *refusal}, true
	}
	return outcome{fingerprint: access.Fingerprint}, err == nil
}

// Changes is a source for the one controller that calls [Loader.Load]. It enqueues a
// MultiKueueCluster when its Secret, file, ClusterProfile or plugin changes, appears or goes.
func (l *Loader) Changes() source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			for _, request := range l.outdated(ctx) {
				queue.Add(request)
			}
		}, pollInterval)
		return source.Kind(l.secrets, &corev1.Secret{}, handler.TypedEnqueueRequestsFromMapFunc(l.usersOf)).Start(ctx, queue)
	})
}

func (l *Loader) usersOf(ctx context.Context, secret *corev1.Secret) (requests []reconcile.Request) {
	for _, cluster := range l.listClusters(ctx) {
		if credential.SecretOf(&cluster) == secret.Name {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&cluster)})
		}
	}
	return requests
}

// outdated returns the clusters for which Load would now give something else than it last did.
func (l *Loader) outdated(ctx context.Context) (requests []reconcile.Request) {
	existing := sets.New[string]()
	for _, cluster := range l.listClusters(ctx) {
		existing.Insert(cluster.Name)
		if credential.SecretOf(&cluster) != "" && len(l.limits.AllowedExecPlugins) == 0 {
			continue // it depends on nothing but its Secret, which is watched
		}
		now, ok := outcomeOf(l.load(ctx, cluster.Spec.ClusterSource))
		l.mu.Lock()
		if ok && now != l.given[cluster.Name] {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&cluster)})
		}
		l.mu.Unlock()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.given, func(name string, _ outcome) bool { return !existing.Has(name) })
	return requests
}

func (l *Loader) listClusters(ctx context.Context) []kueue.MultiKueueCluster {
	var clusters kueue.MultiKueueClusterList
	if err := l.clusters.List(ctx, &clusters); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot list MultiKueueClusters, so a change to their credentials may go unnoticed")
	}
	return clusters.Items
}
