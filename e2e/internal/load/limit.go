package load

import (
	"context"
	"fmt"
	"os"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/charts"
)

// replayers keeps the API servers busy without a queue forming.
const replayers = 12

// DefineWorkloads installs the Workload CRD in that file on a bare fleet.
func (f *Fleet) DefineWorkloads(ctx context.Context, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal(text, crd); err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}
	charts.RemoveV1beta1(crd)
	return each(ctx, len(f.clusters), len(f.clusters), func(ctx context.Context, i int) error {
		if err := f.clusters[i].client.Create(ctx, crd.DeepCopy()); err != nil {
			return err
		}
		return until(ctx, "Workloads are served", func(ctx context.Context) (bool, error) {
			return f.clusters[i].client.Create(ctx, newWorkload("probe", name), client.DryRunAll) == nil, nil
		})
	})
}

// Limit replays, with no controller, only the writes that a dispatched job needs. It returns the
// median time to the start of some jobs sent one by one, and the jobs a second in a burst.
func (f *Fleet) Limit(ctx context.Context, singles, burst int) (latency time.Duration, jobsPerSecond float64, err error) {
	waits := make([]time.Duration, singles)
	for i := range waits {
		if waits[i], err = f.replay(ctx, burst+i); err != nil {
			return 0, 0, err
		}
	}
	began := time.Now()
	err = each(ctx, burst, replayers, func(ctx context.Context, i int) error {
		_, err := f.replay(ctx, i)
		return err
	})
	return median(waits), float64(burst) / time.Since(began).Seconds(), err
}

// replay makes one job's 13 writes and the driver's two, and returns how long it took to start.
func (f *Fleet) replay(ctx context.Context, number int) (toStart time.Duration, err error) {
	hub, worker := f.front(), f.workers()[number%len(f.Workers)]
	job, wl := newJob(fmt.Sprint("job-", number)), newWorkload(fmt.Sprint("job-", number), name)
	job.Spec.Suspend = new(true)
	remoteJob, remote := job.DeepCopy(), wl.DeepCopy()

	began := time.Now()
	for _, write := range []func() error{
		func() error { return hub.client.Create(ctx, job) },
		func() error { return hub.client.Create(ctx, wl) },
		func() error { return advance(ctx, hub, wl, nil, []string{worker.Name}, kueue.WorkloadQuotaReserved) },
		func() error { return worker.client.Create(ctx, remote) },
		func() error {
			return advance(ctx, worker, remote, nil, nil, kueue.WorkloadQuotaReserved, kueue.WorkloadAdmitted)
		},
		func() error { return advance(ctx, hub, wl, &worker.Name, nil, kueue.WorkloadAdmitted) },
		func() error { return worker.client.Create(ctx, remoteJob) },
		func() error { defer func() { toStart = time.Since(began) }(); return resume(ctx, worker, remoteJob) },
		func() error { return resume(ctx, hub, job) },
		func() error { return complete(ctx, worker, remoteJob) },
		func() error { return advance(ctx, worker, remote, nil, nil, kueue.WorkloadFinished) },
		func() error { return complete(ctx, hub, job) },
		func() error { return advance(ctx, hub, wl, &worker.Name, nil, kueue.WorkloadFinished) },
		func() error {
			return worker.client.Delete(ctx, remoteJob, client.PropagationPolicy(metav1.DeletePropagationBackground))
		},
		func() error { return worker.client.Delete(ctx, remote) },
	} {
		if err := write(); err != nil {
			return 0, err
		}
	}
	return toStart, nil
}

func resume(ctx context.Context, c cluster, job *batchv1.Job) error {
	before := job.DeepCopy()
	job.Spec.Suspend = new(false)
	return c.client.Patch(ctx, job, client.MergeFrom(before))
}

// advance stores a Workload with its admission, where it is placed or nominated, and those further conditions.
func advance(ctx context.Context, c cluster, wl *kueue.Workload, placed *string, nominated []string, conditions ...string) error {
	before := wl.DeepCopy()
	wl.Status.ClusterName, wl.Status.NominatedClusterNames = placed, nominated
	wl.Status.Admission = &kueue.Admission{ClusterQueue: name, PodSetAssignments: []kueue.PodSetAssignment{{
		Name: "main", Count: new(int32(1)), Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourceCPU: name},
		ResourceUsage: wl.Spec.PodSets[0].Template.Spec.Containers[0].Resources.Requests,
	}}}
	for _, condition := range conditions {
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, Reason: condition, Message: condition})
	}
	return c.client.Status().Patch(ctx, wl, client.MergeFrom(before))
}
