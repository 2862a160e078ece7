package ungater

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// layout is one pod set's assignment, with what its Pods have made of it so far.
type layout struct {
	levels  []string
	domains map[string]*domain

	// runs are in rank order. Several may be in one domain.
	runs []run
}

type domain struct {
	labels    map[string]string
	unhealthy bool

	// vacant counts the places that no Pod has for good, and leaving those of them that
	// a deleted Pod is still in.
	vacant, leaving int64

	succeeded, failed int64

	// unbound are the Pods that were sent there, and have no node yet.
	unbound []*corev1.Pod
}

// open reports whether one more Pod may go there now.
func (d *domain) open() bool { return d.vacant > d.leaving && !d.unhealthy }

// run is the places of count consecutive ranks, which end with last.
type run struct {
	*domain
	count, last int64
}

func newLayout(assignment *kueue.TopologyAssignment, unhealthy []kueue.UnhealthyNode) layout {
	l := layout{levels: assignment.Levels, domains: map[string]*domain{}}
	var ranks int64
	for _, assigned := range workload.Domains(assignment) {
		labels := map[string]string{}
		for i := range min(len(l.levels), len(assigned.Values)) {
			labels[l.levels[i]] = assigned.Values[i]
		}
		key, _ := l.keyOf(labels)
		if l.domains[key] == nil {
			l.domains[key] = &domain{labels: labels, unhealthy: slices.Contains(unhealthy, kueue.UnhealthyNode{Name: labels[corev1.LabelHostname]})}
		}
		count := int64(assigned.Count)
		l.domains[key].vacant += count
		ranks += count
		l.runs = append(l.runs, run{l.domains[key], count, ranks - 1})
	}
	return l
}

// keyOf names the domain that labels select, and reports whether they have every level.
func (l layout) keyOf(labels map[string]string) (key string, complete bool) {
	values := make([]string, len(l.levels))
	for i, level := range l.levels {
		values[i], complete = labels[level]
		if !complete {
			return "", false
		}
	}
	return strings.Join(values, "/"), true
}

// domainOf reports whether pod was sent to some domain, and returns that if it is assigned.
func (l layout) domainOf(pod *corev1.Pod) (at *domain, sent bool) {
	if key, complete := l.keyOf(pod.Spec.NodeSelector); complete {
		return l.domains[key], true
	}
	return nil, false
}

// home returns the domain with the place of that rank, or nil.
func (l layout) home(rank int64) *domain {
	if i, _ := slices.BinarySearchFunc(l.runs, rank, func(r run, rank int64) int { return cmp.Compare(r.last, rank) }); i < len(l.runs) {
		return l.runs[i].domain
	}
	return nil
}
