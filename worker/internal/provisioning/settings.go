package provisioning

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/reads"
)

const (
	configKind = "ProvisioningRequestConfig"

	// reasonNotServed is why a check is not active on a cluster without ProvisioningRequests.
	reasonNotServed = "ProvisioningRequestsNotServed"
)

// settings are what one check goes by.
type settings struct {
	kueue.ProvisioningRequestConfigSpec

	// activity is the check's Active condition.
	activity metav1.Condition
}

func (s settings) usable() bool { return s.activity.Status == metav1.ConditionTrue }

func isOurs(check *kueue.AdmissionCheck) bool {
	return check.Spec.ControllerName == kueue.ProvisioningRequestControllerName
}

// readSettings looks up the config that check names.
func readSettings(ctx context.Context, cache client.Reader, check *kueue.AdmissionCheck, unserved string) (settings, error) {
	var config *kueue.ProvisioningRequestConfig
	if ref := check.Spec.Parameters; ref != nil {
		var err error
		if config, err = reads.Find[kueue.ProvisioningRequestConfig](ctx, cache, client.ObjectKey{Name: ref.Name}); err != nil {
			return settings{}, err
		}
	}
	return settingsOf(check, config, unserved), nil
}

// settingsOf judges a check, given its config or nil, and why the cluster serves no
// requests or "".
func settingsOf(check *kueue.AdmissionCheck, config *kueue.ProvisioningRequestConfig, unserved string) settings {
	s := settings{activity: metav1.Condition{Type: kueue.AdmissionCheckActive, Status: metav1.ConditionFalse, ObservedGeneration: check.Generation}}
	fault := configFault(check.Spec.Parameters, config)
	if fault == "" {
		s.ProvisioningRequestConfigSpec = config.Spec
	}
	switch active := &s.activity; {
	case unserved != "":
		active.Reason, active.Message = reasonNotServed, strings.TrimSpace(unserved+" "+fault)
	case fault != "":
		active.Reason, active.Message = kueue.AdmissionCheckActiveReasonBadConfig, fault
	default:
		active.Status, active.Reason = metav1.ConditionTrue, kueue.AdmissionCheckActiveReasonActive
		active.Message = fmt.Sprintf("It makes ProvisioningRequests of class %q.", s.ProvisioningClassName)
	}
	return s
}

// configFault says what keeps a check from using its config and how to mend that, or returns "".
func configFault(ref *kueue.AdmissionCheckParametersReference, config *kueue.ProvisioningRequestConfig) string {
	switch {
	case ref == nil || ref.APIGroup != kueue.Group || ref.Kind != configKind:
		return fmt.Sprintf("Its spec.parameters names no config. Give it apiGroup %s, kind %s and the name of one.", kueue.Group, configKind)
	case config == nil:
		return fmt.Sprintf("%s %q does not exist. Create it, or name another in spec.parameters.", configKind, ref.Name)
	case config.Spec.ProvisioningClassName == "":
		return fmt.Sprintf("%s %q has no spec.provisioningClassName. Set it to a class that the autoscaler answers.", configKind, ref.Name)
	}
	if retries := retriesOf(config.Spec.RetryStrategy); min(retries.limit, retries.baseSeconds, retries.maxSeconds) < 0 {
		return fmt.Sprintf("%s %q has a negative number in spec.retryStrategy. Make it 0 or more.", configKind, ref.Name)
	}
	for _, selector := range ptr.Deref(config.Spec.PodSetUpdates, kueue.ProvisioningRequestPodSetUpdates{}).NodeSelector {
		if faults := validation.IsQualifiedName(selector.Key); len(faults) > 0 {
			return fmt.Sprintf("%s %q has the key %q in spec.podSetUpdates.nodeSelector. Make it a label's key: %s.", configKind, ref.Name, selector.Key, faults[0])
		}
	}
	return ""
}

// retries is a retry strategy with its defaults filled in.
type retries struct{ limit, baseSeconds, maxSeconds int32 }

func retriesOf(strategy *kueue.ProvisioningRequestRetryStrategy) retries {
	given := ptr.Deref(strategy, kueue.ProvisioningRequestRetryStrategy{})
	return retries{
		limit:       ptr.Deref(given.BackoffLimitCount, 3),
		baseSeconds: ptr.Deref(given.BackoffBaseSeconds, 60),
		maxSeconds:  ptr.Deref(given.BackoffMaxSeconds, 1800),
	}
}

// secondsAfter returns the wait after an attempt, counted from 1, has failed.
func (r retries) secondsAfter(attempt int32) int32 {
	return int32(min(int64(r.baseSeconds)<<min(attempt-1, 31), int64(r.maxSeconds)))
}
