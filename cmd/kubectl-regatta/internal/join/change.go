package join

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/writes"
)

// change is what becomes of one object. before is nil for a new one, and after for a deleted one.
type change struct {
	before, after client.Object
	// note is what else the user should know.
	note string
}

func keep(object client.Object, note string) change { return change{object, object, note} }

func (c change) verb() string {
	switch {
	case c.before == nil:
		return "created"
	case c.after == nil:
		return "deleted"
	case equality.Semantic.DeepEqual(c.before, c.after):
		return "unchanged"
	}
	return "configured"
}

func (c change) subject() string {
	if c.before == nil {
		return nameOf(c.after)
	}
	return nameOf(c.before)
}

func (c change) String() string {
	if c.note == "" {
		return c.subject() + " " + c.verb()
	}
	return fmt.Sprintf("%s %s (%s)", c.subject(), c.verb(), c.note)
}

func nameOf(object client.Object) string {
	return strings.ToLower(reflect.TypeOf(object).Elem().Name()) + "/" + object.GetName()
}

// Session is the two clusters, and how to treat them.
type Session struct {
	Hub client.Client
	// HubNamespace holds the workers' Secrets, and WorkerNamespace the hub's account.
	// An empty WorkerNamespace means wherever that account is.
	HubNamespace, WorkerNamespace string
	// Worker acts as an administrator there. [Leave] can do without it.
	Worker client.Client

	DryRun bool
	// Say prints one line.
	Say func(string)
}

func (s Session) onHub(ctx context.Context, changes ...change) error {
	return s.apply(ctx, "hub", s.Hub, changes)
}

func (s Session) onWorker(ctx context.Context, changes ...change) error {
	return s.apply(ctx, "worker", s.Worker, changes)
}

// apply makes each change, on the very version of the object that it was decided on.
func (s Session) apply(ctx context.Context, where string, cluster client.Client, changes []change) error {
	for _, c := range changes {
		line := where + ": " + c.String()
		var err error
		switch {
		case s.DryRun:
			line += " (dry run)"
		case c.before == nil:
			err = cluster.Create(ctx, c.after)
		case c.after == nil:
			err = client.IgnoreNotFound(cluster.Delete(ctx, c.before,
				client.Preconditions{UID: new(c.before.GetUID()), ResourceVersion: new(c.before.GetResourceVersion())}))
		default:
			err = writes.Object(ctx, cluster, c.before, c.after)
		}
		if err != nil {
			return fmt.Errorf("%s on the %s could not be %s: %w", c.subject(), where, c.verb(), err)
		}
		s.Say(line)
	}
	return nil
}

// find reads an object, and returns nil if there is none.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, cluster client.Reader, namespace, name string) (P, error) {
	object := P(new(T))
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// raced reports whether somebody else wrote first, so that a new look may succeed.
func raced(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
