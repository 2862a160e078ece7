package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

func TestJoinRenewAndLeave(t *testing.T) { joinRenewAndLeave(t, harness.Alone(t, "")) }

// joinRenewAndLeave runs a script that takes worker-2's registration apart, and puts that back for the next test.
func joinRenewAndLeave(t *testing.T, s *harness.Scene) {
	worker := s.Workers[1]
	restoreAfterwards(t, s.Hub, harness.Get[kueue.MultiKueueCluster](s.Hub, worker.Name))
	secret := &corev1.Secret{}
	if err := s.Hub.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.Namespace, Name: worker.Name}, secret); err != nil {
		t.Fatal(err)
	}
	restoreAfterwards(t, s.Hub, secret)
	restoreAfterwards(t, worker, harness.Get[rbacv1.ClusterRole](worker, "regatta-hub-access"))
	restoreAfterwards(t, worker, harness.Get[rbacv1.ClusterRoleBinding](worker, "regatta-hub-access"))
	link := worker.Link()

	p := pluginScene{Scene: s, t: t}
	commands := p.commands()
	// Prints the kubeconfig that the hub holds for worker-2.
	commands["show-access"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Check(s.Hub.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))
		_, err := ts.Stdout().Write(secret.Data[kueue.MultiKueueConfigSecretKey])
		ts.Check(err)
	}
	testscript.RunT(inline{t}, testscript.Params{Dir: "testdata/join", Cmds: commands, Setup: func(env *testscript.Env) error {
		env.Setenv("LINK", "https://"+link.Address())
		env.Setenv("ADMIN_TOKEN", worker.Config.BearerToken)
		return p.setUp(env)
	}})

	s.RanOn("stays", worker)
	s.RanOn("moves", s.Workers...)
	// Every token of a ServiceAccount begins so.
	if log := s.Hub.Log(); strings.Contains(log, "eyJhbGci") || !strings.Contains(log, "Renewed the worker's token") {
		t.Error("The hub must log a renewal, and no token")
	}
}

func restoreAfterwards(t *testing.T, c *harness.Cluster, object client.Object) {
	object = object.DeepCopyObject().(client.Object)
	object.SetResourceVersion("")
	t.Cleanup(func() {
		if err := c.Client.Delete(context.Background(), object); client.IgnoreNotFound(err) != nil {
			t.Error(err)
		}
		if err := c.Client.Create(context.Background(), object); err != nil {
			t.Error(err)
		}
	})
}
