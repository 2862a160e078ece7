// Package declared turns a JobKind into a [jobs.Kind].
//
// Start at [Compile]. This is the edge at which foreign kinds come in, so their objects
// are unstructured. Callers can rely on two things:
//   - Each expression is compiled once, and each evaluation is bounded in cost.
//   - An expression that fails on one job shows as that job's [jobs.Fault]. The job can
//     still be stopped and removed.
package declared

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

type kind struct {
	gvk    schema.GroupVersionKind
	traits jobs.Traits

	suspend, managedBy path
	operator           string
	strip              []path

	podSets                                   []podSetRule
	active, ready, succeeded, failed, message *expression
	requirements                              []requirement
}

type requirement struct {
	rule    *expression
	field   path
	message string
}

func (k *kind) GVK() schema.GroupVersionKind { return k.gvk }
func (k *kind) Traits() jobs.Traits          { return k.traits }

func (k *kind) NewObject() jobs.Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(k.gvk)
	return object
}

func (k *kind) NewList() jobs.ObjectList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(k.gvk.GroupVersion().WithKind(k.gvk.Kind + "List"))
	return list
}

func (k *kind) Read(objects ...jobs.Object) (jobs.Job, error) {
	object, ok := objects[0].(*unstructured.Unstructured)
	if !ok {
		return nil, fmt.Errorf("%T is not a %s", objects[0], k.gvk.Kind)
	}
	return newJob(k, object), nil
}

// External returns the kind of jobs that another controller queues, and of which no
// more is known than that they have spec.managedBy and a status.
func External(gvk schema.GroupVersionKind) jobs.Kind {
	spec := path{{key: "spec"}}
	return &kind{gvk: gvk, traits: jobs.Traits{External: true}, managedBy: spec.child("managedBy"), strip: []path{spec.child("ttlSecondsAfterFinished")}}
}

// Compile returns the kind that definition describes, or else all that is wrong with it.
func Compile(definition *regatta.JobKind) (jobs.Kind, field.ErrorList) {
	var c compiler
	spec, at, env := &definition.Spec, field.NewPath("spec"), environments().job
	resource := schema.ParseGroupResource(definition.Name)
	c.identity(resource, spec)
	k := &kind{
		gvk:       schema.GroupVersionKind{Group: resource.Group, Version: spec.Version, Kind: spec.Kind},
		traits:    jobs.Traits{Resource: resource.Resource},
		suspend:   c.path(spec.Suspend, at.Child("suspend")),
		managedBy: c.path(spec.ManagedBy, at.Child("managedBy")),
		operator:  spec.Operator,
		active:    c.expression(env, spec.Active, cel.BoolType, at.Child("active")),
		ready:     c.expression(env, spec.Ready, cel.BoolType, at.Child("ready")),
		succeeded: c.expression(env, spec.Succeeded, cel.BoolType, at.Child("succeeded")),
		failed:    c.expression(env, spec.Failed, cel.BoolType, at.Child("failed")),
		message:   c.expression(env, spec.Message, cel.StringType, at.Child("message")),
	}
	c.require(spec.Suspend != "", at.Child("suspend"), "name the field that holds the job back, such as spec.suspend")
	c.require(spec.Active != "", at.Child("active"), "say when the job has Pods, such as self.status.active > 0")
	for i := range spec.PodSets {
		k.podSets = append(k.podSets, c.podSetRule(&spec.PodSets[i], at.Child("podSets").Index(i)))
	}
	for i, text := range spec.Strip {
		k.strip = append(k.strip, c.path(text, at.Child("strip").Index(i)))
	}
	for i, r := range spec.Requirements {
		at := at.Child("requirements").Index(i)
		c.require(r.Rule != "" && r.Field != "" && r.Message != "", at, "give a rule, a field and a message")
		k.requirements = append(k.requirements, requirement{c.expression(env, r.Rule, cel.BoolType, at.Child("rule")), c.path(r.Field, at.Child("field")), r.Message})
	}
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	return k, nil
}

// compiler gathers the faults of a definition, so that its author sees them all at once.
type compiler struct{ faults field.ErrorList }

func (c *compiler) require(met bool, at *field.Path, fix string) {
	if !met {
		c.faults = append(c.faults, field.Required(at, fix))
	}
}

func (c *compiler) check(met bool, at *field.Path, value any, fix string) {
	if !met {
		c.faults = append(c.faults, field.Invalid(at, value, fix))
	}
}

func (c *compiler) identity(resource schema.GroupResource, spec *regatta.JobKindSpec) {
	name := field.NewPath("metadata", "name")
	c.check(strings.Contains(resource.Group, "."), name, resource.String(), "must be the name of the kind's CustomResourceDefinition, such as renders.example.com")
	c.check(resource.Group != kueue.Group && resource.Group != regatta.Group, name, resource.String(), "must not be one of Regatta's own kinds")
	c.check(len(validation.IsDNS1035Label(strings.ToLower(spec.Kind))) == 0, field.NewPath("spec", "kind"), spec.Kind, "must be the name of a kind, such as Render")
	c.check(len(validation.IsDNS1035Label(spec.Version)) == 0, field.NewPath("spec", "version"), spec.Version, "must be a version without its group, such as v1")
}

// path returns nil if text is empty.
func (c *compiler) path(text regatta.FieldPath, at *field.Path) path {
	p := c.repeatingPath(text, at)
	c.check(!p.repeats(), at, string(text), "can have [*] only as the template of a pod set with forEach")
	return p
}

func (c *compiler) repeatingPath(text regatta.FieldPath, at *field.Path) path {
	if text == "" {
		return nil
	}
	p, err := parsePath(string(text))
	c.check(err == nil, at, string(text), errMalformedPath.Error())
	c.check(err != nil || p[0].key != varSelf, at, string(text), `is a path and no expression; leave out "self."`)
	return p
}

// expression returns nil if text is empty.
func (c *compiler) expression(env *cel.Env, text regatta.Expression, yields *cel.Type, at *field.Path) *expression {
	if text == "" {
		return nil
	}
	invalid := func(format string, args ...any) *expression {
		c.faults = append(c.faults, field.Invalid(at, field.OmitValueType{}, fmt.Sprintf(format, args...)))
		return nil
	}
	ast, issues := env.Compile(string(text))
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return invalid("does not compile at line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if got := ast.OutputType(); got != cel.DynType && yields != cel.DynType && got.Kind() != yields.Kind() {
		return invalid("must yield %s, but yields %s", yields, got)
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return invalid("does not compile: %v", err)
	}
	return &expression{program: program, field: at}
}
