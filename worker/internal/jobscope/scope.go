// Package jobscope says which jobs Regatta manages, so that the job webhooks and
// the job controller cannot disagree about it.
//
// Start at [Scope.Manages]. No answer waits for a cache, and none rests on an
// object being absent from one.
package jobscope

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
	"github.com/regatta-fleet/regatta/internal/jobstore"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// maxAncestors bounds the walk up a job's owners, which may form a cycle.
const maxAncestors = 10

// Scope is the set of jobs that Regatta manages on one cluster.
type Scope struct {
	// Prompt reads the objects that a job refers to.
	reads.Prompt
	server client.Reader

	store        *jobstore.Store
	namespaces   labels.Selector
	withoutQueue bool
}

// New returns the scope that cfg describes.
func New(c cluster.Cluster, cfg *config.Configuration, store *jobstore.Store) (*Scope, error) {
	namespaces, err := metav1.LabelSelectorAsSelector(cfg.ManagedJobsNamespaceSelector)
	if err != nil {
		return nil, fmt.Errorf("reading managedJobsNamespaceSelector: %w", err)
	}
	return &Scope{
		Prompt:       reads.NewPrompt(c),
		server:       c.GetAPIReader(),
		store:        store,
		namespaces:   namespaces,
		withoutQueue: cfg.ManageJobsWithoutQueueName,
	}, nil
}

// Wants reports whether job asks to be queued, or is taken to.
func (s *Scope) Wants(job metav1.Object) bool { return s.withoutQueue || jobs.QueueName(job) != "" }

// Manages reports whether job may run only under an admitted Workload of its own.
func (s *Scope) Manages(ctx context.Context, job metav1.Object) (bool, error) {
	if jobs.IsSent(job) {
		// Its Workload may hold quota here and on the hub, and nobody else would start it.
		return true, nil
	}
	if !s.Wants(job) || jobs.IsStartedByParent(job) || isKueuesServer(job) {
		return false, nil
	}
	if covered, err := s.Covers(ctx, job.GetNamespace()); !covered {
		return false, err
	}
	isChild, err := s.hasManagedAncestor(ctx, job)
	return !isChild && err == nil, err
}

// isKueuesServer reports whether Kueue admitted pod as a part of a kind that Regatta lacks, such as a StatefulSet.
func isKueuesServer(pod metav1.Object) bool {
	parent, has := pod.GetAnnotations()[kueue.SuspendedByParentAnnotation]
	return has && parent != frameworks.Deployment && pod.GetLabels()[kueue.ManagedLabel] != "" && pod.GetLabels()[kueue.PodGroupNameLabel] != ""
}

// Covers reports whether the jobs of a namespace are queued.
func (s *Scope) Covers(ctx context.Context, name string) (bool, error) {
	var namespace corev1.Namespace
	if err := s.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil {
		return false, fmt.Errorf("reading namespace %q: %w", name, err)
	}
	return s.namespaces.Matches(labels.Set(namespace.Labels)), nil
}

// Dispatches reports whether one of the named admission checks sends jobs to workers.
func (s *Scope) Dispatches(ctx context.Context, checks []string) (bool, error) {
	for _, name := range checks {
		check, err := reads.Find[kueue.AdmissionCheck](ctx, s, client.ObjectKey{Name: name})
		if err != nil {
			return false, err
		}
		if check != nil && check.Spec.ControllerName == kueue.MultiKueueControllerName {
			return true, nil
		}
	}
	return false, nil
}

// hasManagedAncestor reports whether job's Pods are part of another job's Workload.
func (s *Scope) hasManagedAncestor(ctx context.Context, job metav1.Object) (bool, error) {
	for range maxAncestors {
		ref := metav1.GetControllerOf(job)
		if ref == nil {
			break
		}
		parent, err := s.readJob(ctx, job.GetNamespace(), ref)
		switch {
		case apierrors.IsNotFound(err):
			// The job is about to follow its parent, or else it is orphaned and asked about again.
			return true, nil
		case err != nil:
			return false, fmt.Errorf("reading %s %q, which owns the job: %w", ref.Kind, ref.Name, err)
		case parent == nil:
			return false, nil
		// A parent that is not served and names a queue was admitted by Kueue.
		case jobs.QueueName(parent) != "", s.withoutQueue && !s.store.Kinds().Unserved(jobs.KindOf(ref)):
			return true, nil
		}
		job = parent
	}
	return false, nil
}

// readJob returns what ref names, or nil if that is no job that could pay for others,
// as a CronJob and a Pod are not.
func (s *Scope) readJob(ctx context.Context, namespace string, ref *metav1.OwnerReference) (metav1.Object, error) {
	kinds, kind := s.store.Kinds(), jobs.KindOf(ref)
	if kind == jobs.Pod.GVK().GroupKind() {
		return nil, nil
	}
	if job := s.store.Peek(jobs.Ref{Kind: kind, Namespace: namespace, Name: ref.Name}); job != nil {
		return job.Object(), nil
	}
	if _, defined := kinds.Entry(kind); !defined && !kinds.External(kind) && !jobs.QueuedWhole(kind) {
		return nil, nil
	}
	job := &metav1.PartialObjectMetadata{}
	job.SetGroupVersionKind(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	return job, s.server.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, job)
}
