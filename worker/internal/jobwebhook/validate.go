package jobwebhook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/review"
	"github.com/regatta-fleet/regatta/internal/workload"
)

var (
	labelsPath      = field.NewPath("metadata", "labels")
	annotationsPath = field.NewPath("metadata", "annotations")
)

func (w *webhooks) validate(ctx context.Context, job, old jobs.Job) (admission.Response, error) {
	object := job.Object()
	managed, err := w.scope.Manages(ctx, object)
	if err == nil && !managed && old != nil {
		managed, err = w.scope.Manages(ctx, old.Object())
	}
	if !managed {
		if queue, set := object.GetLabels()[kueue.QueueLabel]; set && queue == "" && old == nil {
			return admission.Allowed("").WithWarnings(fmt.Sprintf("Label %s is empty, so this job runs without being queued.", kueue.QueueLabel)), err
		}
		return admission.Allowed(""), err
	}

	errs := problems(job, old)
	if old != nil && jobs.QueueName(old.Object()) != "" && jobs.QueueName(object) == "" {
		byDefault, err := reads.Find[kueue.LocalQueue](ctx, w.scope, defaultQueue(object))
		if err != nil {
			return admission.Response{}, err
		}
		if byDefault != nil {
			errs = append(errs, field.Required(labelsPath.Key(kueue.QueueLabel),
				"every job is queued in a namespace that has a LocalQueue called default; name another queue instead"))
		}
	}
	kind := job.Kind().GVK().GroupKind()
	if len(errs) > 0 {
		return review.Refuse(kind, object.GetName(), errs), nil
	}
	warnings := newWarnings(job, old)
	if entry, _ := w.kinds.Entry(kind); entry.State == jobs.Blocked && old == nil {
		warnings = append(warnings, "This job is held until Regatta can serve its kind. "+entry.Why)
	}
	return admission.Allowed("").WithWarnings(warnings...), nil
}

// problems returns what is wrong with a job that is created (old is nil) or updated.
func problems(job, old jobs.Job) field.ErrorList {
	errs := malformed(job.Object())
	if old != nil {
		errs = append(jobs.NewFaults(errs, malformed(old.Object())), forbiddenChanges(job, old)...)
	}
	return append(errs, job.Validate(old)...)
}

func malformed(job metav1.Object) (errs field.ErrorList) {
	checkName := func(path *field.Path, name, kind string) {
		if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
			errs = append(errs, field.Invalid(path, name,
				fmt.Sprintf("must be the name of a %s: lower-case letters, digits, '-' and '.', with a letter or digit at each end", kind)))
		}
	}
	checkName(labelsPath.Key(kueue.QueueLabel), jobs.QueueName(job), "LocalQueue")
	checkName(labelsPath.Key(kueue.WorkloadPriorityClassLabel), job.GetLabels()[kueue.WorkloadPriorityClassLabel], "WorkloadPriorityClass")
	checkName(prebuiltPath(job), jobs.PrebuiltName(job), "Workload")
	if text, set := job.GetLabels()[kueue.MaxExecTimeSecondsLabel]; set && jobs.MaxExecutionSeconds(job) == nil {
		errs = append(errs, field.Invalid(labelsPath.Key(kueue.MaxExecTimeSecondsLabel), text,
			"must be a whole number of seconds from 1 to 2147483647; remove the label for no limit"))
	}
	return slices.Concat(errs, misdirected(job), overlongParameters(job))
}

// overlongParameters checks the annotations that go into a ProvisioningRequest.
func overlongParameters(job metav1.Object) (errs field.ErrorList) {
	for _, key := range slices.Sorted(maps.Keys(job.GetAnnotations())) {
		value := job.GetAnnotations()[key]
		if strings.HasPrefix(key, kueue.ProvisioningRequestAnnotationPrefix) && utf8.RuneCountInString(value) > autoscaling.MaxParameterLength {
			errs = append(errs, field.Invalid(annotationsPath.Key(key), field.OmitValueType{},
				fmt.Sprintf("must have at most %d characters, as a parameter of a ProvisioningRequest", autoscaling.MaxParameterLength)))
		}
	}
	return errs
}

// misdirected checks the annotations that steer a job through a fleet.
func misdirected(job metav1.Object) (errs field.ErrorList) {
	text := job.GetAnnotations()[regatta.ClusterSelectorAnnotation]
	if _, err := labels.Parse(text); err != nil {
		errs = append(errs, field.Invalid(annotationsPath.Key(regatta.ClusterSelectorAnnotation), text,
			fmt.Sprintf(`must be a label selector such as "region=eu" or "region in (eu,uk),!spot": %v`, err)))
	}
	ties := []regatta.LastWorkerPolicy{regatta.LastWorkerPrefer, regatta.LastWorkerRequire}
	if text, set := job.GetAnnotations()[regatta.LastWorkerAnnotation]; set && !slices.Contains(ties, regatta.LastWorkerPolicy(text)) {
		errs = append(errs, field.NotSupported(annotationsPath.Key(regatta.LastWorkerAnnotation), text, ties))
	}
	policies := []config.WorkerLostPolicy{config.WorkerLostRequeue, config.WorkerLostWait}
	if text, set := job.GetAnnotations()[regatta.OnWorkerLostAnnotation]; set && !slices.Contains(policies, config.WorkerLostPolicy(text)) {
		errs = append(errs, field.NotSupported(annotationsPath.Key(regatta.OnWorkerLostAnnotation), text, policies))
	}
	return errs
}

func forbiddenChanges(job, old jobs.Job) (errs field.ErrorList) {
	if old.Outcome().Final {
		return nil
	}
	const stopFirst = "; to stop it, set spec.active to false on its Workload"
	forbid := func(when bool, path *field.Path, why string) {
		if when {
			errs = append(errs, field.Forbidden(path, why))
		}
	}
	now, before := job.Object(), old.Object()
	// A hub's Pods stay gated while their copies run.
	running := !job.Suspended() || job.Kind().Traits().StopsByDeletion && job.Active()

	forbid(running && jobs.QueueName(before) == "" && jobs.QueueName(now) != "",
		labelsPath.Key(kueue.QueueLabel), "cannot be added unless the job is suspended; suspend it first")
	forbid(running && jobs.QueueName(before) != "" && jobs.QueueName(now) != jobs.QueueName(before),
		labelsPath.Key(kueue.QueueLabel), "cannot change unless the job is suspended"+stopFirst)
	forbid(running && jobs.PrebuiltName(now) != jobs.PrebuiltName(before),
		prebuiltPath(now), "cannot change unless the job is suspended"+stopFirst)

	const class = kueue.WorkloadPriorityClassLabel
	has, had := now.GetLabels()[class] != "", before.GetLabels()[class] != ""
	forbid(had && !has, labelsPath.Key(class), "cannot be removed; name another WorkloadPriorityClass instead")
	forbid(has && !had && running, labelsPath.Key(class), "cannot be added unless the job is suspended"+stopFirst)

	const limit = kueue.MaxExecTimeSecondsLabel
	forbid((running || !old.Suspended()) && now.GetLabels()[limit] != before.GetLabels()[limit],
		labelsPath.Key(limit), "can change only while the job stays suspended"+stopFirst)

	for _, gate := range workload.AdmissionGates(now) {
		forbid(!slices.Contains(workload.AdmissionGates(before), gate), annotationsPath.Key(kueue.AdmissionGatedByAnnotation),
			fmt.Sprintf("gate %q cannot be added to a job that exists; create the job with all its gates", gate))
	}
	return errs
}

func prebuiltPath(job metav1.Object) *field.Path {
	if job.GetAnnotations()[kueue.PrebuiltWorkloadAnnotation] != "" {
		return annotationsPath.Key(kueue.PrebuiltWorkloadAnnotation)
	}
	return labelsPath.Key(kueue.PrebuiltWorkloadLabel)
}
