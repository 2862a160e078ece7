package jobkinds

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// The webhooks that the chart declares without rules, so that no upgrade resets them.
const (
	mutateQueued, mutateOthers     = "queued-kind.mutate.regatta-fleet.io", "other-kind.mutate.regatta-fleet.io"
	validateQueued, validateOthers = "queued-kind.validate.regatta-fleet.io", "other-kind.validate.regatta-fleet.io"
	// These exist only on a hub that serves Armada's Queues.
	armadaQueued, armadaOthers = "queued-kind.armada.regatta-fleet.io", "other-kind.armada.regatta-fleet.io"

	submitter = "submitter-kind.mutate.regatta-fleet.io"
	// This exists only on a hub that keeps a history.
	witness = "kind.witness.regatta-fleet.io"
)

// webhookRules has the API server call the job webhooks for each kind that is defined.
type webhookRules struct {
	kinds       *jobs.Registry
	writer      client.Writer
	deployments bool
}

// wanted returns the rules of each of those webhooks.
func (w *webhookRules) wanted() map[string][]admissionv1.RuleWithOperations {
	rules := map[string][]admissionv1.RuleWithOperations{
		mutateQueued: nil, mutateOthers: nil, validateQueued: nil, validateOthers: nil, armadaQueued: nil, armadaOthers: nil,
		submitter: nil, witness: nil,
	}
	add := func(webhook string, resource schema.GroupVersionResource, operations ...admissionv1.OperationType) {
		rules[webhook] = append(rules[webhook], admissionv1.RuleWithOperations{Operations: operations, Rule: admissionv1.Rule{
			APIGroups: []string{resource.Group}, APIVersions: []string{resource.Version}, Resources: []string{resource.Resource},
			Scope: new(admissionv1.NamespacedScope),
		}})
	}
	for _, entry := range w.kinds.Entries() {
		if entry.Resource == "" {
			// That of an external framework is known only once the API server has listed it.
			continue
		}
		resource := entry.GroupResource().WithVersion(entry.Kind.GVK().Version)
		// The chart has Armada's rules for Jobs and Pods.
		if entry.Kind != jobs.Batch && entry.Kind != jobs.Pod {
			add(armadaQueued, resource, admissionv1.Create, admissionv1.Update, admissionv1.Delete)
			add(armadaOthers, resource, admissionv1.Create, admissionv1.Update, admissionv1.Delete)
		}
		// A Job has webhooks that are in force before Regatta first runs.
		if entry.Kind == jobs.Batch || entry.Kind.Traits().External {
			continue
		}
		add(mutateQueued, resource, admissionv1.Create)
		add(mutateOthers, resource, admissionv1.Create)
		add(submitter, resource, admissionv1.Create, admissionv1.Update)
		add(witness, resource, admissionv1.Update, admissionv1.Delete)
		add(validateQueued, resource, admissionv1.Create, admissionv1.Update)
		add(validateOthers, resource, admissionv1.Create, admissionv1.Update)
	}
	if w.deployments {
		add(mutateQueued, appsv1.SchemeGroupVersion.WithResource("deployments"), admissionv1.Create, admissionv1.Update)
	}
	return rules
}

// install stores the rules wherever reader shows others.
func (w *webhookRules) install(ctx context.Context, reader client.Reader) error {
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		var (
			mutating   admissionv1.MutatingWebhookConfigurationList
			validating admissionv1.ValidatingWebhookConfigurationList
		)
		for _, list := range []client.ObjectList{&mutating, &validating} {
			if err := reader.List(ctx, list); err != nil {
				return err
			}
		}
		wanted := w.wanted()
		set := func(name string, rules *[]admissionv1.RuleWithOperations) {
			if ours, isOurs := wanted[name]; isOurs {
				*rules = ours
			}
		}
		for _, before := range mutating.Items {
			after := before.DeepCopy()
			for i := range after.Webhooks {
				set(after.Webhooks[i].Name, &after.Webhooks[i].Rules)
			}
			if err := writes.Object(ctx, w.writer, &before, after); err != nil {
				return err
			}
		}
		for _, before := range validating.Items {
			after := before.DeepCopy()
			for i := range after.Webhooks {
				set(after.Webhooks[i].Name, &after.Webhooks[i].Rules)
			}
			if err := writes.Object(ctx, w.writer, &before, after); err != nil {
				return err
			}
		}
		return nil
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("telling the API server which kinds the job webhooks are for: %w", err)
	}
	return nil
}
