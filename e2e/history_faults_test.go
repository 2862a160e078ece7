package e2e

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	_ "modernc.org/sqlite" // A test takes the database's lock.
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/views"
)

// SQLite dies with the hub. Before that it is made to hang, by taking its lock.
func TestHistorySurvivesCrashes(t *testing.T) {
	s := harness.FullAlone(t, "")
	file := filepath.Join(filepath.Dir(s.Hub.Kubeconfig), "state", "history.db")
	c := newChronicle(t, s)
	db, err := sql.Open("sqlite", "file:"+file+"?mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)")
	c.must(err)
	defer db.Close()
	var lock *sql.Tx
	c.burstThroughCrashes(func() {
		lock, err = db.BeginTx(t.Context(), nil)
		c.must(err)
	}, func() { c.must(lock.Rollback()) })

	t.Log("With two replicas, the one that hears a request need not be the one that leads.")
	c.auditThroughAFollower("")
}

// burstThroughCrashes takes the database away and kills the hub while jobs come and go.
func (c chronicle) burstThroughCrashes(stopDatabase, startDatabase func()) {
	const wave = 6
	c.Federate(4, 2)
	var names []string
	submit := func() {
		for range wave {
			names = append(names, fmt.Sprintf("burst-%02d", len(names)))
			c.Hub.Submit(names[len(names)-1], harness.Script("true"))
		}
	}
	unseen := c.Hub.Submit("unseen")
	worker := c.Running("unseen")
	c.awaitJobs("unseen Running")

	submit()
	c.Hub.AwaitJob(names[0], batchv1.JobComplete)
	stopDatabase()
	submit()
	// Dispatch goes on, and this job's end is only in the memory of a hub that is about to die.
	worker.End("unseen", 0)
	c.Hub.AwaitWorkload("unseen", harness.True(kueue.WorkloadFinished))
	c.Hub.Delete(unseen)
	c.awaitNoWorkload("unseen")
	submit()
	c.Hub.Kill()
	c.Hub.Start()

	// This one's whole life passes while the database is away.
	brief := c.Hub.Submit("brief", harness.Script("echo hello"))
	c.Hub.AwaitWorkload("brief", harness.True(kueue.WorkloadFinished))
	c.Hub.Delete(brief)
	c.awaitNoWorkload("brief")
	c.awaitRecording(views.RecordingBehind, views.RecordingUnavailable)
	submit()
	startDatabase()

	want := []string{"brief Succeeded"}
	for _, name := range names {
		want = append(want, name+" Succeeded")
	}
	c.awaitJobs(append(want, "unseen Cancelled")...)
	for _, name := range append(names, "brief") {
		c.awaitRecord(name, func(r *views.Record) error {
			if len(r.Runs) != 1 || r.Runs[0].Reason != "Succeeded" {
				return fmt.Errorf("its runs are %+v", r.Runs)
			}
			return errors.Join(harness.Equal([]string{r.Runs[0].Cluster}, c.Runs(name)), harness.Equal(told(r.Timeline)[1:], []string{"Reserved", "Started", "Succeeded"}))
		})
	}
	c.awaitRecord("brief", func(r *views.Record) error { return harness.Equal(r.Runs[0].Log, "hello\n") })
	c.awaitRecord("unseen", func(r *views.Record) error { return harness.Equal(r.Runs[0].Reason, "Unknown") })
	if recording := c.awaitRecording(views.RecordingCurrent); recording.Dropped == 0 || recording.Message == "" {
		c.t.Errorf("The lost outcome does not show in %+v", recording)
	}
	jobHas(c.t, "the loss is counted", regexp.MustCompile(`regatta_history_dropped_total\{reason="unseen"\} [1-9]`).MatchString(c.Hub.Metrics()), true)
}

func (c chronicle) awaitNoWorkload(job string) {
	c.t.Helper()
	harness.Eventually(c.t, "the Workload of "+job+" is gone", func() error { return harness.Equal(c.Hub.Workload(job) == nil, true) })
}

func (c chronicle) awaitRecording(states ...views.RecordingState) (recording *views.Recording) {
	c.t.Helper()
	harness.Eventually(c.t, fmt.Sprint("the history is one of ", states), func() (err error) {
		if recording, err = c.views.Recording(c.t.Context(), c.Namespace); err == nil && !slices.Contains(states, recording.State) {
			err = fmt.Errorf("it is %+v", recording)
		}
		return err
	})
	return recording
}

// auditThroughAFollower acts on the fleet while the replica that answers the webhooks does not lead.
func (c chronicle) auditThroughAFollower(settings string) {
	c.Hub.Reconfigure(settings + "\nleaderElection: {leaderElect: true, retryPeriod: 200ms}")
	first := c.Hub.Sandbox().Controller
	second, err := c.Hub.Sandbox().AddReplica(c.t.Context())
	c.must(err)
	defer second.Stop()
	first.Stop()
	harness.Eventually(c.t, "the second replica leads", func() error {
		leads, err := second.Deciding(c.t.Context())
		return errors.Join(err, harness.Equal(leads, true))
	})
	c.must(first.Start(c.t.Context()))
	c.Hub.Sandbox().RedialWebhooks()
	c.awaitRecording(views.RecordingCurrent)

	olga, eve := c.as(c.Scoped("olga"), "system:masters"), c.as(c.Scoped("eve"), "system:masters")
	// One that cannot be reached may be declared gone.
	worker := &kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: c.Scoped("far")}}
	worker.Spec.ClusterSource.KubeConfig = &kueue.KubeConfig{Location: "none", LocationType: kueue.SecretLocationType}
	harness.Eventually(c.t, "the webhooks answer again", func() error { return c.Hub.TryCreate(worker) })
	hub := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "kueue-system"}}
	c.t.Cleanup(func() {
		_ = c.Hub.Client.Patch(context.Background(), hub, client.RawPatch("application/merge-patch+json",
			fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, regatta.PausedAnnotation))) // Only a failed test has left it paused.
	})
	// A replica answers the webhooks a moment before its watches run, and names nobody until they do.
	pia := c.as(c.Scoped("pia"), "system:masters")
	harness.Eventually(c.t, "the follower names who acts", func() error {
		err := errors.Join(pia.annotate(worker, regatta.CordonAnnotation, `"true"`), pia.annotate(worker, regatta.CordonAnnotation, "null"))
		audit, readErr := c.views.Audit(c.t.Context(), 0, 0)
		if err := errors.Join(err, readErr); err != nil {
			return err
		}
		return harness.Equal(slices.ContainsFunc(audit.Items, func(e views.Entry) bool { return e.User == c.Scoped("pia") }), true)
	})
	var want []string
	for _, act := range []struct {
		on         client.Object
		key, value string
		what       views.Happening
	}{
		{worker, regatta.CordonAnnotation, `"true"`, views.WorkerCordoned},
		{worker, regatta.DrainAnnotation, `"now"`, views.WorkerDrained},
		{worker, regatta.GoneAnnotation, `"true"`, views.WorkerDeclaredGone},
		{hub, regatta.PausedAnnotation, `"true"`, views.QueuePaused},
		{hub, regatta.PausedAnnotation, "null", views.QueueResumed},
	} {
		c.must(eve.annotate(act.on, act.key, act.value, client.DryRunAll))
		c.must(olga.annotate(act.on, act.key, act.value))
		want = slices.Insert(want, 0, string(act.what)+" by "+c.Scoped("olga"))
		harness.Eventually(c.t, "the audit has the act", func() error {
			audit, err := c.views.Audit(c.t.Context(), 0, len(want))
			if err != nil {
				return err
			}
			return harness.Equal(told(audit.Items), want)
		})
	}
	jobHas(c.t, "the follower heard them", regexp.MustCompile(`webhook_requests_total\{code="200",webhook="/witness"\} [1-9]`).MatchString(c.Hub.Metrics()), true)
}
