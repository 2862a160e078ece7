//go:build extended

package harness

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/regatta-fleet/regatta/e2e/internal/operators"
	"github.com/regatta-fleet/regatta/internal/sandbox"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

const everyFramework = `
integrations:
  frameworks:
  - batch/job
  - pod
  - deployment
  - jobset.x-k8s.io/jobset
  - kubeflow.org/pytorchjob
  - kubeflow.org/tfjob
  - kubeflow.org/xgboostjob
  - kubeflow.org/paddlejob
  - kubeflow.org/jaxjob
  - kubeflow.org/mpijob
  - trainer.kubeflow.org/trainjob
  - ray.io/rayjob
  - ray.io/raycluster
  - workload.codeflare.dev/appwrapper
`

var withKinds = newPool(1, launchWithKinds)

func init() { pools = append(pools, withKinds) }

// Kinds is [New] on a fleet that serves every built-in kind, and runs JobSet's controller and the training
// operator on each cluster. The scene has two Regatta workers, of which the second lacks MPIJob's CRD.
func Kinds(t *testing.T) *Scene {
	t.Helper()
	s := enter(t, withKinds, configuration(everyFramework), false)
	s.Workers = s.Workers[:2]
	return s
}

// StockKinds is [Kinds] with one worker, which runs stock Kueue.
func StockKinds(t *testing.T) *Scene {
	t.Helper()
	s := enter(t, withKinds, configuration(everyFramework), false)
	s.Workers = s.Workers[2:]
	return s
}

// launchWithKinds leaves the Configuration to the pool, whose restart lets stock Kueue find the CRDs.
func launchWithKinds(ctx context.Context, _ string) (*fleet, error) {
	// No fleet should idle through minutes of building.
	if err := programs.FetchOperators(ctx, os.Stderr); err != nil {
		return nil, err
	}
	f, err := launch(ctx, sandbox.Options{Workers: 3, Everything: true, Kueue: []string{"worker-3"}}, "")
	if err != nil {
		return nil, err
	}
	for _, m := range f.members {
		if err := f.addKinds(ctx, m); err != nil {
			f.stop()
			return nil, err
		}
	}
	return f, nil
}

func (f *fleet) addKinds(ctx context.Context, m *member) error {
	lacking := map[string][]string{"worker-2": {"mpijobs"}}
	if err := operators.InstallCRDs(ctx, m.client, lacking[m.name]...); err != nil {
		return err
	}
	cluster := operators.Cluster{
		Client: m.client, Kubeconfig: m.kubeconfig,
		Dir: filepath.Join(filepath.Dir(m.kubeconfig), m.name+".operators"),
	}
	for _, start := range []func(context.Context, operators.Cluster) (*process.Process, error){operators.StartJobSet, operators.StartTraining} {
		operator, err := start(ctx, cluster)
		if err != nil {
			return err
		}
		f.operators = append(f.operators, operator)
	}
	return nil
}
