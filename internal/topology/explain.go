package topology

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var verdictWords = map[verdict]string{
	notReady:   "not Ready",
	cordoned:   "cordoned",
	avoided:    "listed as unhealthy",
	tainted:    "with a taint that the Pods do not tolerate",
	unselected: "ruled out by the Pods' node selector or affinity",
}

// Explain says in whole sentences why the pod sets do not fit.
func (s *Survey) Explain() string {
	s.catchUp()
	if s.fault != "" {
		return s.fault
	}
	var names []string
	for _, t := range s.tallies {
		if !t.fits() {
			return s.explainRoom(t) + " " + s.explainNodes(t)
		}
		names = append(names, fmt.Sprintf("%q (%s)", t.Name, pods(t.wanted)))
	}
	return fmt.Sprintf("There is room for each of the pod sets %s, but not for all together.", strings.Join(names, ", "))
}

func (s *Survey) explainRoom(t *tally) string {
	asked, has := fmt.Sprintf("Pod set %q needs room for %s", t.Name, pods(t.wanted)), "there is"
	if t.Required {
		asked, has = fmt.Sprintf("%s in one domain of %q", asked, t.Level), "the roomiest has"
	}
	for _, slice := range t.Slices {
		asked += fmt.Sprintf(", each %d in one domain of %q", slice.Size, slice.Level)
	}
	text := fmt.Sprintf("%s, but %s room for %d", asked, has, t.mostRoom())
	if idle := s.cluster.newTally(t.PodSet, 0); !idle.fits() {
		return fmt.Sprintf("%s, and for %d if nothing else ran. Ask for less, or add nodes.", text, idle.mostRoom())
	}
	return text + "."
}

func pods(n int64) string {
	if n == 1 {
		return "1 Pod"
	}
	return fmt.Sprint(n, " Pods")
}

func (t *tally) mostRoom() (most int64) {
	for _, d := range t.bounds() {
		most = max(most, t.room(d))
	}
	return most
}

// explainNodes counts the nodes of t's flavor by why they take none of its Pods.
func (s *Survey) explainNodes(t *tally) string {
	total, causes := 0, map[string]int{}
	for _, n := range s.cluster.nodes {
		if n.object == nil || !t.Filter.owns(n.object) {
			continue
		}
		total++
		if cause := t.whyNot(n); cause != "" {
			causes[cause]++
		}
	}
	if total == 0 {
		return fmt.Sprintf("No node has the labels %s.", describeLabels(t.Filter.Labels))
	}
	details := []string{fmt.Sprint(total, " in all")}
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		details = append(details, fmt.Sprint(causes[cause], " ", cause))
	}
	return fmt.Sprintf("Nodes of its flavor: %s.", strings.Join(details, ", "))
}

func (t *tally) whyNot(n *node) string {
	leaf := t.tree.leafOf[n]
	if leaf == nil {
		return fmt.Sprintf("without the label %q", t.Levels[slices.IndexFunc(t.Levels, n.lacks)])
	}
	if !t.accepts(leaf) {
		return verdictWords[t.verdicts[leaf.position]]
	}
	for i, need := range t.needs {
		if n.room(t.books, t.needs[i:i+1]) == 0 {
			return "short of " + string(need.resource.Value())
		}
	}
	return ""
}

func (n *node) lacks(label string) bool {
	_, has := n.object.Labels[label]
	return !has
}

func describeLabels(all []map[string]string) string {
	var pairs []string
	for _, labels := range all {
		for key, value := range labels {
			pairs = append(pairs, key+"="+value)
		}
	}
	slices.Sort(pairs)
	return strings.Join(slices.Compact(pairs), ",")
}
