//go:build extended

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

func TestExtendedKindsRunOnAStockWorker(t *testing.T) {
	t.Parallel()
	for _, kind := range jobKinds {
		t.Run(kind.name, func(t *testing.T) {
			s := harness.StockKinds(t)
			s.Federate(100, 4)
			kind.provide(t, s, s.Clusters()...)
			job := kind.newJob(t, s, "job").submit(s.Hub)
			if kind.name == "JAXJob" {
				// Kueue's own webhook takes no JAXJob from a hub.
				job.explains("Is not supported")
				s.Hub.Delete(job.objects[0])
				s.Clean()
				return
			}
			if job.placed().run(); !kind.endless {
				job.end(kueue.WorkloadFinishedReasonSucceeded)
			}
			job.remove()
			for _, wl := range harness.Seen[kueue.Workload](job.worker) {
				if harness.Meets(wl, harness.True(kueue.WorkloadFinished, "OutOfSync")) == nil {
					t.Fatalf("The worker found %s out of sync.", wl.Name)
				}
			}
		})
	}
}

// TestExtendedKindsHaveKueuesPodSets gives Regatta and stock Kueue the jobs of the definitions' unit tests.
func TestExtendedKindsHaveKueuesPodSets(t *testing.T) {
	s := harness.StockKinds(t)
	files, _ := filepath.Glob(filepath.Join(harness.Root(t), "internal/jobs/frameworks/testdata/*.yaml"))
	if len(files) == 0 {
		t.Fatal("There are no jobs to compare.")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var podSets [][]kueue.PodSet
		for _, c := range s.Clusters() {
			// The job comes after what it needs.
			objects := parseObjects(t, string(text))
			job := objects[len(objects)-1]
			job.SetLabels(map[string]string{kueue.QueueLabel: "none"})
			for _, object := range objects {
				// Kueue's webhook looks for a runtime in its cache.
				harness.Eventually(t, object.GetName()+" is accepted", func() error { return c.TryCreate(object) })
			}
			podSets = append(podSets, comparedParts(c.AwaitWorkload(job.GetName()).Spec.PodSets, job.GetKind() != "AppWrapper"))
		}
		if err := harness.Equal(podSets[0], podSets[1]); err != nil {
			t.Errorf("%s: %v", filepath.Base(file), err)
		}
	}
}

// comparedParts returns what a stock worker compares, and what a Workload is placed by.
func comparedParts(podSets []kueue.PodSet, ranked bool) (parts []kueue.PodSet) {
	for _, podSet := range podSets {
		part, spec := kueue.PodSet{Name: podSet.Name, Count: podSet.Count, MinCount: podSet.MinCount}, podSet.Template.Spec
		part.Template.Spec.Containers, part.Template.Spec.InitContainers = spec.Containers, spec.InitContainers
		part.Template.Spec.Tolerations, part.Template.Spec.NodeSelector = spec.Tolerations, spec.NodeSelector
		if ranked {
			part.TopologyRequest = podSet.TopologyRequest
		}
		parts = append(parts, part)
	}
	return parts
}
