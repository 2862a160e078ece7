package admit_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/quota"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// This file has the commands that make and change objects.

func (s *script) number(text string) int32 {
	n, err := strconv.ParseInt(text, 10, 32)
	s.ts.Check(err)
	return int32(n)
}

// decode lays YAML over what into has already.
func (s *script) decode(text string, into any) { s.ts.Check(yaml.UnmarshalStrict([]byte(text), into)) }

func (s *script) setOptions(args []string) {
	for _, arg := range args {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "fair-sharing":
			s.options.FairSharing = &admit.FairSharing{}
			s.decode("["+value+"]", &s.options.FairSharing.Strategies)
		case "usage-sharing":
			s.options.UsageSharing = &admit.UsageSharing{HalfLife: time.Hour, Interval: time.Hour}
		case "block-admission":
			s.options.BlockAdmission = true
		case "ignore-undeclared":
			s.options.IgnoreUndeclared = true
		case "pod-budget":
			s.budgets = []func() admit.Ledger{func() admit.Ledger { return &podBudget{s.number(value)} }}
		default:
			s.ts.Fatalf("unknown option %s", key)
		}
	}
	s.restart()
}

func (s *script) fairSharing(args []string) {
	asking := s.queues[args[0]].DeepCopy()
	asking.Annotations = map[string]string{regatta.FairSharingAnnotation: "true"}
	s.queues[asking.Name] = asking
	s.core.SetClusterQueue(asking)
}

func (s *script) namespace(args []string) {
	s.labels = nil
	s.decode(args[0], &s.labels)
	s.core.SetNamespace(namespace, s.labels)
}

func (s *script) flavor(args []string) {
	flavor := &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: args[0]}}
	s.decode(strings.Join(args[1:], "\n"), &flavor.Spec)
	s.setFlavor(flavor)
}

func (s *script) check(args []string) {
	check := &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: args[0]}, Spec: kueue.AdmissionCheckSpec{ControllerName: args[1]}}
	for _, kind := range args[2:] {
		check.Status.Conditions = append(check.Status.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionTrue})
	}
	s.checks[check.Name] = check
	s.core.SetAdmissionCheck(check)
}

func (s *script) delete(args []string) {
	switch kind, name, _ := strings.Cut(args[0], "/"); kind {
	case "queue":
		delete(s.queues, name)
		s.core.DeleteClusterQueue(name)
	case "cohort":
		delete(s.cohorts, name)
		s.core.DeleteCohort(name)
	case "flavor":
		delete(s.flavors, name)
		s.core.DeleteFlavor(name)
	case "check":
		delete(s.checks, name)
		s.core.DeleteAdmissionCheck(name)
	case "node":
		s.deleteNode(name)
	case "pod":
		s.deletePod(name)
	case "localqueue":
		delete(s.localQueues, name)
		s.core.DeleteLocalQueue(keyOf(name))
	}
}

// spec reads the quotas among args, and decodes the rest into spec.
func (s *script) spec(args []string, groups *[]kueue.ResourceGroup, spec any) {
	var group *kueue.ResourceGroup
	var last *kueue.ResourceQuota
	for _, arg := range args {
		key, value, _ := strings.Cut(arg, "=")
		switch {
		case strings.Contains(arg, ": "):
			s.decode(arg, spec)
		case key == "and":
			group = nil
		case key == "lend":
			last.LendingLimit = new(resource.MustParse(value))
		case key == "borrow":
			last.BorrowingLimit = new(resource.MustParse(value))
		default:
			if group == nil {
				*groups = append(*groups, kueue.ResourceGroup{})
				group = &(*groups)[len(*groups)-1]
			}
			flavor, name, named := strings.Cut(key, ":")
			if !named {
				flavor, name = "default", key
			}
			if s.flavors[flavor] == nil {
				s.flavor([]string{flavor})
			}
			last = addQuota(group, quota.Pair{Flavor: kueue.ResourceFlavorReference(flavor), Resource: corev1.ResourceName(name)}, resource.MustParse(value))
		}
	}
}

func addQuota(g *kueue.ResourceGroup, p quota.Pair, nominal resource.Quantity) *kueue.ResourceQuota {
	if !slices.Contains(g.CoveredResources, p.Resource) {
		g.CoveredResources = append(g.CoveredResources, p.Resource)
	}
	if len(g.Flavors) == 0 || g.Flavors[len(g.Flavors)-1].Name != p.Flavor {
		g.Flavors = append(g.Flavors, kueue.FlavorQuotas{Name: p.Flavor})
	}
	f := &g.Flavors[len(g.Flavors)-1]
	f.Resources = append(f.Resources, kueue.ResourceQuota{Name: p.Resource, NominalQuota: nominal})
	return &f.Resources[len(f.Resources)-1]
}

func newQueue(name string) *kueue.ClusterQueue {
	return &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.ClusterQueueSpec{NamespaceSelector: &metav1.LabelSelector{}}}
}

func (s *script) queue(args []string) {
	cq := newQueue(args[0])
	if i := slices.Index(args, "terminating"); i >= 0 {
		cq.DeletionTimestamp, args = new(metav1.NewTime(s.now)), slices.Delete(args, i, i+1)
	}
	s.spec(args[1:], &cq.Spec.ResourceGroups, &cq.Spec)
	s.setQueue(cq)
	s.setLocalQueue(cq.Name, kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(cq.Name)})
}

func (s *script) cohort(args []string) {
	cohort := &kueue.Cohort{ObjectMeta: metav1.ObjectMeta{Name: args[0]}}
	s.spec(args[1:], &cohort.Spec.ResourceGroups, &cohort.Spec)
	s.setCohort(cohort)
}

func (s *script) localQueue(args []string) {
	spec := kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(args[1])}
	s.decode(strings.Join(args[2:], "\n"), &spec)
	s.setLocalQueue(args[0], spec)
}

func (s *script) site(args []string) {
	var described site
	var capacity admit.PodSet
	for _, arg := range args[1:] {
		if flavor, only := strings.CutPrefix(arg, "only="); only {
			described.flavor = kueue.ResourceFlavorReference(flavor)
		} else {
			s.describePods(&capacity, arg)
		}
	}
	described.capacity = capacity.PerPod
	s.setSite(args[0], described)
}

func (s *script) submitSome(args []string) {
	at, placed := strings.CutPrefix(args[len(args)-1], "at=")
	if placed {
		args = args[:len(args)-1]
	}
	for _, name := range expand(args[0]) {
		if placed {
			s.fleet.runsAt[name] = at
		}
		w := admit.Workload{LocalQueue: args[1], PodSets: []admit.PodSet{{Name: "main", Count: 1}}}
		s.describe(&w, args[2:])
		s.submit(name, w)
		s.react()
	}
}

func (s *script) change(args []string) {
	for _, name := range expand(args[0]) {
		s.edit(name, func(w *admit.Workload) { s.describe(w, args[1:]) })
	}
}

func (s *script) describe(w *admit.Workload, args []string) {
	for _, arg := range args {
		key, value, _ := strings.Cut(arg, "=")
		on, r := value != "false", w.Reservation
		switch key {
		case "and":
			w.PodSets = append(w.PodSets, admit.PodSet{Name: value, Count: 1})
		case "priority":
			w.Priority = s.number(value)
		case "gated":
			w.Gated = on
		case "class":
			w.Class = value
		case "obstacle":
			if w.Obstacle = nil; on {
				w.Obstacle = &admit.Pending{Reason: value}
			}
		case "admitted":
			r.Admitted = on
		case "ready":
			r.PodsReady = on
		case "evicted":
			r.Evicted = on
		case "unstoppable":
			r.Unstoppable = on
		case "required", "preferred", "group":
			s.describeTopology(&w.PodSets[len(w.PodSets)-1], key, value)
		case "needs":
			r.Placed = slices.Clone(r.Placed)
			r.Placed[0].Count = s.number(value)
		case "unhealthy":
			r.Unhealthy = []string{value}
		case "charged":
			r.Usage = quota.Usage{{Pair: defaultCPU, Amount: 1000 * quota.Amount(s.number(value))}}
		default:
			s.describePods(&w.PodSets[len(w.PodSets)-1], arg)
		}
	}
}

func (s *script) describePods(ps *admit.PodSet, arg string) {
	key, value, _ := strings.Cut(arg, "=")
	list := ps.PerPod.ResourceList()
	switch {
	case strings.Contains(arg, ": "):
		ps.Spec = &corev1.PodSpec{}
		s.decode(arg, ps.Spec)
	case key == "count":
		ps.Count = s.number(value)
	case key == "min":
		ps.MinCount = s.number(value)
	case key == "require":
		ps.Flavors = map[corev1.ResourceName]kueue.ResourceFlavorReference{}
		for pair := range strings.SplitSeq(value, ",") {
			flavor, name, _ := strings.Cut(pair, ":")
			ps.Flavors[corev1.ResourceName(name)] = kueue.ResourceFlavorReference(flavor)
		}
	case key == "pod":
		ps.Spec = &corev1.PodSpec{}
		s.decode(s.ts.ReadFile(value), ps.Spec)
		var err error
		list, err = workload.PodRequests(ps.Spec, workload.Surroundings{})
		s.ts.Check(err)
	default:
		list[corev1.ResourceName(key)] = resource.MustParse(value)
	}
	var err error
	ps.PerPod, err = quota.RequestsOf(list)
	s.ts.Check(err)
}
