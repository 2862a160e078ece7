package declared

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// costLimit bounds one evaluation, in CEL's own units. It is a tenth of what Kubernetes
// allows a validation rule, since a job's expressions run at each change to it.
const costLimit = 100_000

// The variables of an expression.
const (
	varSelf     = "self"
	varItem     = "item"
	varIndex    = "index"
	varTemplate = "template"
)

type variables = map[string]any

// scopes are the environments in which expressions are compiled, each with more variables than the last.
type scopes struct{ job, item *cel.Env }

var environments = sync.OnceValue(func() scopes {
	job := must(cel.NewEnv(
		cel.Variable(varSelf, cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Bindings(), ext.Strings(), ext.Lists(), ext.Math(), ext.TwoVarComprehensions(),
	))
	return scopes{job, must(job.Extend(cel.Variable(varItem, cel.DynType), cel.Variable(varIndex, cel.IntType)))}
})

func withTemplate(env *cel.Env) *cel.Env {
	return must(env.Extend(cel.Variable(varTemplate, cel.DynType)))
}

// must is for declarations that no input has a part in.
func must(env *cel.Env, err error) *cel.Env {
	if err != nil {
		panic(err)
	}
	return env
}

// expression is a compiled field of a JobKind. A nil one was not given, and yields its default.
type expression struct {
	program cel.Program
	field   *field.Path
}

func (e *expression) evaluate(with variables) (ref.Val, error) {
	value, _, err := e.program.Eval(with)
	if err != nil {
		return nil, fmt.Errorf("%s of its JobKind fails: %w", e.field, err)
	}
	return value, nil
}

func (e *expression) mistyped(value ref.Val, wanted string) error {
	return fmt.Errorf("%s of its JobKind yields a %s where %s is needed", e.field, value.Type().TypeName(), wanted)
}

// holds takes a field that is missing for false, since a status is filled in bit by bit.
func (e *expression) holds(with variables) (bool, error) {
	if e == nil {
		return false, nil
	}
	value, err := e.evaluate(with)
	switch truth, isBool := value.(types.Bool); {
	// CEL has no type for this error.
	case err != nil && strings.Contains(err.Error(), "no such key"):
		return false, nil
	case err == nil && !isBool:
		return false, e.mistyped(value, "true or false")
	default:
		return bool(truth), err
	}
}

func (e *expression) text(with variables, otherwise string) (string, error) {
	if e == nil {
		return otherwise, nil
	}
	value, err := e.evaluate(with)
	text, isText := value.(types.String)
	if err == nil && !isText {
		err = e.mistyped(value, "a string")
	}
	return string(text), err
}

func (e *expression) count(with variables, otherwise int32) (int32, error) {
	if e == nil {
		return otherwise, nil
	}
	value, err := e.evaluate(with)
	switch number, isNumber := value.(types.Int); {
	case err != nil:
		return 0, err
	case !isNumber:
		return 0, e.mistyped(value, "a whole number")
	case number < 0 || number > math.MaxInt32:
		return 0, fmt.Errorf("%s of its JobKind yields %d, which is no number of Pods", e.field, number)
	default:
		return int32(number), nil
	}
}

func (e *expression) list(with variables) (items []ref.Val, err error) {
	value, err := e.evaluate(with)
	if err != nil {
		return nil, err
	}
	list, isList := value.(traits.Lister)
	if !isList {
		return nil, e.mistyped(value, "a list")
	}
	for each := list.Iterator(); each.HasNext() == types.True; {
		items = append(items, each.Next())
	}
	return items, nil
}

// json returns the value as encoding/json would have decoded it.
func (e *expression) json(with variables) (any, error) {
	value, err := e.evaluate(with)
	if err != nil {
		return nil, err
	}
	native, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return nil, e.mistyped(value, "an object")
	}
	return native.(*structpb.Value).AsInterface(), nil
}
