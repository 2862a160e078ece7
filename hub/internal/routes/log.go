package routes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/race"
	"github.com/regatta-fleet/regatta/hub/internal/runs"
	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
)

const defaultContainer = "kubectl.kubernetes.io/default-container"

func (h *Hub) log(ctx context.Context, r *aggregated.Request) (io.ReadCloser, error) {
	if err := r.Require(ctx, aggregated.Get, podLogs, ""); err != nil {
		return nil, err
	}
	options, err := logOptions(r.Query)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	wl, job, err := h.find(ctx, r)
	if err != nil {
		return nil, err
	}
	run, err := h.runOf(ctx, wl, &job)
	if err != nil {
		return nil, err
	}
	pod, err := choosePod(run.Pods, r.Query.Get("pod"))
	if err != nil {
		return nil, err
	}
	options.Container = cmp.Or(options.Container, pod.Annotations[defaultContainer], pod.Spec.Containers[0].Name)
	log, err := run.Log(ctx, pod, options)
	switch {
	case errors.Is(err, runs.ErrReplaced), apierrors.IsNotFound(err):
		return nil, podsGone(&job)
	case err != nil:
		return nil, fromWorker(job.Cluster, err)
	}
	return log, nil
}

// runOf returns the job's run, which has Pods, or an error that says why there is none.
func (h *Hub) runOf(ctx context.Context, wl *kueue.Workload, job *views.Job) (*runs.Run, error) {
	if job.Cluster == "" {
		if job.State == views.Running || job.State.Final() && wl.Status.Admission != nil && len(wl.Status.AdmissionChecks) == 0 {
			return nil, apierrors.NewBadRequest("its queue sends no jobs to workers, so its Pods are on the hub; use kubectl logs")
		}
		return nil, apierrors.NewBadRequest("it has not run on any worker; kubectl regatta why says what it waits for")
	}
	connection := h.Fleet.State(job.Cluster).Connection
	if connection == nil {
		return nil, apierrors.NewServiceUnavailable(fmt.Sprintf("its logs are on worker %q, which is out of reach; see kubectl regatta clusters", job.Cluster))
	}
	switch run, err := runs.Find(ctx, connection, h.Dispatcher.Hub(), wl); {
	case err != nil:
		return nil, fromWorker(job.Cluster, err)
	case run != nil && len(run.Pods) > 0:
		return run, nil
	case job.State == views.Running && race.RecordOf(wl).Live:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("it has no Pods on worker %q yet; kubectl regatta why says what it waits for", job.Cluster))
	}
	return nil, podsGone(job)
}

func podsGone(job *views.Job) error {
	message := fmt.Sprintf("its Pods on worker %q are gone, and their logs with them", job.Cluster)
	if job.State.Final() && job.State != views.Cancelled {
		message += "; to keep those of finished jobs, set spec.keepFinishedFor in a DispatchPolicy"
	}
	return apierrors.NewResourceExpired(message)
}

// logOptions reads those options of a Pod's own log that are the user's to choose.
func logOptions(query url.Values) (*corev1.PodLogOptions, error) {
	options := &corev1.PodLogOptions{Container: query.Get("container")}
	for key, flag := range map[string]*bool{"follow": &options.Follow, "previous": &options.Previous, "timestamps": &options.Timestamps} {
		var err error
		if *flag, err = strconv.ParseBool(query.Get(key)); err != nil && query.Has(key) {
			return nil, fmt.Errorf("%s is %q; give true or false", key, query.Get(key))
		}
	}
	lines, err := views.Count(query, "tailLines", -1)
	if lines >= 0 {
		options.TailLines = new(int64(lines))
	}
	return options, err
}

// choosePod returns the named Pod, or else the first that runs, or else the newest.
func choosePod(pods []corev1.Pod, name string) (*corev1.Pod, error) {
	if name == "" {
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }); i >= 0 {
			return &pods[i], nil
		}
		return new(slices.MaxFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })), nil
	}
	var names []string
	for i := range pods {
		names = append(names, pods[i].Name)
		if pods[i].Name == name {
			return &pods[i], nil
		}
	}
	return nil, apierrors.NewBadRequest(fmt.Sprintf("it has no Pod %q; choose from %.500s", name, strings.Join(names, ", ")))
}

// fromWorker words a worker's error for the hub's user, who must not take it for the hub's own verdict.
func fromWorker(worker string, err error) *apierrors.StatusError {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.IsForbidden(err), errors.Is(err, runs.ErrHidden):
		return apierrors.NewServiceUnavailable(fmt.Sprintf(
			"Worker %q does not let the hub read the job, its Pods, logs or events; kubectl regatta doctor names the missing permission.", worker))
	case apierrors.IsBadRequest(err), apierrors.IsInvalid(err):
		return apierrors.NewBadRequest(status.Status().Message)
	case answered:
		return apierrors.NewServiceUnavailable(fmt.Sprintf("Worker %q answers: %s", worker, status.Status().Message))
	}
	return apierrors.NewServiceUnavailable(fmt.Sprintf("Worker %q does not answer; see kubectl regatta clusters.", worker))
}
