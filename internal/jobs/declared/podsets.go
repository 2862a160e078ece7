package declared

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/decode"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

// podSetRule is a compiled [regatta.PodSetRule].
type podSetRule struct {
	name     string
	template path
	ranks    regatta.PodRanks

	forEach, nameOf, templateOf, overridesOf *expression
	count, done, effective, groups           *expression
}

func (c *compiler) podSetRule(rule *regatta.PodSetRule, at *field.Path) podSetRule {
	env, path := environments().job, c.path
	if rule.ForEach != "" {
		env, path = environments().item, c.repeatingPath
	}
	c.require((rule.Name == "") != (rule.NameExpression == ""), at.Child("name"), "give either name or nameExpression")
	c.require((rule.Template == "") != (rule.TemplateExpression == ""), at.Child("template"), "give either template or templateExpression")
	c.check(rule.Name == "" || len(validation.IsDNS1123Label(rule.Name)) == 0, at.Child("name"), rule.Name, nameRule)
	return podSetRule{
		name:        rule.Name,
		template:    path(rule.Template, at.Child("template")),
		ranks:       rule.Ranks,
		forEach:     c.expression(environments().job, rule.ForEach, cel.ListType(cel.DynType), at.Child("forEach")),
		nameOf:      c.expression(env, rule.NameExpression, cel.StringType, at.Child("nameExpression")),
		templateOf:  c.expression(env, rule.TemplateExpression, cel.StringType, at.Child("templateExpression")),
		overridesOf: c.expression(env, rule.OverridesExpression, cel.StringType, at.Child("overridesExpression")),
		count:       c.expression(env, rule.Count, cel.IntType, at.Child("count")),
		done:        c.expression(env, rule.Done, cel.IntType, at.Child("done")),
		groups:      c.expression(env, rule.Ranks.Groups, cel.IntType, at.Child("ranks", "groups")),
		effective:   c.expression(withTemplate(env), rule.EffectiveTemplate, cel.DynType, at.Child("effectiveTemplate")),
	}
}

const nameRule = "may have only lower-case letters, digits and '-', and at most 63 of them"

// slot is where one job has one pod set.
type slot struct {
	rule *podSetRule
	with variables

	name                string
	template, overrides path

	// effective is the template that the Pods are made from.
	effective any
}

// slotsOf applies the kind's rules to a job.
func (k *kind) slotsOf(object map[string]any) (slots []slot, err error) {
	for i := range k.podSets {
		rule := &k.podSets[i]
		scopes, err := rule.scopes(object)
		if err != nil {
			return nil, err
		}
		for index, with := range scopes {
			found, err := rule.find(object, index, with)
			switch {
			case err != nil:
				return nil, err
			case found.effective == nil:
				continue
			case slices.ContainsFunc(slots, func(other slot) bool { return other.name == found.name }):
				return nil, fmt.Errorf("two of its pod sets are called %q", found.name)
			}
			slots = append(slots, found)
		}
	}
	switch {
	case len(slots) == 0:
		return nil, errors.New("it has no pod template")
	case len(slots) > jobs.MaxPodSets:
		return nil, fmt.Errorf("it has %d pod sets, and a Workload has at most %d", len(slots), jobs.MaxPodSets)
	}
	return slots, nil
}

// scopes returns the variables of each time that the rule is applied.
func (r *podSetRule) scopes(object map[string]any) (all []variables, err error) {
	if r.forEach == nil {
		return []variables{{varSelf: object}}, nil
	}
	items, err := r.forEach.list(variables{varSelf: object})
	if len(items) > jobs.MaxPodSets {
		return nil, fmt.Errorf("it has %d pod sets, and a Workload has at most %d", len(items), jobs.MaxPodSets)
	}
	for index, item := range items {
		all = append(all, variables{varSelf: object, varItem: item, varIndex: index})
	}
	return all, err
}

func (r *podSetRule) find(object map[string]any, index int, with variables) (s slot, err error) {
	s = slot{rule: r, with: with}
	if s.template, err = r.templateOf.path(with, r.template.at(index)); err != nil {
		return s, err
	}
	s.effective = s.template.get(object)
	if r.effective != nil {
		with = maps.Clone(with)
		with[varTemplate] = s.effective
		s.effective, err = r.effective.json(with)
	}
	if s.effective == nil || err != nil {
		return s, err
	}
	if s.overrides, err = r.overridesOf.path(s.with, nil); err != nil {
		return s, err
	}
	s.name, err = r.nameOf.text(s.with, r.name)
	if s.name = strings.ToLower(s.name); err == nil && len(validation.IsDNS1123Label(s.name)) > 0 {
		err = fmt.Errorf("the name of its pod set %q %s", s.name, nameRule)
	}
	return s, err
}

func (e *expression) path(with variables, otherwise path) (path, error) {
	if e == nil {
		return otherwise, nil
	}
	text, err := e.text(with, "")
	if err != nil {
		return nil, err
	}
	p, err := parsePath(text)
	if err != nil || p.repeats() {
		return nil, fmt.Errorf("%s of its JobKind yields %q, but %w", e.field, text, errMalformedPath)
	}
	return p, nil
}

func (s *slot) podSet() (kueue.PodSet, error) {
	template, err := s.decode(s.effective)
	if err != nil {
		return kueue.PodSet{}, err
	}
	if len(template.Spec.Containers) == 0 {
		return kueue.PodSet{}, fmt.Errorf("its pod template at %s has no containers", s.template.field())
	}
	count, countErr := s.rule.count.count(s.with, 1)
	groups, groupsErr := s.rule.groups.count(s.with, 1)

	var numbering kueue.PodSetTopologyRequest
	if ranks := s.rule.ranks; ranks.PodLabel != "" {
		numbering.PodIndexLabel = &ranks.PodLabel
		if ranks.GroupLabel != "" {
			numbering.SubGroupIndexLabel, numbering.SubGroupCount = &ranks.GroupLabel, &groups
		}
	}
	return jobs.NewPodSet(s.name, template, count, numbering), errors.Join(countErr, groupsErr)
}

func (s *slot) decode(value any) (*corev1.PodTemplateSpec, error) {
	raw, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	template, _, fault := decode.Object(raw, decode.Blank[corev1.PodTemplateSpec])
	if fault != nil {
		return nil, fmt.Errorf("its pod template at %s cannot be read: %w", s.template.field(), fault)
	}
	return template, nil
}
