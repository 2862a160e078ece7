package join

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// joined returns the clusters as a first join of "east" leaves them, and a request to repeat it.
func joined(t *testing.T) (survey, Request) {
	t.Helper()
	manifests, err := accountManifests("queues")
	if err != nil {
		t.Fatal(err)
	}
	v := survey{hubID: "hub", workerID: "worker", secrets: map[string]*corev1.Secret{}, issued: map[types.UID]bool{"account": true}}
	for _, wanted := range manifests {
		v.account = append(v.account, part{wanted: wanted})
	}
	r := Request{Name: "east", Admin: Route{Address: "https://public"}, Route: Route{Address: "https://private"}}
	p, err := decide(v, r, noon)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range p.account {
		v.account[i].found = c.after
	}
	v.account[0].found.SetUID("account")
	v.secrets["east"], v.clusters = p.secret.after.(*corev1.Secret), []kueue.MultiKueueCluster{*p.cluster.after.(*kueue.MultiKueueCluster)}
	v.clusters[0].Status.Conditions = []metav1.Condition{{Type: "Active", Status: "True"}}
	claims := `{"sub":"system:serviceaccount:queues:regatta-hub","iat":1,"exp":9999999,"kubernetes.io":{"serviceaccount":{"uid":"account"}}}`
	if err := credential.Store(v.secrets["east"], p.route, "a."+base64.RawURLEncoding.EncodeToString([]byte(claims))+".c", p.lifetime, noon); err != nil {
		t.Fatal(err)
	}
	r.Route = Route{}
	return v, r
}

func TestDecide(t *testing.T) {
	const role, binding = 1, 2
	byHand := func(v *survey) { v.clusters[0].Annotations, v.secrets["east"].Annotations = nil, nil }
	byChart := func(v *survey, i int) client.Object {
		v.account[i].found.SetAnnotations(nil)
		return v.account[i].found
	}
	unbind := func(v *survey) { _, subjects := bindingOf(byChart(v, binding)); *subjects = nil }
	rebuiltAfterDrain := func(v *survey) {
		v.workerID = "rebuilt"
		annotate(&v.clusters[0], regatta.DrainAnnotation, "now")
		v.clusters[0].Status.Conditions = append(v.clusters[0].Status.Conditions, metav1.Condition{Type: regatta.ClusterCordoned, Status: "True", Reason: "Drained"})
	}
	for name, c := range map[string]struct {
		change func(*survey, *Request)
		// want is a part of the error, or all that changes.
		want string
	}{
		"a repeat":           {func(*survey, *Request) {}, "[]"},
		"a token that's due": {func(v *survey, _ *Request) { delete(v.secrets["east"].Annotations, regatta.RenewAtAnnotation) }, "[720h0m0s at https://private]"},
		"not Active":         {func(v *survey, _ *Request) { v.clusters[0].Status.Conditions[0].Status = "False" }, "[720h0m0s at https://private]"},
		"a new address":      {func(_ *survey, r *Request) { r.Route.Address = "https://new" }, "[720h0m0s at https://new]"},
		"a new lifetime":     {func(_ *survey, r *Request) { r.Lifetime = time.Hour }, "[1h0m0s at https://private]"},
		"a lost account":     {func(v *survey, _ *Request) { v.account[0].found = nil }, "[serviceaccount/regatta-hub created 720h0m0s at https://private]"},
		"a bad address":      {func(_ *survey, r *Request) { r.Route.Address = "http://new" }, "does not start with https://"},

		"our role is mended":     {func(v *survey, _ *Request) { *rulesOf(v.account[role].found) = nil }, "[clusterrole/regatta-hub-access configured]"},
		"another's role is not":  {func(v *survey, _ *Request) { *rulesOf(byChart(v, role)) = nil }, "[]"},
		"unless that is asked":   {func(v *survey, r *Request) { *rulesOf(byChart(v, role)), r.Overwrite = nil, true }, "[clusterrole/regatta-hub-access configured]"},
		"another's binding":      {func(v *survey, _ *Request) { unbind(v) }, "does not name the hub's account"},
		"the hub itself":         {func(v *survey, _ *Request) { v.workerID = v.hubID }, "leads to the hub itself"},
		"a second name":          {func(_ *survey, r *Request) { r.Name, r.Overwrite = "west", true }, `already the worker "east"`},
		"a second name, by hand": {func(v *survey, r *Request) { byHand(v); r.Name = "west" }, `already the worker "east"`},
		"set up by hand":         {func(v *survey, _ *Request) { byHand(v) }, "set up by other means"},
		"taken over": {func(v *survey, r *Request) { byHand(v); r.Overwrite = true },
			"[secret/east configured multikueuecluster/east configured 720h0m0s at https://private]"},
		"another cluster": {func(v *survey, _ *Request) { rebuiltAfterDrain(v) }, "pass --overwrite to replace it"},
		"not drained":     {func(v *survey, r *Request) { v.workerID, r.Overwrite = "rebuilt", true }, "first run: kubectl regatta leave east"},
		"uncordoned since": {func(v *survey, r *Request) {
			rebuiltAfterDrain(v)
			delete(v.clusters[0].Annotations, regatta.DrainAnnotation)
			r.Overwrite = true
		}, "is not drained"},
		"a Secret of another name": {func(v *survey, r *Request) { underAnotherName(v); r.Overwrite = true },
			"[secret/east created multikueuecluster/east configured 720h0m0s at https://private]"},
		"known only by its run": {func(v *survey, r *Request) { underAnotherName(v); v.issued, v.holdsRun, r.Overwrite = nil, true, true },
			"[secret/east created multikueuecluster/east configured 720h0m0s at https://private]"},
		"replaced": {func(v *survey, r *Request) { rebuiltAfterDrain(v); r.Overwrite = true },
			"[secret/east configured multikueuecluster/east configured 720h0m0s at https://public]"},
		"never under running jobs": {func(v *survey, r *Request) { v.workerID, v.runs, r.Overwrite = "rebuilt", []run{{}}, true }, "the hub has 1 job"},
		"nor once unregistered":    {func(v *survey, _ *Request) { v.clusters, v.runs = nil, []run{{}} }, "the hub has 1 job"},
		"back to its jobs": {func(v *survey, _ *Request) { v.clusters, v.runs, v.holdsRun = nil, []run{{}}, true },
			"[multikueuecluster/east created]"},
		"an unrelated Secret": {func(v *survey, _ *Request) { v.secrets["east"] = &corev1.Secret{} }, "holds no kubeconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			v, r := joined(t)
			c.change(&v, &r)
			p, err := decide(v, r, noon)
			if err != nil {
				if strings.HasPrefix(c.want, "[") || !strings.Contains(err.Error(), c.want) {
					t.Errorf("It is refused: %v\nWant: %s", err, c.want)
				}
				return
			}
			got := changed(append(p.account, p.secret, p.cluster))
			if p.lifetime > 0 {
				got = append(got, fmt.Sprintf("%s at %s", p.lifetime, p.route.Server))
			}
			if fmt.Sprint(got) != c.want {
				t.Errorf("Got %v, want %s", got, c.want)
			}
		})
	}
}

// underAnotherName makes "east" a worker that was registered by hand, with the Secret "access".
func underAnotherName(v *survey) {
	secret := v.secrets["east"]
	secret.Name, secret.Annotations, v.clusters[0].Annotations = "access", nil, nil
	v.secrets, v.clusters[0].Spec.ClusterSource.KubeConfig.Location = map[string]*corev1.Secret{"access": secret}, "access"
}

func TestATakeoverIsUndone(t *testing.T) {
	v, r := joined(t)
	underAnotherName(&v)
	r.Overwrite = true
	p, err := decide(v, r, noon)
	if err != nil || !p.rerouted {
		t.Fatalf("Rerouted is %t, with the error %v", p.rerouted, err)
	}
	changes := p.undo(p.cluster.after.(*kueue.MultiKueueCluster), p.secret.after.(*corev1.Secret))
	if got, want := fmt.Sprint(changed(changes)), "[multikueuecluster/east configured secret/east deleted]"; got != want {
		t.Fatalf("Got %s, want %s", got, want)
	}
	if (change{before: &v.clusters[0], after: changes[0].after}).verb() != "unchanged" {
		t.Errorf("The cluster is left as %+v", changes[0].after)
	}
}

func changed(changes []change) (lines []string) {
	for _, c := range changes {
		if c.verb() != "unchanged" {
			lines = append(lines, c.subject()+" "+c.verb())
		}
	}
	return lines
}

func TestAnAccountGoesWithTheLastHubThatUsesIt(t *testing.T) {
	v, _ := joined(t)
	parts, first, second := v.account[:1], mark{"hub", "east"}, mark{"other", "east"}
	step := func(c change, want string) {
		t.Helper()
		if parts[0].found = c.after; c.verb() != want {
			t.Fatalf("Got %s, want it %s", c, want)
		}
	}
	shared, err := parts[0].install(second, false)
	if err != nil {
		t.Fatal(err)
	}
	step(shared, "configured")
	step(uninstall(parts, mark{"hub", "west"})[0], "unchanged")
	step(uninstall(parts, first)[0], "configured")
	step(uninstall(parts, second)[0], "deleted")
}

func TestConfigs(t *testing.T) {
	config := func(name string, clusters ...string) kueue.MultiKueueConfig {
		return kueue.MultiKueueConfig{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.MultiKueueConfigSpec{Clusters: clusters}}
	}
	a, b := config("a", "west"), config("b", "west", "east")
	for _, c := range []struct {
		configs []kueue.MultiKueueConfig
		wanted  []string
		want    string
	}{
		{nil, nil, "[] <nil>"},
		{[]kueue.MultiKueueConfig{a}, nil, "[multikueueconfig/a configured] <nil>"},
		{[]kueue.MultiKueueConfig{a, b}, nil, "[] <nil>"},
		{[]kueue.MultiKueueConfig{a, b}, []string{"new", "a", "new"}, "[multikueueconfig/a configured multikueueconfig/new created] <nil>"},
		{[]kueue.MultiKueueConfig{a, config("c", "west")}, nil, "[] the hub has several"},
		{[]kueue.MultiKueueConfig{config("full", slices.Repeat([]string{"w"}, configLimit)...)}, nil, `[] MultiKueueConfig "full" has the 20`},
	} {
		changes, err := enlist(c.configs, c.wanted, mark{"hub", "east"})
		if got := fmt.Sprint(changed(changes), err); !strings.HasPrefix(got, c.want) {
			t.Errorf("Got %s, want %s", got, c.want)
		}
	}

	ours := config("ours", "east")
	mark{"hub", "east"}.put(&ours)
	got := fmt.Sprint(changed(delist([]kueue.MultiKueueConfig{a, b, config("lone", "east"), ours}, "east")))
	if want := "[multikueueconfig/b configured multikueueconfig/ours deleted]"; got != want {
		t.Errorf("Leaving gives %s, want %s", got, want)
	}
}

func TestAWorkerGoesOnlyOnceTheHubKnowsItToBeEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		active          metav1.ConditionStatus
		drain           string
		runs            int
		wasActive, gone bool
		want            string
	}{
		"drained":                  {active: "True", drain: "Drained"},
		"a run since":              {active: "True", drain: "Drained", runs: 1, want: "still has 1 job"},
		"unconfirmed":              {active: "True", drain: "Cordoned", want: "has not confirmed"},
		"a copy may yet win":       {active: "True", drain: "Draining", want: "last copies"},
		"runs out of reach":        {active: "False", drain: "Draining", runs: 2, gone: true, want: "may still have 2 jobs"},
		"a run may be written off": {active: "False", drain: "Draining", wasActive: true, want: "cannot see that it is empty"},
		"declared gone":            {active: "False", drain: "Draining", wasActive: true, gone: true},
		"drained, then shut down":  {active: "False", drain: "Drained", wasActive: true},
		"never reached":            {active: "False", drain: "DrainScheduled"},
	} {
		cluster := &kueue.MultiKueueCluster{Status: kueue.MultiKueueClusterStatus{Conditions: []metav1.Condition{
			{Type: kueue.MultiKueueClusterActive, Status: c.active},
			{Type: regatta.ClusterCordoned, Status: "True", Reason: c.drain},
			{Type: regatta.ClusterLost, Message: fmt.Sprintf("Words.\n{\"wasActive\":%t}", c.wasActive)},
		}}}
		annotate(cluster, regatta.GoneAnnotation, fmt.Sprint(c.gone))
		if got := obstacle(cluster, make([]run, c.runs)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: the obstacle is %q, want %q", name, got, c.want)
		}
	}
}
