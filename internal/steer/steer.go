// Package steer does what people ask of a queued job: [Cancel], [Reprioritize] and [Preempt].
//
// Each is a write that the person could make with kubectl, through a client with
// their own identity, so RBAC and the webhooks decide whether they may.
//
// Callers can rely on three things:
//   - Only the job that was shown is changed, never a later one of the same name.
//   - A Workload's owner is changed only if it points back at that Workload.
//   - Every error is one of the Kubernetes API. A job in the wrong state is a Conflict.
package steer

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/views"
)

// Preempt asks for a job that holds quota to be evicted and queued again.
func Preempt(ctx context.Context, c client.Client, job views.Job) error {
	if job.State != views.Running && job.State != views.Placing {
		return conflict("%s is %s; only a job that is Running or Placing can be preempted", describe(job), job.State)
	}
	parts, err := partsOf(ctx, c, job)
	if err != nil {
		return err
	}
	// One Pod speaks for its group. A second request could arrive after the restart, and evict it again.
	return patch(ctx, c, parts[0], edit{Metadata: metadata{Annotations: map[string]string{regatta.PreemptAnnotation: "true"}}})
}

// Priority is a WorkloadPriorityClass or, if that is empty, a number.
type Priority struct {
	Class string
	Value int32
}

// Reprioritize changes the priority of a job that has not ended. A class is a label
// on the job. A number is set on its Workload, which ordinary users may not write.
func Reprioritize(ctx context.Context, c client.Client, job views.Job, to Priority) error {
	if job.State.Final() {
		return conflict("%s has already ended (%s), so its priority no longer matters", describe(job), job.State)
	}
	if to.Class == "" {
		return patchWorkload(ctx, c, job, priority{Value: to.Value})
	}
	parts, err := partsOf(ctx, c, job)
	if err != nil {
		return err
	}
	// Nothing carries a label over to a Workload that the user made.
	byLabel := !isWorkload(job.Object) && jobs.PrebuiltName(parts[0]) == ""

	var class kueue.WorkloadPriorityClass
	switch err := c.Get(ctx, client.ObjectKey{Name: to.Class}, &class); {
	case apierrors.IsNotFound(err):
		return apierrors.NewBadRequest(fmt.Sprintf("there is no WorkloadPriorityClass %q; choose from kubectl get workloadpriorityclasses", to.Class))
	case apierrors.IsForbidden(err) && byLabel:
		// Users may name a class that they may not read.
	case err != nil:
		return err
	}
	if !byLabel {
		return patchWorkload(ctx, c, job, priority{Value: class.Value, Class: &kueue.PriorityClassRef{
			Group: kueue.WorkloadPriorityClassGroup, Kind: kueue.WorkloadPriorityClassKind, Name: class.Name,
		}})
	}
	for _, part := range parts {
		if err := patch(ctx, c, part, edit{Metadata: metadata{Labels: map[string]string{kueue.WorkloadPriorityClassLabel: to.Class}}}); err != nil {
			return err
		}
	}
	return nil
}

// edit is a merge patch.
type edit struct {
	Metadata metadata  `json:"metadata"`
	Spec     *priority `json:"spec,omitempty"`
}

type metadata struct {
	UID         types.UID         `json:"uid"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type priority struct {
	Value int32                   `json:"priority"`
	Class *kueue.PriorityClassRef `json:"priorityClassRef,omitempty"`
}

func patchWorkload(ctx context.Context, c client.Client, job views.Job, to priority) error {
	wl, err := get(ctx, c, job, workloadOf(job))
	if err != nil {
		return err
	}
	return patch(ctx, c, wl, edit{Spec: &to})
}

func patch(ctx context.Context, c client.Client, object client.Object, change edit) error {
	// A UID cannot change, so the server refuses this patch for a namesake.
	change.Metadata.UID = object.GetUID()
	body, err := json.Marshal(change)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, body), client.FieldOwner(fieldManager))
}

// fieldManager keeps what people ask for apart from the controllers' own writes.
const fieldManager = regatta.FieldManager + "-steer"

func conflict(format string, args ...any) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusConflict, Reason: metav1.StatusReasonConflict, Message: fmt.Sprintf(format, args...),
	}}
}
