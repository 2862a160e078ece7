// Package decode reads JSON that no schema has checked, and names the field at fault.
package decode

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"
)

// hugeExponent finds strings such as "1e-999999999". To parse or compare that as a
// quantity takes minutes and gigabytes, and the API server lets it through.
var hugeExponent = regexp.MustCompile(`("[^"\w]*\d*\.?\d*)[eE]([-+]?\d{4,}[^"\w]*")`)

// Object reads an object, as a client would, into a pointer from blank. It also
// returns the fields that the object's type lacks. On a fault it returns no object.
func Object[P any](raw []byte, blank func() P) (obj P, unknown []error, fault *field.Error) {
	decoded, unknown, err := unmarshal(raw, blank)
	if err != nil {
		return obj, nil, blame(raw, blank)
	}
	return decoded, unknown, nil
}

// Blank returns a new T, for [Object].
func Blank[T any]() *T { return new(T) }

func unmarshal[P any](raw []byte, blank func() P) (obj P, unknown []error, err error) {
	if hugeExponent.Match(raw) {
		// Such a string may be an innocent commit hash. Spoiling it shows whether
		// it stands where a quantity does.
		if err := kjson.UnmarshalCaseSensitivePreserveInts(hugeExponent.ReplaceAll(raw, []byte("${1}x${2}")), blank()); err != nil {
			return obj, nil, err
		}
	}
	obj = blank()
	unknown, err = kjson.UnmarshalStrict(raw, obj, kjson.DisallowUnknownFields)
	return obj, unknown, err
}

// blame finds the field that cannot be decoded, which the decoder does not tell. It
// descends into whichever child still fails when it is all that the object holds.
func blame[P any](raw []byte, blank func() P) *field.Error {
	var (
		path  *field.Path
		value any
		// alone returns the object with nothing in it but that value at path.
		alone = func(value any) any { return value }
	)
	fails := func(value any) error {
		data, err := json.Marshal(alone(value))
		if err == nil {
			_, _, err = unmarshal(data, blank)
		}
		return err
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(raw, &value); err != nil {
		return field.InternalError(path, err)
	}
	for {
		children, empty := childrenOf(path, value)
		// If it fails when empty, it is the list or object that does not belong here.
		if fails(empty) != nil {
			break
		}
		i := slices.IndexFunc(children, func(c child) bool { return fails(c.alone(c.value)) != nil })
		if i < 0 {
			break
		}
		culprit, inParent := children[i], alone
		path, value, alone = culprit.path, culprit.value, func(value any) any { return inParent(culprit.alone(value)) }
	}
	return field.Invalid(path, value, advice(fails(value)))
}

// A child is a member of a JSON object or an item of a list.
type child struct {
	path  *field.Path
	value any
	// alone returns the parent with nothing in it but that value in the child's place.
	alone func(value any) any
}

func childrenOf(path *field.Path, parent any) (children []child, empty any) {
	switch parent := parent.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			children = append(children, child{path.Child(key), parent[key], func(v any) any { return map[string]any{key: v} }})
		}
		return children, map[string]any{}
	case []any:
		for i, item := range parent {
			children = append(children, child{path.Index(i), item, func(v any) any { return []any{v} }})
		}
		return children, []any{}
	}
	return nil, parent
}

func advice(err error) string {
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrNumeric) || errors.Is(err, resource.ErrSuffix) {
		return "must be a quantity such as 2, 500m or 4Gi"
	}
	return fmt.Sprintf("must have the type that Kubernetes gives this field: %v", err)
}
