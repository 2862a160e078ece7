package jobkinds

import (
	"testing"

	"github.com/regatta-fleet/regatta/internal/configuration"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
)

func TestNoRuleIsMadeForAResourceThatIsNotKnown(t *testing.T) {
	cfg, _, err := configuration.Overlay(configuration.Default(),
		[]byte("{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, multiKueue: {externalFrameworks: [{name: Render.v1.example.com}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	var entries []jobs.Entry
	for _, kind := range frameworks.Enabled(cfg) {
		if kind.Traits().External {
			entries = append(entries, jobs.Entry{Kind: kind, Resource: kind.Traits().Resource, State: jobs.Absent})
		}
	}
	kinds := jobs.NewRegistry(nil)
	kinds.Replace(entries)
	for webhook, rules := range (&webhookRules{kinds: kinds}).wanted() {
		if len(entries) != 1 || len(rules) > 0 {
			t.Errorf("For %d kinds, %s gets the rules %v", len(entries), webhook, rules)
		}
	}
}
