// Package reads is how Regatta looks up objects that may be missing, or not cached yet.
//
// [Find] reads one object, [Prompt] is the reader for webhooks, and [Requests] and
// [Every] say whom a watched change concerns.
package reads

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Pointer is the pointer to a Kubernetes object of type T.
type Pointer[T any] interface {
	*T
	client.Object
}

// Getter is the part of a [client.Reader] that [Find] needs.
type Getter interface {
	Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error
}

// Find returns the object at key, or nil if there is none. The name may come from a
// label that nothing has checked yet.
func Find[T any, P Pointer[T]](ctx context.Context, from Getter, key client.ObjectKey, options ...client.GetOption) (P, error) {
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		// A client refuses to ask for some of these.
		return nil, nil
	}
	object := P(new(T))
	switch err := from.Get(ctx, key, object, options...); {
	case err == nil:
		return object, nil
	case client.IgnoreNotFound(err) == nil:
		return nil, nil
	default:
		return nil, fmt.Errorf("reading %s %q: %w", reflect.TypeFor[T]().Name(), key.Name, err)
	}
}
