package migration

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/configuration"
)

// State is all that a plan depends on.
type State struct {
	namespace      string
	kueue, regatta install

	crds []apiextensionsv1.CustomResourceDefinition
	// inherited is what came with Kueue and must outlive it. It is empty once Kueue is gone.
	inherited []*metav1.PartialObjectMetadata
	// release is the Helm release that installed Kueue, or nil.
	release *release
	// leaseHeld says that a handback holds Kueue's Lease.
	leaseHeld bool

	// workloads are those that have not finished.
	workloads []kueue.Workload
	queues    []kueue.LocalQueue
	classes   []kueue.WorkloadPriorityClass
	clusters  []kueue.MultiKueueCluster

	// workers are read only for a handback.
	workers []worker
}

// install is what the cluster holds of Kueue or of Regatta.
type install struct {
	name string

	// hooks are the objects that make the API server call it: its webhook
	// configurations and APIServices.
	hooks []*unstructured.Unstructured

	// deployment is nil if no Deployment in the namespace runs it.
	deployment *appsv1.Deployment
	// running says that the Deployment has Pods, or is to have some.
	running bool

	// config is what its configuration file means to Regatta, or nil. If there is
	// a file, unreadable then says why.
	config     *config.Configuration
	unreadable error
	// ignored describes the settings in that file that Regatta does not act on.
	ignored []string

	// parked is nil unless it was put out of service.
	parked *parking
}

// parking is what it takes to put an install back into service.
type parking struct {
	Replicas int32                        `json:"replicas"`
	Hooks    []*unstructured.Unstructured `json:"hooks"`
}

// worker is what one of a hub's workers holds of the hub's jobs.
type worker struct {
	name string
	// unreachable is why it could not be read.
	unreachable error
	copies      []kueue.Workload
	jobs        []batchv1.Job
}

// endpoint is where an install serves its webhooks.
type endpoint struct {
	admissionv1.WebhookClientConfig
	// certificate names the Certificate whose authority cert-manager injects, if any.
	certificate string
}

const (
	injectCAAnnotation = "cert-manager.io/inject-ca-from"
	// viewsLabel marks Regatta's APIServices, some of which have the names of Kueue's.
	viewsLabel = regatta.Group + "/views"
)

// settings returns its configuration, or else the defaults.
func (i *install) settings() *config.Configuration {
	return cmp.Or(i.config, configuration.Default())
}

// present reports whether the cluster holds anything of it, in service or not.
func (i *install) present() bool { return i.deployment != nil || len(i.hooks) > 0 || i.parked != nil }

// ready reports whether a replica serves the webhooks.
func (i *install) ready() bool { return i.deployment != nil && isReady(i.deployment) }

func isReady(d *appsv1.Deployment) bool {
	return *d.Spec.Replicas > 0 && d.Status.ObservedGeneration >= d.Generation && d.Status.ReadyReplicas > 0
}

// missingHooks returns the hooks that are parked and not in the cluster.
func (i *install) missingHooks() []*unstructured.Unstructured {
	if i.parked == nil {
		return nil
	}
	return without(i.parked.Hooks, i.hooks)
}

func without(hooks, others []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook *unstructured.Unstructured) bool {
		return slices.ContainsFunc(others, func(other *unstructured.Unstructured) bool { return describe(other) == describe(hook) })
	})
}

// endpoint returns nil if the install has no webhooks, not even parked ones.
func (i *install) endpoint() *endpoint {
	for _, hook := range slices.Concat(i.hooks, i.missingHooks()) {
		for _, webhook := range webhooksOf(hook) {
			return &endpoint{WebhookClientConfig: webhook.ClientConfig, certificate: hook.GetAnnotations()[injectCAAnnotation]}
		}
	}
	return nil
}

// webhooksOf reads a configuration of either kind, whose fields in common are all that we need.
func webhooksOf(hook *unstructured.Unstructured) []admissionv1.ValidatingWebhook {
	var typed admissionv1.ValidatingWebhookConfiguration
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(hook.Object, &typed); err != nil {
		return nil
	}
	return typed.Webhooks
}

// isKueues goes by content, since names depend on how Kueue was installed.
func isKueues(hook *unstructured.Unstructured) bool {
	if isAPI(hook) {
		return strings.HasSuffix(hook.GetName(), ".visibility."+kueue.Group) && !isRegattas(hook)
	}
	return slices.ContainsFunc(webhooksOf(hook), func(webhook admissionv1.ValidatingWebhook) bool {
		return (webhook.Name == "mclusterqueue.kb.io" || webhook.Name == "vclusterqueue.kb.io") &&
			slices.ContainsFunc(webhook.Rules, func(rule admissionv1.RuleWithOperations) bool { return slices.Contains(rule.APIGroups, kueue.Group) })
	})
}

func isAPI(hook *unstructured.Unstructured) bool { return hook.GetKind() == apiServiceKind.Kind }

func isRegattas(hook *unstructured.Unstructured) bool {
	if isAPI(hook) {
		return hook.GetLabels()[viewsLabel] == "true"
	}
	return slices.ContainsFunc(webhooksOf(hook), func(webhook admissionv1.ValidatingWebhook) bool {
		return strings.HasSuffix(webhook.Name, "."+regatta.Group)
	})
}

// roleOf returns "hub" or "worker" for a Deployment of Regatta, and otherwise "".
func roleOf(deployment *appsv1.Deployment) string {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		if len(container.Args) > 0 && (container.Args[0] == "hub" || container.Args[0] == "worker") {
			return container.Args[0]
		}
	}
	return ""
}

func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}
