package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// enqueue submits jobs one after the other, each once the last has its quota on the hub.
func enqueue(s *harness.Scene, prefix string, count int, options ...harness.JobOption) (names []string) {
	for i := range count {
		name := s.Hub.Submit(fmt.Sprintf("%s-%02d", prefix, i), options...).Name
		s.Hub.AwaitWorkload(name, harness.True(kueue.WorkloadQuotaReserved))
		names = append(names, name)
	}
	return names
}

// queuedOn returns a check that the hub's copies which wait on worker are those of these jobs.
func queuedOn(s *harness.Scene, worker *harness.Cluster, jobs ...string) func() error {
	return func() error {
		var got []string
		for _, wl := range harness.List(s.Hub, &kueue.WorkloadList{}).Items {
			if remote := harness.Get[kueue.Workload](worker, wl.Name); remote != nil && !workload.IsReserved(remote) {
				got = append(got, metav1.GetControllerOf(&wl).Name)
			}
		}
		return harness.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(jobs)))
	}
}

func promote(s *harness.Scene, job string, priority int32) {
	harness.Update(s.Hub, s.Hub.Workload(job), func(wl *kueue.Workload) { wl.Spec.Priority = &priority })
}

func TestWaitingJobsHoldNoCopyAndGetRoomByPriority(t *testing.T) {
	s := harness.New(t)
	s.Workers = s.Workers[:2]
	s.Federate(100, 1)
	running := enqueue(s, "running", 2)
	first, second := s.Running(running[0]), s.Running(running[1])
	waiting := enqueue(s, "waiting", 3)
	s.Hub.Submit("urgent", harness.Priority(s.Hub.PriorityClass("high", 10)))
	awaitCheckMessage(t, s, "urgent", "it waits for room")
	for _, worker := range s.Workers {
		for _, remote := range harness.Seen[kueue.Workload](worker) {
			if !strings.Contains(remote.Name, "running") {
				t.Fatalf("%s got a copy of %s", worker.Name, remote.Name)
			}
		}
	}

	promote(s, waiting[2], 5)
	completeOn(s, first, running[0])
	awaitRunOn(t, s, "urgent", first)
	completeOn(s, second, running[1])
	awaitRunOn(t, s, waiting[2], second)
	completeOn(s, first, "urgent")
	awaitRunOn(t, s, waiting[0], first)
}

func TestANewMembersRoomGoesByPriority(t *testing.T) {
	s := harness.New(t)
	full, added := s.Workers[0], s.Workers[1]
	full.Queue(harness.MainQueue, 1)
	added.Queue(harness.MainQueue, 1)
	s.Hub.Queue(harness.MainQueue, 100, harness.Checks(s.MultiKueue("fleet", full)))
	enqueue(s, "job", 8)
	s.Hub.Submit("urgent", harness.Priority(s.Hub.PriorityClass("high", 10)))
	awaitCheckMessage(t, s, "urgent", "it waits for room")
	harness.Update(s.Hub, harness.Get[kueue.MultiKueueConfig](s.Hub, s.Scoped("fleet")), func(config *kueue.MultiKueueConfig) {
		config.Spec.Clusters = append(config.Spec.Clusters, added.Name)
	})
	awaitRunOn(t, s, "urgent", added)
}

func TestOnlyTheFirstTenJobsQueueOnAContestedWorker(t *testing.T) {
	s := harness.New(t)
	s.Workers = s.Workers[:1]
	worker := s.Workers[0]
	s.Federate(100, 1)
	worker.Fill()
	jobs := enqueue(s, "job", 12)
	harness.Eventually(t, "the first ten have copies", queuedOn(s, worker, jobs[:10]...))

	promote(s, jobs[11], 5)
	harness.Eventually(t, "a more urgent one displaces the last", queuedOn(s, worker, append(jobs[:9:9], jobs[11])...))
	promote(s, jobs[3], 7)
	harness.Eventually(t, "a new priority reaches the copy", func() error { return harness.Equal(workload.Priority(worker.Workload(jobs[3])), 7) })
	worker.Free()
	s.Running(jobs[3])
}

func TestWorkersThatCannotTakeAJobGetNoCopyUntilTheyCan(t *testing.T) {
	s := harness.New(t)
	busy, small, bare := s.Workers[0], s.Workers[1], s.Workers[2]
	busy.Queue(harness.MainQueue, 2)
	small.Queue(harness.MainQueue, 1)
	s.Hub.Queue(harness.MainQueue, 100, harness.Checks(s.MultiKueue("fleet", s.Workers...)))
	jobs := enqueue(s, "job", 3, harness.CPUs(2))
	awaitCheckMessage(t, s, jobs[1], "On worker-2, it needs more cpu")
	awaitCheckMessage(t, s, jobs[1], "has no LocalQueue")
	if seen := slices.Concat(harness.Seen[kueue.Workload](small), harness.Seen[kueue.Workload](bare)); len(seen) > 0 {
		t.Errorf("%s was sent where it could never run", seen[0].Name)
	}

	bare.Queue(harness.MainQueue, 2)
	awaitRunOn(t, s, jobs[1], bare)
	harness.Update(small, small.ClusterQueue(harness.MainQueue), harness.Quotas(harness.Quota(small.Flavor("default"), 2)))
	awaitRunOn(t, s, jobs[2], small)
}

func TestWorkerThatLacksAKindStaysActiveAndGetsNoSuchJobs(t *testing.T) {
	s := harness.Alone(t, impatient)
	s.Workers = s.Workers[:1]
	worker := s.Workers[0]
	s.Federate(10, 4)
	access, err := clientcmd.RESTConfigFromKubeConfig(worker.Sandbox().HubAccess)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := url.Parse(access.Host)
	proxy := httputil.NewSingleHostReverseProxy(target)
	if proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(access)); err != nil {
		t.Fatal(err)
	}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	var servesJobs atomic.Bool
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/apis/batch/") && !servesJobs.Load() {
			http.NotFound(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	defer front.CloseClientConnections()
	authority, _ := cert.EncodeCertificates(front.Certificate())
	defer useKubeconfig(s, worker, hubAccess(t, s, worker, func(cluster *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
		cluster.Server, cluster.CertificateAuthorityData = front.URL, authority
	}))()

	awaitRegistration(s, worker, connected, includes(kueue.MultiKueueClusterActive, "does not serve jobs.batch"))
	s.Hub.Submit("job")
	awaitJobEvent(t, s.Hub, "job", "NoWorkerCanTakeIt", "does not serve its kind")
	servesJobs.Store(true)
	completeOn(s, worker, "job")
	s.Clean()
}

func TestGangStartsDespiteAStreamOfSmallJobs(t *testing.T) {
	s := harness.New(t)
	s.Workers = s.Workers[:2]
	s.Federate(100, 2)
	small := enqueue(s, "early", 4)
	s.Hub.Submit("gang", harness.Pods(2))
	s.Hub.AwaitWorkload("gang", harness.True(kueue.WorkloadQuotaReserved))
	small = append(small, enqueue(s, "stream", 8)...)

	// Ending one run on each worker in turn, no worker is ever free by chance.
	ended := map[string]bool{}
	for turn := 0; s.Hub.Workload("gang").Status.ClusterName == nil; turn++ {
		if turn > 4 {
			t.Fatalf("The gang still waits, and these started: %v", s.Started())
		}
		worker := s.Workers[turn%2]
		var job string
		harness.Eventually(t, worker.Name+" has a run to end, or the gang", func() error {
			i := slices.IndexFunc(small, func(job string) bool { return !ended[job] && len(worker.Pods(job)) > 0 })
			if job = ""; i >= 0 {
				job = small[i]
			} else if s.Hub.Workload("gang").Status.ClusterName == nil {
				return errors.New("it has neither")
			}
			return nil
		})
		if job != "" {
			completeOn(s, worker, job)
			ended[job] = true
		}
	}
	s.Running("gang")
}

func TestAnEarmarkThatGainsNothingMoves(t *testing.T) {
	s := harness.New(t)
	s.Workers = s.Workers[:2]
	s.Federate(100, 3)
	nearest, other := s.Workers[0], s.Workers[1]
	startOn(s, nearest, s.NewJob("long"))
	startOn(s, other, s.NewJob("longer", harness.CPUs(2)))
	harness.Await[kueue.ClusterQueue](nearest, s.Scoped(harness.MainQueue), harness.True(kueue.ClusterQueueActive))
	s.Hub.Submit("gang", harness.Pods(3))
	awaitCheckMessage(t, s, "gang", "On "+nearest.Name+", quota is set aside")

	small := enqueue(s, "small", 2)
	awaitRunOn(t, s, small[0], other)
	awaitCheckMessage(t, s, small[1], "it waits for room")
	setPolicy(t, s, regatta.DispatchPolicySpec{EarmarkTimeout: new(duration(5 * time.Second))})
	awaitRunOn(t, s, small[1], nearest)
}

func TestHubReclaimsFromOneWorkerAndWastesNoVictim(t *testing.T) {
	s := harness.New(t)
	fleet := s.MultiKueue("fleet", s.Workers...)
	for _, worker := range s.Workers {
		worker.LocalQueue("guest", worker.Queue("owner", 2).Name)
	}
	reclaims := harness.Preempts(kueue.ClusterQueuePreemption{ReclaimWithinCohort: kueue.PreemptionPolicyAny})
	s.Hub.Queue("owner", 6, harness.Checks(fleet), harness.Cohort(s.Scoped("all")), reclaims)
	s.Hub.Queue("guest", 0, harness.Checks(fleet), harness.Cohort(s.Scoped("all")))
	runsOn := map[string]*harness.Cluster{}
	for _, job := range enqueue(s, "borrower", 6, harness.InQueue("guest")) {
		runsOn[job] = s.Running(job)
	}
	victims := func() (jobs []string) {
		for job := range runsOn {
			if everMet(s, job, harness.True(kueue.WorkloadPreempted)) == nil {
				jobs = append(jobs, job)
			}
		}
		return jobs
	}

	s.Hub.Submit("too-wide", harness.InQueue("owner"), harness.Pods(3))
	s.Hub.AwaitWorkload("too-wide", harness.False(kueue.WorkloadQuotaReserved, "NoRoomAfterPreemption"))
	if evicted := victims(); len(evicted) > 0 {
		t.Fatalf("%v were evicted for a job that no worker could fit", evicted)
	}

	s.Hub.Submit("gang", harness.InQueue("owner"), harness.Pods(2))
	winner := s.Running("gang")
	harness.Consistently(t, "the victims are the two that ran there", func() error {
		evicted := victims()
		if len(evicted) != 2 || runsOn[evicted[0]] != winner || runsOn[evicted[1]] != winner {
			return fmt.Errorf("they are %v", evicted)
		}
		return nil
	})
}

func TestWeightsShareTheFleetThoughTheHubsQuotaExceedsIt(t *testing.T) {
	s := harness.Configured(t, "fairSharing: {}")
	worker := s.Workers[0]
	fleet := s.MultiKueue("fleet", worker)
	worker.LocalQueue("heavy", worker.Queue("light", 4).Name)
	for name, weight := range map[string]int64{"light": 1, "heavy": 3} {
		s.Hub.Queue(name, 100, harness.Checks(fleet), harness.Cohort(s.Scoped("all")), func(cq *kueue.ClusterQueue) {
			cq.Spec.FairSharing = &kueue.FairSharing{Weight: resource.NewQuantity(weight, resource.DecimalSI)}
		})
	}
	s.Hub.Submit("blocker", harness.InQueue("light"), harness.CPUs(4))
	s.Running("blocker")
	light, heavy := enqueue(s, "light", 4, harness.InQueue("light")), enqueue(s, "heavy", 4, harness.InQueue("heavy"))

	completeOn(s, worker, "blocker")
	for _, job := range slices.Concat(light[:1], heavy[:3]) {
		s.Running(job)
	}
}

func TestTheFlavorThatTheHubChargedRuns(t *testing.T) {
	s := harness.New(t)
	both, spotOnly := s.Workers[0], s.Workers[1]
	offer := func(c *harness.Cluster, cpus int, names ...string) harness.QueueOption {
		var quotas []kueue.FlavorQuotas
		for _, name := range names {
			quotas = append(quotas, harness.Quota(c.Flavor(name), cpus))
		}
		return harness.Quotas(quotas...)
	}
	both.Queue(harness.MainQueue, 0, offer(both, 1, "spot", "owned"))
	spotOnly.Queue(harness.MainQueue, 0, offer(spotOnly, 20, "spot"))
	s.Hub.Queue(harness.MainQueue, 0, offer(s.Hub, 1, "owned", "hubs-own-name"), harness.Checks(s.MultiKueue("fleet", both, spotOnly)))

	s.Hub.Submit("owned")
	awaitRunOn(t, s, "owned", both)
	if got := both.Admitted("owned").Status.Admission.PodSetAssignments[0].Flavors["cpu"]; string(got) != s.Scoped("owned") {
		t.Errorf("It runs in flavor %s", got)
	}
	s.Hub.Submit("unrestricted")
	awaitRunOn(t, s, "unrestricted", spotOnly)
}

func TestIncrementalAndExternalDispatchers(t *testing.T) {
	s := harness.Alone(t, "multiKueue: {dispatcherName: "+config.IncrementalDispatcher+", incrementalDispatcherConfig: {stepSize: 1}}")
	later, first := s.Workers[0], s.Workers[1]
	later.Queue(harness.MainQueue, 4)
	first.Queue(harness.MainQueue, 1)
	s.Hub.Queue(harness.MainQueue, 10, harness.Checks(s.MultiKueue("fleet", first, later)))
	jobs := enqueue(s, "job", 2)
	awaitRunOn(t, s, jobs[0], first)
	awaitCheckMessage(t, s, jobs[1], "later round")

	s.Hub.Reconfigure("multiKueue: {dispatcherName: example.com/mine}")
	awaitCheckMessage(t, s, jobs[1], "the external dispatcher has not nominated it")
	nominate := func(worker *harness.Cluster) {
		patch := fmt.Sprintf(`{"apiVersion":%q,"kind":"Workload","status":{"nominatedClusterNames":[%q]}}`, kueue.GroupVersion, worker.Name)
		if err := s.Hub.Client.Status().Patch(t.Context(), s.Hub.Workload(jobs[1]), client.RawPatch("application/apply-patch+yaml", []byte(patch)),
			client.FieldOwner("example.com/mine")); err != nil {
			t.Fatal(err)
		}
	}
	nominate(first)
	first.Pending(jobs[1])
	nominate(later)
	awaitRunOn(t, s, jobs[1], later)
	harness.AwaitGone[kueue.Workload](first, s.Hub.Workload(jobs[1]).Name)
	if left := s.Hub.Workload(jobs[1]).Status.NominatedClusterNames; len(left) > 0 {
		t.Errorf("The nominations %v outlive the race", left)
	}
	completeOn(s, later, jobs[1])
}
