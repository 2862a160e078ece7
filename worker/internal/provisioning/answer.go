package provisioning

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
)

// An attempt is one try of one check to get a Workload its nodes.
type attempt struct {
	settings
	check string
	// number counts from 1.
	number int32
}

func newAttempt(entry kueue.AdmissionCheckState, check settings) attempt {
	return attempt{settings: check, check: entry.Name, number: max(1, ptr.Deref(entry.RetryCount, 0)+1)}
}

// setback returns the answer for a request whose nodes are not there to be used, and false if they are.
func (a attempt) setback(request *autoscaling.ProvisioningRequest, admitted bool) (_ kueue.AdmissionCheckState, found bool) {
	conditions := request.Status.Conditions
	has := func(conditionType string) bool { return meta.IsStatusConditionTrue(conditions, conditionType) }
	tell := func(what, conditionType string) string {
		return fmt.Sprintf("ProvisioningRequest %q %s: %s", request.Name, what, explanation(meta.FindStatusCondition(conditions, conditionType)))
	}
	switch {
	case has(autoscaling.Failed):
		return a.failed(tell("failed", autoscaling.Failed)), true
	case has(autoscaling.CapacityRevoked):
		return a.state(kueue.CheckStateRejected, tell("lost its nodes", autoscaling.CapacityRevoked)), true
	case admitted:
		// Its Pods hold the nodes now, and no booking is needed.
		return kueue.AdmissionCheckState{}, false
	case has(autoscaling.BookingExpired):
		return a.failed(tell("expired before the job could start", autoscaling.BookingExpired)), true
	case has(autoscaling.Provisioned):
		return kueue.AdmissionCheckState{}, false
	case meta.FindStatusCondition(conditions, autoscaling.Provisioned) != nil:
		return a.pending("%s", tell("waits for nodes", autoscaling.Provisioned)), true
	case has(autoscaling.Accepted):
		return a.pending("%s", tell("was accepted, and waits for nodes", autoscaling.Accepted)), true
	case meta.FindStatusCondition(conditions, autoscaling.Accepted) != nil:
		return a.pending("%s", tell("is not accepted yet", autoscaling.Accepted)), true
	}
	return a.pending("ProvisioningRequest %q waits for an autoscaler that answers class %q.", request.Name, request.Spec.ProvisioningClassName), true
}

func explanation(condition *metav1.Condition) string {
	return cmp.Or(condition.Message, condition.Reason)
}

// failed asks for another attempt, while the retry strategy allows one.
func (a attempt) failed(why string) kueue.AdmissionCheckState {
	retries := retriesOf(a.RetryStrategy)
	why = strings.TrimSuffix(why, ".")
	if a.number > retries.limit {
		return a.state(kueue.CheckStateRejected, fmt.Sprintf("%s. That was attempt %d, and backoffLimitCount allows no more.", why, a.number))
	}
	seconds := retries.secondsAfter(a.number)
	answer := a.state(kueue.CheckStateRetry, fmt.Sprintf("%s. That was attempt %d; it queues again after %d s.", why, a.number, seconds))
	answer.RequeueAfterSeconds = &seconds
	return answer
}

func (a attempt) pending(format string, args ...any) kueue.AdmissionCheckState {
	return a.state(kueue.CheckStatePending, fmt.Sprintf(format, args...))
}

func (a attempt) state(state kueue.CheckState, message string) kueue.AdmissionCheckState {
	return kueue.AdmissionCheckState{Name: a.check, State: state, Message: message}
}

// ready lets the Workload go on, and ties its Pods to the request's nodes.
func (o *order) ready(request *autoscaling.ProvisioningRequest) kueue.AdmissionCheckState {
	answer := o.state(kueue.CheckStateReady, fmt.Sprintf("ProvisioningRequest %q is provisioned.", request.Name))
	if provisioned := meta.FindStatusCondition(request.Status.Conditions, autoscaling.Provisioned); provisioned != nil && provisioned.Message != "" {
		answer.Message += " " + provisioned.Message
	}
	selector := map[string]string{}
	for _, entry := range ptr.Deref(o.PodSetUpdates, kueue.ProvisioningRequestPodSetUpdates{}).NodeSelector {
		detail, given := request.Status.ProvisioningClassDetails[entry.ValueFromProvisioningClassDetail]
		if given && len(validation.IsValidLabelValue(string(detail))) == 0 {
			selector[entry.Key] = string(detail)
		} else {
			answer.Message += fmt.Sprintf(" Its Pods get no node selector %s, since provisioningClassDetails has no label value under %q.",
				entry.Key, entry.ValueFromProvisioningClassDetail)
		}
	}
	for _, g := range o.groups {
		// The nodes were found for the template's own selector, and a second value would keep the job from starting.
		added := maps.Clone(selector)
		for _, key := range slices.Sorted(maps.Keys(selector)) {
			if own, set := g.template.Spec.NodeSelector[key]; set && own != selector[key] {
				delete(added, key)
				answer.Message += fmt.Sprintf(" Pod sets %q keep the node selector %s=%s of their job or flavor, and do not get %q from podSetUpdates.",
					g.podSets, key, own, selector[key])
			}
		}
		for _, podSet := range g.podSets {
			answer.PodSetUpdates = append(answer.PodSetUpdates, kueue.PodSetUpdate{
				Name:         podSet,
				Annotations:  map[string]string{autoscaling.ConsumeAnnotation: request.Name, autoscaling.ClassAnnotation: request.Spec.ProvisioningClassName},
				NodeSelector: added,
			})
		}
	}
	return answer
}

// consumedBy returns the request to which a check's answer ties the Pods, or "".
func consumedBy(entry kueue.AdmissionCheckState) string {
	if len(entry.PodSetUpdates) == 0 {
		return ""
	}
	return entry.PodSetUpdates[0].Annotations[autoscaling.ConsumeAnnotation]
}
