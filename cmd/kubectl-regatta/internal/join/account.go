package join

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/charts"
)

const notOurs = "join did not create it"

// mark says on an object that it is there for one hub, which knows the worker by name.
// Several hubs may share an account, so each has a mark of its own.
type mark struct {
	hub  types.UID
	name string
}

func (m mark) key() string { return regatta.JoinedAnnotationPrefix + string(m.hub) }

func (m mark) isOn(object client.Object) bool { return object.GetAnnotations()[m.key()] == m.name }

func (m mark) put(object client.Object) { annotate(object, m.key(), m.name) }

func annotate(object client.Object, key, value string) {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	annotations[key] = value
	object.SetAnnotations(annotations)
}

// madeByJoin reports whether object has any hub's mark.
func madeByJoin(object client.Object) bool {
	for key := range object.GetAnnotations() {
		if strings.HasPrefix(key, regatta.JoinedAnnotationPrefix) {
			return true
		}
	}
	return false
}

// part is one object of the hub's account, as the chart has it and as the worker does, if at all.
type part struct{ wanted, found client.Object }

// accountManifests returns the chart's account for a hub, moved to namespace. The ServiceAccount is first.
func accountManifests(namespace string) (all []client.Object, err error) {
	for _, role := range []charts.Role{charts.HubAccess, charts.HubRenewal} {
		objects, err := charts.RBAC(role)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	for _, object := range all {
		if object.GetNamespace() != "" {
			object.SetNamespace(namespace)
		}
		if _, subjects := bindingOf(object); subjects != nil {
			for i := range *subjects {
				(*subjects)[i].Namespace = namespace
			}
		}
	}
	return all, nil
}

func (s Session) lookAtAccount(ctx context.Context) (parts []part, err error) {
	manifests, err := accountManifests(s.WorkerNamespace)
	if err != nil {
		return nil, err
	}
	for _, wanted := range manifests {
		found := reflect.New(reflect.TypeOf(wanted).Elem()).Interface().(client.Object)
		if err := s.Worker.Get(ctx, client.ObjectKeyFromObject(wanted), found); apierrors.IsNotFound(err) {
			found = nil
		} else if err != nil {
			return nil, fmt.Errorf("reading %s on the worker: %w", nameOf(wanted), err)
		}
		parts = append(parts, part{wanted, found})
	}
	return parts, nil
}

// install returns the change that makes p serve the hub.
func (p part) install(m mark, overwrite bool) (change, error) {
	if p.found == nil {
		created := p.wanted.DeepCopyObject().(client.Object)
		m.put(created)
		return change{after: created}, nil
	}
	updated, ours := p.found.DeepCopyObject().(client.Object), madeByJoin(p.found)
	if ours {
		m.put(updated)
	}
	// Nothing is taken away: another hub, or the worker's administrator, may need it.
	lacking := false
	if rules := rulesOf(updated); rules != nil {
		for _, rule := range *rulesOf(p.wanted) {
			if covered, _ := validation.Covers(*rules, []rbacv1.PolicyRule{rule}); !covered {
				*rules, lacking = append(*rules, rule), true
			}
		}
	}
	role, subjects := bindingOf(updated)
	if subjects != nil {
		wantedRole, wantedSubjects := bindingOf(p.wanted)
		if role != wantedRole {
			return change{}, fmt.Errorf("%s on the worker grants the role %q and not %q, which cannot be changed; delete it, and join again", nameOf(p.found), role.Name, wantedRole.Name)
		}
		for _, subject := range *wantedSubjects {
			if !slices.Contains(*subjects, subject) {
				*subjects, lacking = append(*subjects, subject), true
			}
		}
	}

	switch {
	case ours:
		return change{p.found, updated, ""}, nil
	case !lacking:
		return keep(p.found, notOurs), nil
	case overwrite:
		return change{p.found, updated, notOurs + ", and added what it lacked"}, nil
	case subjects != nil:
		return change{}, fmt.Errorf("%s on the worker does not name the hub's account, and %s; check --worker-namespace, or pass --overwrite to add the account", nameOf(p.found), notOurs)
	}
	// Somebody may have narrowed the role on purpose, and the hub copes with that.
	return keep(p.found, notOurs+"; it lacks permissions, which doctor lists and --overwrite adds"), nil
}

// uninstall returns the changes that take back what install did for m.
func uninstall(parts []part, m mark) (changes []change) {
	for _, p := range slices.Backward(parts) {
		if p.found == nil {
			continue
		}
		updated := p.found.DeepCopyObject().(client.Object)
		if m.isOn(updated) {
			delete(updated.GetAnnotations(), m.key())
		}
		switch {
		case madeByJoin(updated):
			changes = append(changes, change{p.found, updated, "another registration uses it"})
		case m.isOn(p.found):
			changes = append(changes, change{before: p.found})
		default:
			changes = append(changes, keep(p.found, notOurs))
		}
	}
	return changes
}

func rulesOf(object client.Object) *[]rbacv1.PolicyRule {
	switch role := object.(type) {
	case *rbacv1.ClusterRole:
		return &role.Rules
	case *rbacv1.Role:
		return &role.Rules
	}
	return nil
}

func bindingOf(object client.Object) (rbacv1.RoleRef, *[]rbacv1.Subject) {
	switch binding := object.(type) {
	case *rbacv1.ClusterRoleBinding:
		return binding.RoleRef, &binding.Subjects
	case *rbacv1.RoleBinding:
		return binding.RoleRef, &binding.Subjects
	}
	return rbacv1.RoleRef{}, nil
}
