package declared

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// path leads to a field of an unstructured object. The empty path leads nowhere.
type path []step

// step is a key of an object or, if that is empty, a position in a list.
type step struct {
	key   string
	index int
}

// eachIndex is the position that is written [*].
const eachIndex = -1

var (
	wellFormed = regexp.MustCompile(`^[\w-]+(\.[\w-]+|\[(\d{1,4}|\*)\])*$`)
	steps      = regexp.MustCompile(`[\w-]+|\[[^]]*\]`)

	errMalformedPath = errors.New("must be a path of fields such as spec.workers[0].template")
)

func parsePath(text string) (p path, err error) {
	// A leading dot is how kubectl's JSONPath writes it.
	if text = strings.TrimPrefix(text, "."); !wellFormed.MatchString(text) {
		return nil, errMalformedPath
	}
	for _, token := range steps.FindAllString(text, -1) {
		switch {
		case token == "[*]":
			p = append(p, step{index: eachIndex})
		case token[0] == '[':
			index, _ := strconv.Atoi(strings.Trim(token, "[]"))
			p = append(p, step{index: index})
		default:
			p = append(p, step{key: token})
		}
	}
	return p, nil
}

func (p path) repeats() bool { return slices.Contains(p, step{index: eachIndex}) }

// at returns the path with index in the place of [*].
func (p path) at(index int) path {
	fixed := slices.Clone(p)
	for i := range fixed {
		if fixed[i].index == eachIndex {
			fixed[i].index = index
		}
	}
	return fixed
}

func (p path) child(keys ...string) path {
	longer := slices.Clone(p)
	for _, key := range keys {
		longer = append(longer, step{key: key})
	}
	return longer
}

func (p path) field() (f *field.Path) {
	for _, s := range p {
		if s.key != "" {
			f = f.Child(s.key)
		} else {
			f = f.Index(s.index)
		}
	}
	return f
}

// get returns what is there, or nil.
func (p path) get(value any) any {
	if len(p) == 0 {
		return nil
	}
	for _, s := range p {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		switch {
		case s.key != "":
			value = object[s.key]
		case s.index < len(list):
			value = list[s.index]
		default:
			return nil
		}
	}
	return value
}

// set stores value, and makes whatever is missing on the way. A nil value removes the field.
func (p path) set(object map[string]any, value any) {
	if len(p) > 0 && (value != nil || p.get(object) != nil) {
		p.put(object, value)
	}
}

func (p path) put(into, value any) any {
	if len(p) == 0 {
		return value
	}
	if index := p[0].index; p[0].key == "" {
		list, _ := into.([]any)
		for len(list) <= index {
			list = append(list, map[string]any{})
		}
		if list[index] = p[1:].put(list[index], value); list[index] == nil {
			// The entries that follow must keep their positions.
			list[index] = map[string]any{}
		}
		return list
	}
	object, isObject := into.(map[string]any)
	if !isObject {
		object = map[string]any{}
	}
	if object[p[0].key] = p[1:].put(object[p[0].key], value); object[p[0].key] == nil {
		delete(object, p[0].key)
	}
	return object
}
