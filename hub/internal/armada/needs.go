package armada

import (
	"maps"
	"reflect"
	"slices"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
)

// need is the verbs that a write takes in the Queue at the end of a route, if there is one.
type need struct {
	route route
	verbs []armadaapi.Verb
}

// needs returns what it takes to turn before into after. The first is nil for a create, and the second for a delete.
func needs(before, after *view) (all []need) {
	var left, entered []route
	if before != nil {
		left = before.routes
	}
	if after != nil {
		entered = after.routes
	}
	for _, r := range union(left, entered) {
		var verbs []armadaapi.Verb
		switch {
		case !slices.Contains(entered, r):
			verbs = append(verbs, armadaapi.Cancel)
		case slices.Contains(left, r):
			verbs = changes(before, after)
		case after.preempt:
			// A new Pod may join a group that runs.
			verbs = append(verbs, armadaapi.Submit, armadaapi.Preempt)
		default:
			verbs = append(verbs, armadaapi.Submit)
		}
		if len(verbs) > 0 {
			all = append(all, need{r, verbs})
		}
	}
	return all
}

// changes returns the verbs for an update of something that stays in its queue.
func changes(before, after *view) (verbs []armadaapi.Verb) {
	add := func(verb armadaapi.Verb, when bool) {
		if when {
			verbs = append(verbs, verb)
		}
	}
	// Such an edit can end what was submitted, and put something else in its place.
	replaced := !maps.EqualFunc(before.spec, after.spec, reflect.DeepEqual) || !maps.Equal(before.marks, after.marks)
	// The garbage collector would delete it for whoever deletes a new owner.
	reowned := !reflect.DeepEqual(before.owners, after.owners)

	add(armadaapi.Submit, replaced || after.size > before.size)
	add(armadaapi.Cancel, replaced && !after.forLater || after.size < before.size || reowned)
	add(armadaapi.Reprioritize, !reflect.DeepEqual(before.priority, after.priority))
	add(armadaapi.Preempt, after.preempt && !before.preempt)
	return verbs
}
