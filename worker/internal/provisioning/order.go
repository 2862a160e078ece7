package provisioning

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const (
	// fingerprintAnnotation says which order a request or template was made for. Names
	// do not: after a preemption, the next reservation has the same attempt.
	fingerprintAnnotation = regatta.Group + "/fingerprint"

	maxName = validation.DNS1123SubdomainMaxLength

	// clockSkew is how far Kueue's clock may have been ahead of the API server's.
	clockSkew = 10 * time.Second
)

// An order is what one attempt asks of the autoscaler.
type order struct {
	attempt
	wl         *kueue.Workload
	parameters map[string]autoscaling.Parameter
	groups     []group

	// fingerprint changes with the reservation, and with what is asked for it.
	fingerprint string
}

func newOrder(wl *kueue.Workload, a attempt, podSets []kueue.PodSet, flavors jobs.Flavors) (*order, error) {
	groups, err := groupsOf(wl, podSets, flavors, a.ProvisioningRequestConfigSpec)
	if err != nil {
		return nil, err
	}
	o := &order{attempt: a, wl: wl, groups: groups, parameters: map[string]autoscaling.Parameter{}}
	for key, value := range a.Parameters {
		o.parameters[key] = autoscaling.Parameter(value)
	}
	for key, value := range wl.Annotations {
		if key, overrides := strings.CutPrefix(key, kueue.ProvisioningRequestAnnotationPrefix); overrides {
			o.parameters[key] = autoscaling.Parameter(value)
		}
	}
	terms, err := o.terms()
	o.fingerprint = digest(terms)
	return o, err
}

// terms spells out what makes one order differ from another. Changing its form would
// have an upgrade replace every request that is waiting.
func (o *order) terms() (string, error) {
	// A reservation's time is in whole seconds, so it does not tell all of them apart.
	var evictions int32
	for _, counted := range ptr.Deref(o.wl.Status.SchedulingStats, kueue.SchedulingStats{}).Evictions {
		evictions += counted.Count
	}
	terms := fmt.Appendf(nil, "%s %d %d %s %d %s %q",
		o.wl.UID, workload.ReservedAt(o.wl).Unix(), evictions, o.check, o.number, o.ProvisioningClassName, o.parameters)
	for _, g := range o.groups {
		needs, err := json.Marshal(schedulingRequirements(&g.template.Spec))
		if err != nil {
			return "", err
		}
		terms = fmt.Appendf(terms, " %q %d %q %s", g.podSets, g.count, workload.Assignment(o.wl, g.podSets[0]).Flavors, needs)
	}
	return string(terms), nil
}

// isFilledBy reports whether request, which the Workload owns, is this order's.
func (o *order) isFilledBy(request *autoscaling.ProvisioningRequest) bool {
	if fingerprint, marked := request.Annotations[fingerprintAnnotation]; marked {
		return fingerprint == o.fingerprint
	}
	// Kueue made it, and has its own way to shorten a name.
	return (request.Name == o.fullName() || len(o.fullName()) > maxName) &&
		request.Spec.ProvisioningClassName == o.ProvisioningClassName &&
		!request.CreationTimestamp.Add(clockSkew).Before(workload.ReservedAt(o.wl))
}

// made reports whether object is what an earlier try to create it for this order left.
func (o *order) made(object client.Object) bool {
	return object.GetAnnotations()[fingerprintAnnotation] == o.fingerprint && object.GetLabels()[kueue.ManagedLabel] == "true" &&
		owns(o.wl, object) && object.GetDeletionTimestamp() == nil
}

func (o *order) fullName() string { return fmt.Sprintf("%s-%s-%d", o.wl.Name, o.check, o.number) }

// names returns the request's usual name, and one for when that is taken.
func (o *order) names() []string {
	return []string{shortened(o.fullName()), shortened(o.fullName() + "-" + o.fingerprint)}
}

// objects returns a request of that name, after its templates: an autoscaler fails
// a request whose templates it cannot find.
func (o *order) objects(name string) (objects []client.Object) {
	request := &autoscaling.ProvisioningRequest{
		ObjectMeta: o.meta(name),
		Spec:       autoscaling.ProvisioningRequestSpec{ProvisioningClassName: o.ProvisioningClassName, Parameters: o.parameters},
	}
	for _, g := range o.groups {
		template := &corev1.PodTemplate{ObjectMeta: o.meta(templateName(name, g.podSets[0])), Template: *g.template.DeepCopy()}
		objects = append(objects, template)
		request.Spec.PodSets = append(request.Spec.PodSets, autoscaling.PodSet{PodTemplateRef: autoscaling.Reference{Name: template.Name}, Count: g.count})
	}
	return append(objects, request)
}

func (o *order) meta(name string) metav1.ObjectMeta {
	meta := metaFor(o.wl, name)
	meta.Annotations[fingerprintAnnotation] = o.fingerprint
	return meta
}

func templateName(request, podSet string) string { return shortened("ppt-" + request + "-" + podSet) }

// shortened returns name, or if it is too long, a valid name that no other gives.
func shortened(name string) string {
	if len(name) <= maxName {
		return name
	}
	suffix := "-" + digest(name)
	return strings.TrimRight(name[:maxName-len(suffix)], ".-") + suffix
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }
