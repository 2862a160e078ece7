//go:build extended

// Package operators gives a sandbox's cluster the CRDs of other job systems, and
// runs the operators of some. All of it comes from their Go modules.
//
// Start at [InstallCRDs], then [StartJobSet] and [StartTraining].
package operators

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

var sources = []struct {
	module programs.Module
	// prefix is what comes before each plural in the path of its CRD.
	prefix  string
	plurals []string
}{
	{programs.JobSet, "config/components/crd/bases/jobset.x-k8s.io_", []string{"jobsets"}},
	{programs.TrainingOperator, "manifests/base/crds/kubeflow.org_", []string{"pytorchjobs", "tfjobs", "xgboostjobs", "paddlejobs", "jaxjobs"}},
	{programs.Module{Path: "github.com/kubeflow/mpi-operator", Version: "v0.8.0"}, "manifests/base/kubeflow.org_", []string{"mpijobs"}},
	{
		programs.Module{Path: "github.com/kubeflow/trainer/v2", Version: "v2.2.0"},
		"manifests/base/crds/trainer.kubeflow.org_", []string{"trainjobs", "trainingruntimes", "clustertrainingruntimes"},
	},
	{programs.Module{Path: "github.com/ray-project/kuberay/ray-operator", Version: "v1.6.2"}, "config/crd/bases/ray.io_", []string{"rayjobs", "rayclusters"}},
	{programs.Module{Path: "github.com/project-codeflare/appwrapper", Version: "v1.2.0"}, "config/crd/bases/workload.codeflare.dev_", []string{"appwrappers"}},
}

var allCRDs = sync.OnceValues(func() (crds []*apiextensionsv1.CustomResourceDefinition, err error) {
	for _, source := range sources {
		dir, err := source.module.Dir(context.Background())
		if err != nil {
			return nil, err
		}
		for _, plural := range source.plurals {
			text, err := os.ReadFile(filepath.Join(dir, source.prefix+plural+".yaml"))
			if err != nil {
				return nil, err
			}
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := yaml.Unmarshal(text, crd); err != nil {
				return nil, fmt.Errorf("reading the CRD of %s: %w", plural, err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
})

// InstallCRDs installs the CRD of every built-in kind but for the given plurals, and waits until they are served.
func InstallCRDs(ctx context.Context, c client.Client, without ...string) error {
	crds, err := allCRDs()
	if err != nil {
		return err
	}
	crds = slices.DeleteFunc(slices.Clone(crds), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return slices.Contains(without, crd.Spec.Names.Plural)
	})
	for _, crd := range crds {
		if err := c.Create(ctx, crd.DeepCopy()); err != nil {
			return fmt.Errorf("creating CRD %s: %w", crd.Name, err)
		}
	}
	for _, crd := range crds {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.Kind + "List"})
		var refusal error
		err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
			refusal = c.List(ctx, &list, client.Limit(1))
			return refusal == nil, nil
		})
		if err != nil {
			return fmt.Errorf("waiting for CRD %s: %w (%w)", crd.Name, err, refusal)
		}
	}
	return nil
}
