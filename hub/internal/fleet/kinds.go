package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// kinds is how each of the hub's kinds of job stands on one worker. It is replaced, never changed.
type kinds map[schema.GroupKind]kindView

// kindView has either a mirror, or the worker's refusal to list or watch the kind.
type kindView struct {
	jobs.Entry
	mirror *mirror
	stop   context.CancelFunc

	refusal error

	// shown and lapses are the mirror's when this view was taken, so that a change can be told.
	shown  bool
	lapses int64
}

func (v kindView) index() jobstore.Index {
	return jobstore.Index{Kind: v.Kind, Objects: v.mirror.store}
}

// Job returns the cached job of that name, or nil.
func (c *Connection) Job(ref jobs.Ref) jobs.Job {
	if view := (*c.kinds.Load())[ref.Kind]; view.mirror != nil {
		return view.index().Job(ref)
	}
	return nil
}

// JobFor returns a cached job that was sent to run under that Workload, or nil.
func (c *Connection) JobFor(workload types.NamespacedName) jobs.Job {
	for _, view := range *c.kinds.Load() {
		if view.mirror == nil {
			continue
		}
		for _, job := range view.index().Naming(workload) {
			if jobs.IsSent(job.Object()) {
				return job
			}
		}
	}
	return nil
}

// Jobs returns the objects of all cached jobs that were sent, of every kind.
func (c *Connection) Jobs() (all []client.Object) {
	for _, m := range c.kinds.Load().mirrors() {
		all = append(all, m.list()...)
	}
	return slices.DeleteFunc(all, func(job client.Object) bool { return metav1.GetControllerOfNoCopy(job) != nil })
}

// Lacks reports whether the worker has said that the hub cannot use that kind of job there.
func (c *Connection) Lacks(kind schema.GroupKind) bool { return (*c.kinds.Load())[kind].refusal != nil }

// Hides reports whether the worker may have jobs of that kind which the caches do not show.
func (c *Connection) Hides(kind schema.GroupKind) bool {
	view := (*c.kinds.Load())[kind]
	return view.refusal != nil && !apierrors.IsNotFound(view.refusal) || view.mirror != nil && !view.mirror.current()
}

// Unserved returns the kinds of job that the hub has and the worker lacks, and why the hub cannot use others.
func (c *Connection) Unserved() (absent, refusals []string) {
	for _, view := range *c.kinds.Load() {
		switch resource := view.GroupResource().String(); {
		case apierrors.IsNotFound(view.refusal):
			absent = append(absent, resource)
		case view.refusal != nil:
			refusals = append(refusals, explain("list and watch", resource, view.refusal).Error())
		}
	}
	return slices.Sorted(slices.Values(absent)), slices.Sorted(slices.Values(refusals))
}

func (k kinds) mirrors() (all []*mirror) {
	for _, view := range k {
		if view.mirror != nil {
			all = append(all, view.mirror)
		}
	}
	return all
}

// followKinds starts and stops mirrors as kinds come and go on either side, and reports
// whether that changed anything. It fails if the worker is of no use for any.
func (c *Connection) followKinds(ctx context.Context, registry *jobs.Registry) (changed bool, err error) {
	before, now := *c.kinds.Load(), kinds{}
	for _, entry := range registry.Entries() {
		name := entry.Kind.GVK().GroupKind()
		// The runs of a kind whose CRD has left the hub must still be removed.
		if view, had := before[name]; entry.State == jobs.Served || had && view.mirror != nil {
			if view, err = c.view(ctx, entry, view); err != nil {
				return false, err
			}
			if view.mirror != nil {
				view.shown, view.lapses = view.mirror.current(), view.mirror.lapses.Load()
			}
			now[name] = view
		}
	}
	c.kinds.Store(&now)
	for name, view := range before {
		if view.mirror != nil && view.mirror != now[name].mirror {
			view.stop()
		}
	}
	if len(now.mirrors()) == 0 {
		for _, entry := range registry.Entries() {
			if view, has := now[entry.Kind.GVK().GroupKind()]; has && !apierrors.IsNotFound(view.refusal) {
				return false, explain("list and watch", view.GroupResource().String(), view.refusal)
			}
		}
	}
	return !maps.EqualFunc(before, now, func(a, b kindView) bool {
		return a.Kind == b.Kind && a.mirror == b.mirror && a.shown == b.shown && a.lapses == b.lapses && apierrors.IsNotFound(a.refusal) == apierrors.IsNotFound(b.refusal)
	}), nil
}

// view returns how a kind stands, given how it stood.
func (c *Connection) view(ctx context.Context, entry jobs.Entry, was kindView) (kindView, error) {
	if was.mirror != nil && was.mirror.refused() == nil && was.Kind.GVK() == entry.Kind.GVK() {
		was.Entry = entry
		return was, nil
	}
	kind, view := entry.Kind, kindView{Entry: entry}
	err := within(ctx, firstAnswerTime, func(ctx context.Context) error {
		// RBAC may allow either of the two alone.
		if err := c.client.List(ctx, kind.NewList(), client.InNamespace(probeNamespace), client.Limit(1)); err != nil {
			return err
		}
		stream, err := c.client.Watch(ctx, kind.NewList(), c.ours)
		if err == nil {
			stream.Stop()
		}
		return err
	})
	switch {
	case isRefusal(err):
		view.refusal = err
	case errors.Is(err, context.DeadlineExceeded):
		return view, errStalled
	case err != nil:
		return view, explain("list", entry.GroupResource().String(), err)
	default:
		view.mirror = &mirror{
			resource: entry.GroupResource().String(), object: kind.NewObject(), empty: kind.NewList(), only: c.ours,
			indexers: jobstore.Indexers(kind), fail: c.fail, dispensable: true,
		}
		ctx, view.stop = context.WithCancel(ctx)
		view.mirror.start(ctx, c.client, c.handler)
	}
	return view, nil
}

// isRefusal reports whether err is the worker's answer about one kind, and so says nothing of the others.
func isRefusal(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err)
}
