package harness

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
)

// Cluster is one test's view of one cluster. Its verbs act in the test's namespace.
type Cluster struct {
	Name string
	// Client, Config and Kubeconfig are an administrator's. Client has no cache.
	Client     client.WithWatch
	Config     *rest.Config
	Kubeconfig string

	t      *testing.T
	scene  *Scene
	member *member
	// created lists what lies outside the test's namespace, to be deleted at the end.
	created []client.Object
}

// Object is a pointer to an API type.
type Object[T any] interface {
	*T
	client.Object
}

func (c *Cluster) must(err error, doing string) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("%s on %s: %v", doing, c.Name, err)
	}
}

// place puts an object of a namespaced kind in the test's namespace, unless it names another.
func (c *Cluster) place(obj client.Object) {
	c.t.Helper()
	namespaced, err := c.Client.IsObjectNamespaced(obj)
	c.must(err, "Looking up the kind of "+obj.GetName())
	if namespaced && obj.GetNamespace() == "" {
		obj.SetNamespace(c.scene.Namespace)
	}
}

// Create creates objects that last until the test ends.
func (c *Cluster) Create(objs ...client.Object) {
	c.t.Helper()
	for _, obj := range objs {
		c.must(c.TryCreate(obj), fmt.Sprintf("Creating %T %s", obj, obj.GetName()))
	}
}

// TryCreate is [Cluster.Create] for an object that may be refused.
func (c *Cluster) TryCreate(obj client.Object) error {
	c.t.Helper()
	c.place(obj)
	err := c.Client.Create(c.t.Context(), obj)
	// An Armada Queue has a ClusterQueue, which would outlast the scene.
	if _, isQueue := obj.(*armadaapi.Queue); err == nil && (isQueue || obj.GetNamespace() != c.scene.Namespace) {
		c.created = append(c.created, obj.DeepCopyObject().(client.Object))
	}
	return err
}

// Delete deletes as kubectl does, with dependents following in the background. It does not wait.
func (c *Cluster) Delete(obj client.Object, opts ...client.DeleteOption) {
	c.t.Helper()
	c.place(obj)
	opts = append([]client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}, opts...)
	c.must(c.Client.Delete(c.t.Context(), obj, opts...), fmt.Sprintf("Deleting %T %s", obj, obj.GetName()))
}

// Get returns the object of that name, or nil.
func Get[T any, P Object[T]](c *Cluster, name string) P {
	c.t.Helper()
	obj := P(new(T))
	obj.SetName(name)
	c.place(obj)
	err := c.Client.Get(c.t.Context(), client.ObjectKeyFromObject(obj), obj)
	if apierrors.IsNotFound(err) {
		return nil
	}
	c.must(err, fmt.Sprintf("Reading %T %s", obj, name))
	return obj
}

// List fills a list from the test's namespace, and returns it.
func List[L client.ObjectList](c *Cluster, list L, opts ...client.ListOption) L {
	c.t.Helper()
	c.must(c.Client.List(c.t.Context(), list, append(opts, client.InNamespace(c.scene.Namespace))...), fmt.Sprintf("Reading %T", list))
	return list
}

// Update applies edit to the latest version of obj and stores it, again if it conflicts.
func Update[T any, P Object[T]](c *Cluster, obj P, edit func(P)) {
	c.t.Helper()
	update(c, obj, edit, func(patch client.Patch) error { return c.Client.Patch(c.t.Context(), obj, patch) })
}

// UpdateStatus is [Update] for the status.
func UpdateStatus[T any, P Object[T]](c *Cluster, obj P, edit func(P)) {
	c.t.Helper()
	update(c, obj, edit, func(patch client.Patch) error { return c.Client.Status().Patch(c.t.Context(), obj, patch) })
}

func update[T any, P Object[T]](c *Cluster, obj P, edit func(P), store func(client.Patch) error) {
	c.t.Helper()
	c.place(obj)
	key, doing := client.ObjectKeyFromObject(obj), fmt.Sprintf("Changing %T %s", obj, obj.GetName())
	Eventually(c.t, "a change to "+key.Name+" is stored", func() error {
		c.t.Helper()
		before := P(new(T))
		c.must(c.Client.Get(c.t.Context(), key, before), doing)
		*obj = *before.DeepCopyObject().(P)
		edit(obj)
		err := store(client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		if !apierrors.IsConflict(err) {
			c.must(err, doing)
		}
		return err
	})
}

// Await waits until the object of that name exists and meets the conditions, and returns it.
func Await[T any, P Object[T]](c *Cluster, name string, conditions ...Condition) P {
	c.t.Helper()
	var obj P
	Eventually(c.t, fmt.Sprintf("%T %s on %s is as expected", obj, name, c.Name), func() error {
		obj = Get[T, P](c, name)
		return Meets(obj, conditions...)
	})
	return obj
}

// AwaitGone waits until there is no object of that name.
func AwaitGone[T any, P Object[T]](c *Cluster, name string) {
	c.t.Helper()
	Eventually(c.t, fmt.Sprintf("%T %s is gone from %s", P(nil), name, c.Name), func() error {
		if obj := Get[T, P](c, name); obj != nil {
			return fmt.Errorf("it exists%s", deleting(obj))
		}
		return nil
	})
}

// Meets returns an error unless obj exists and its status.conditions are as expected.
func Meets[T any, P Object[T]](obj P, conditions ...Condition) error {
	if obj == nil {
		return fmt.Errorf("there is no such %T", obj)
	}
	encoded, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	var common struct {
		Status struct{ Conditions []metav1.Condition }
	}
	if err := json.Unmarshal(encoded, &common); err != nil {
		return err
	}
	for _, condition := range conditions {
		if err := condition(common.Status.Conditions); err != nil {
			return fmt.Errorf("%s: %w", obj.GetName(), err)
		}
	}
	return nil
}

// Events returns the events about the object of that name.
func (c *Cluster) Events(name string) []corev1.Event {
	c.t.Helper()
	return List(c, &corev1.EventList{}, client.MatchingFields{"involvedObject.name": name}).Items
}

// Kubectl runs kubectl in the test's namespace and returns all that it printed.
func (c *Cluster) Kubectl(args ...string) (string, error) {
	args = append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", filepath.Join(scratch, "kubectl"), "--namespace", c.scene.Namespace}, args...)
	out, err := exec.CommandContext(c.t.Context(), c.scene.fleet.kubectl, args...).CombinedOutput()
	return string(out), err
}

// Log returns all that the cluster's controller has logged, for other tests too.
func (c *Cluster) Log() string { return c.member.log() }

// KubectlProgram returns the kubectl that [Cluster.Kubectl] runs.
func (s *Scene) KubectlProgram() string {
	s.t.Helper()
	path, err := exec.LookPath(s.fleet.kubectl)
	if err != nil {
		s.t.Fatal(err)
	}
	return path
}
