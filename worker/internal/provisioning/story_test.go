package provisioning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/reads"
	"github.com/regatta-fleet/regatta/internal/workload"
)

const gpu = "nvidia.com/gpu"

var scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(corev1.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), kueue.AddToScheme(scheme), autoscaling.AddToScheme(scheme)))
	return scheme
}()

// A story plays everybody else around one Workload, on a store that has no garbage
// collector. Unlike an API server, it can end the process at any write.
type story struct {
	t interface {
		Helper()
		Fatalf(string, ...any)
	}
	client.WithWatch
	key  client.ObjectKey
	now  time.Time
	uids int

	// budget is how many writes the reconciler makes before it crashes.
	budget int
	// refusal is what the creation of a request meets.
	refusal  error
	unserved string
	hidden   bool
	// bought counts the requests that the reconciler has created.
	bought int
}

var errCrashed = errors.New("crashed")

// begin stores a check called nodes, its config, and a Workload with those pod sets.
func (s *story) begin(name string, podSets ...kueue.PodSet) *story {
	s.key, s.now = client.ObjectKey{Namespace: "ns", Name: name}, time.Unix(1_700_000_000, 0)
	s.WithWatch = fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&kueue.Workload{}).
		WithObjectTracker(clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())).
		WithIndex(&corev1.PodTemplate{}, byWorkload, madeFor).WithIndex(&autoscaling.ProvisioningRequest{}, byWorkload, madeFor).Build()
	s.add(
		&kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "spot"}, Spec: kueue.ResourceFlavorSpec{
			NodeLabels: map[string]string{"pool": "spot"}, Tolerations: []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}},
		}},
		&kueue.ProvisioningRequestConfig{ObjectMeta: metav1.ObjectMeta{Name: "config"}, Spec: kueue.ProvisioningRequestConfigSpec{ProvisioningClassName: "class"}},
		newCheck(),
	)
	s.submit(podSets...)
	return s
}

func newCheck() *kueue.AdmissionCheck {
	return &kueue.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: "nodes"}, Spec: kueue.AdmissionCheckSpec{
		ControllerName: kueue.ProvisioningRequestControllerName,
		Parameters:     &kueue.AdmissionCheckParametersReference{APIGroup: kueue.Group, Kind: configKind, Name: "config"},
	}}
}

func podSet(name string, count int32, resourceName corev1.ResourceName) kueue.PodSet {
	return kueue.PodSet{Name: name, Count: count, Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "main", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{resourceName: resource.MustParse("1")}},
	}}}}}
}

func (s *story) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v", err)
	}
}

func (s *story) born(object client.Object) client.Object {
	s.uids++
	object.SetUID(types.UID(fmt.Sprint("uid-", s.uids)))
	object.SetCreationTimestamp(metav1.NewTime(s.now))
	return object
}

func (s *story) add(objects ...client.Object) {
	for _, object := range objects {
		s.must(s.Create(context.Background(), s.born(object)))
	}
}

func (s *story) remove(object client.Object) { s.must(s.Delete(context.Background(), object)) }

func (s *story) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.key.Namespace, Name: name, Labels: map[string]string{kueue.ManagedLabel: "true"}}
}

func (s *story) submit(podSets ...kueue.PodSet) {
	s.add(&kueue.Workload{ObjectMeta: s.named(s.key.Name), Spec: kueue.WorkloadSpec{PodSets: podSets}})
}

func (s *story) workload() *kueue.Workload {
	wl, err := reads.Find[kueue.Workload](context.Background(), s, s.key)
	s.must(err)
	return wl
}

func (s *story) change(edit func(*kueue.Workload)) {
	wl := s.workload()
	edit(wl)
	status := wl.Status
	s.must(s.Update(context.Background(), wl))
	wl.Status = status
	s.must(s.Status().Update(context.Background(), wl))
}

func (s *story) configure(edit func(*kueue.ProvisioningRequestConfigSpec)) {
	config, err := reads.Find[kueue.ProvisioningRequestConfig](context.Background(), s, client.ObjectKey{Name: "config"})
	s.must(err)
	edit(&config.Spec)
	s.must(s.Update(context.Background(), config))
}

func (s *story) flavor() *kueue.ResourceFlavor {
	flavor, err := reads.Find[kueue.ResourceFlavor](context.Background(), s, client.ObjectKey{Name: "spot"})
	s.must(err)
	return flavor
}

// addCheck stores another provisioning check, with a config of the same name.
func (s *story) addCheck(name string, managed ...corev1.ResourceName) {
	check := newCheck()
	check.Name, check.Spec.Parameters.Name = name, name
	s.add(check, &kueue.ProvisioningRequestConfig{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.ProvisioningRequestConfigSpec{ProvisioningClassName: "class", ManagedResources: managed},
	})
}

// reserve gives the Workload quota in a queue with the check, and with any others.
func (s *story) reserve(others ...string) {
	s.change(func(wl *kueue.Workload) {
		admission, strategy := &kueue.Admission{}, &kueue.AdmissionChecksStrategy{}
		for _, podSet := range wl.Spec.PodSets {
			admission.PodSetAssignments = append(admission.PodSetAssignments, kueue.PodSetAssignment{
				Name: podSet.Name, Count: podSet.MinCount, Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{gpu: "spot"},
			})
		}
		for _, name := range append(others, "nodes") {
			strategy.AdmissionChecks = append(strategy.AdmissionChecks, kueue.AdmissionCheckStrategyRule{Name: name})
		}
		workload.Reserve(wl, admission, &kueue.ClusterQueue{Spec: kueue.ClusterQueueSpec{AdmissionChecksStrategy: strategy}}, s.now)
	})
}

// requeue acts on a Retry, or else preempts the Workload, and releases its quota.
func (s *story) requeue() {
	s.change(func(wl *kueue.Workload) {
		_ = workload.Retry(wl, s.now) || workload.Preempt(wl, kueue.InClusterQueueReason, "", s.now)
		workload.Release(wl, s.now)
	})
}

func (s *story) entry() kueue.AdmissionCheckState { return *workload.Check(s.workload(), "nodes") }

func (s *story) requests() []autoscaling.ProvisioningRequest {
	var list autoscaling.ProvisioningRequestList
	s.must(s.List(context.Background(), &list))
	return list.Items
}

func (s *story) templates() []corev1.PodTemplate {
	var list corev1.PodTemplateList
	s.must(s.List(context.Background(), &list))
	return list.Items
}

// holds expects exactly these requests and templates.
func (s *story) holds(want ...string) {
	s.t.Helper()
	var got []string
	for _, request := range s.requests() {
		got = append(got, request.Name)
	}
	for _, template := range s.templates() {
		got = append(got, template.Name)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("The cluster holds %q, want %q", got, want)
	}
}

// say sets conditions on every request.
func (s *story) say(status metav1.ConditionStatus, conditions ...string) {
	for _, request := range s.requests() {
		for _, condition := range conditions {
			meta.SetStatusCondition(&request.Status.Conditions, metav1.Condition{Type: condition, Status: status, Message: "Because " + condition + "."})
		}
		request.Status.ProvisioningClassDetails = map[string]autoscaling.Detail{"Pool": "new", "Prose": "no label value"}
		s.must(s.Update(context.Background(), &request))
	}
}

// run reconciles until that writes nothing, or has made budget writes. It returns the last result.
func (s *story) run(budget int) reconcile.Result {
	s.t.Helper()
	s.budget = budget
	write := func(do func() error) error {
		if s.budget == 0 {
			return errCrashed
		}
		err := do()
		if err == nil {
			s.budget--
		}
		return err
	}
	mortal := interceptor.NewClient(s.WithWatch, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.CreateOption) error {
			_, isRequest := object.(*autoscaling.ProvisioningRequest)
			if isRequest && s.refusal != nil {
				return s.refusal
			}
			err := write(func() error { return c.Create(ctx, s.born(object)) })
			if isRequest && err == nil {
				s.bought++
			}
			return err
		},
		Delete: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.DeleteOption) error {
			return write(func() error { return c.Delete(ctx, object) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
			return write(func() error { return c.Patch(ctx, object, patch) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, _ string, object client.Object, _ ...client.SubResourceUpdateOption) error {
			return write(func() error { return c.Status().Update(ctx, object) })
		},
	})
	r := &reconciler{
		client: mortal, templates: mortal, cache: s, server: s, kinds: jobs.NewRegistry(nil),
		api:       func() *access { return &access{requests: mortal, unserved: s.unserved, hidden: s.hidden} },
		completed: func(_ context.Context, wl *kueue.Workload) ([]kueue.PodSet, error) { return wl.Spec.PodSets, nil },
	}
	for {
		before := s.budget
		result, err := r.Reconcile(context.Background(), reconcile.Request{NamespacedName: s.key})
		if errors.Is(err, errCrashed) {
			return result
		}
		s.must(err)
		if s.budget == before {
			return result
		}
	}
}

// settle reconciles until nothing is left to write.
func (s *story) settle() reconcile.Result {
	s.t.Helper()
	result := s.run(50)
	if s.budget == 0 {
		s.t.Fatalf("The reconciler does not come to rest.")
	}
	return result
}
