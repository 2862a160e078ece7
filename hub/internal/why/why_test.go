package why

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/views"
)

func TestExplain(t *testing.T) {
	placed := func(contact race.Contact, run string) Facts {
		f := Facts{Job: views.Job{State: views.Running}, Worker: "east", Contact: contact}
		if err := yaml.UnmarshalStrict([]byte(run), &f.Run); err != nil {
			t.Fatal(err)
		}
		return f
	}
	racing := func(verdicts ...race.Verdict) Facts {
		return Facts{Job: views.Job{State: views.Placing}, Race: race.Account{Racing: true, Verdicts: verdicts}}
	}
	const (
		running = `{metadata: {name: p, uid: p, creationTimestamp: "2030-01-01T00:00:05Z"}, status: {phase: Running}}`
		pending = `{metadata: {name: p, uid: p}, status: {phase: Pending}}`
		ofPod   = `involvedObject: {kind: Pod, uid: p}, type: Warning, message: said`
		ofJob   = `involvedObject: {kind: Job}, type: Warning, message: said, reason: FailedCreate`
		early   = `, lastTimestamp: "2030-01-01T00:00:01Z"}`
		late    = `, lastTimestamp: "2030-01-01T00:00:09Z"}`
	)
	unselected := race.Verdict{Worker: "west", Fix: "Change the selector.", ByChoice: true}
	for name, test := range map[string]struct {
		facts              Facts
		reason, cause, fix string
	}{
		"a refusal that was overcome": {placed(race.Connected, "{pods: ["+running+"], events: [{"+ofJob+early+"]}"), "Running", "1 of 1", ""},
		"a refusal that lasts":        {placed(race.Connected, "{pods: ["+running+"], events: [{"+ofJob+late+"]}"), "PodsRefused", "said", "Change the job"},
		"a kubelet's past hiccup":     {placed(race.Connected, "{pods: ["+running+"], events: [{reason: FailedCreatePodSandBox, "+ofPod+late+"]}"), "Running", "1 of 1", ""},
		"a missing Secret":            {placed(race.Connected, "{pods: ["+pending+"], events: [{reason: FailedMount, "+ofPod+early+"]}"), "ContainerNotCreated", "said", "copies no Secrets"},
		"a result on its way":         {placed(race.Connected, "{pods: [{status: {phase: Succeeded}}]}"), "Running", "have succeeded", ""},
		"a Secret that has come": {
			placed(race.Connected, "{pods: ["+pending+"], events: [{reason: Pulling, "+ofPod+late+", {reason: FailedMount, "+ofPod+early+"]}"), "Starting", "none of its Pods", "",
		},
		"a hub that has just started": {placed(race.Connecting, ""), "Placed", "still connecting", ""},
		"a worker that is silent":     {placed(race.Silent, ""), "WorkerUnreachable", "may still be running", "declare-gone east"},
		"a worker that was removed":   {placed(race.Unregistered, ""), "WorkerUnreachable", "may still be running", "Join the worker again"},
		"a chosen worker is full":     {racing(unselected, race.Verdict{Worker: "east"}), "WaitingForWorker", "waits for a worker", ""},
		"no worker is chosen":         {racing(unselected), "NoWorkerCanTakeIt", "no worker", "Change the selector."},
		"no rack is free": {
			Facts{Job: views.Job{State: views.Queued}, Standing: admit.Standing{Pending: admit.Pending{Reason: kueue.WorkloadTopologyPlacementFailed, Message: "No room. A rack fits 2."}}},
			kueue.WorkloadTopologyPlacementFailed, "A rack fits 2.", "fewer Pods",
		},
	} {
		test.facts.Workload = &kueue.Workload{}
		got := Explain(test.facts)
		if got.Reason != test.reason || !strings.Contains(got.Cause, test.cause) || !strings.Contains(got.Fix, test.fix) || test.fix == "" && got.Fix != "" {
			t.Errorf("%s: got %s, %q and the fix %q; want %s, %q and %q", name, got.Reason, got.Cause, got.Fix, test.reason, test.cause, test.fix)
		}
	}
}
