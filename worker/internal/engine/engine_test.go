package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/admit"
	"github.com/regatta-fleet/regatta/internal/workload"
)

var errNoAnswer = errors.New("no answer")

func TestWritesOverABadNetwork(t *testing.T) {
	r := newRig(t)
	for name, test := range map[string]func(*testing.T, queue){
		"lands-late":    unansweredWriteLandsLate,
		"lost":          lostWriteIsSentAgain,
		"refused":       refusedWriteFreesItsQuota,
		"namesake":      writeMissesANamesake,
		"edited":        editVoidsADecision,
		"early-victim":  victimWhoseReservationIsInFlight,
		"out-of-reach":  unstoppableWorkloadIsSpared,
		"no-site":       preemptorWaitsForASite,
		"lagging-cache": laggingCacheIsWaitedFor,
		"long-backlog":  newestIsFoundPastTheFirstPage,
	} {
		t.Run(name, func(t *testing.T) { test(t, r.queue(t, name)) })
	}
}

func unansweredWriteLandsLate(t *testing.T, q queue) {
	attempts := make(chan func() (*http.Response, error), 100)
	q.network.faults.Store("unanswered", fault(func(deliver func() (*http.Response, error)) (*http.Response, error) {
		attempts <- deliver
		return nil, errNoAnswer
	}))
	q.submit("unanswered", "1", 0)
	deliverFirst := <-attempts
	<-attempts
	q.submit("second", "1", 0)
	q.await("second", kueue.WorkloadWaitingForQuota)

	response, err := deliverFirst()
	must(t, err)
	must(t, response.Body.Close())
	first := q.await("unanswered", kueue.WorkloadQuotaReserved)
	q.await("second", kueue.WorkloadWaitingForQuota)

	must(t, q.client.Delete(t.Context(), first))
	q.await("second", kueue.WorkloadQuotaReserved)
}

func lostWriteIsSentAgain(t *testing.T, q queue) {
	q.network.faults.Store("lost", fault(func(func() (*http.Response, error)) (*http.Response, error) {
		q.network.faults.Delete("lost")
		return nil, errNoAnswer
	}))
	q.submit("lost", "1", 0)
	if wl := q.await("lost", kueue.WorkloadQuotaReserved); len(wl.Status.NominatedClusterNames) != 1 {
		t.Errorf("The reservation lacks the hub's nomination: %+v", wl.Status)
	}
	if _, told := q.hub.abandoned.Load("lost"); !told {
		t.Error("The hub was not told that its first nomination was lost")
	}
}

func refusedWriteFreesItsQuota(t *testing.T, q queue) {
	const refusal = `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Forbidden","code":403,"message":"not on Fridays"}`
	refused := make(chan struct{}, 100)
	q.network.faults.Store("refused", fault(func(func() (*http.Response, error)) (*http.Response, error) {
		refused <- struct{}{}
		return &http.Response{
			StatusCode: http.StatusForbidden,
			Header:     http.Header{"Content-Type": {"application/json"}},
			Body:       io.NopCloser(strings.NewReader(refusal)),
		}, nil
	}))
	q.submit("refused", "1", 0)
	<-refused
	second := q.submit("second", "1", 0)
	q.await("second", kueue.WorkloadQuotaReserved)

	q.network.faults.Delete("refused")
	must(t, q.client.Delete(t.Context(), second))
	q.await("refused", kueue.WorkloadQuotaReserved)
}

func writeMissesANamesake(t *testing.T, q queue) {
	release := q.delay("reused", func() { q.submit("reused", "1", 0) })
	must(t, q.client.Delete(t.Context(), q.get("reused")))
	q.submit("reused", "2", 0)
	release()
	q.await("reused", kueue.WorkloadExceedsMaxQuota)
	q.submit("second", "1", 0)
	q.await("second", kueue.WorkloadQuotaReserved)
}

func editVoidsADecision(t *testing.T, q queue) {
	release := q.delay("edited", func() { q.submit("edited", "1", 0) })
	wl := q.get("edited")
	wl.Spec.PodSets[0].Count = 2
	must(t, q.client.Update(t.Context(), wl))
	release()
	q.await("edited", kueue.WorkloadExceedsMaxQuota)
	q.submit("second", "1", 0)
	q.await("second", kueue.WorkloadQuotaReserved)
}

func victimWhoseReservationIsInFlight(t *testing.T, q queue) {
	release := q.delay("early", func() { q.submit("early", "1", 0) })
	q.submit("urgent", "1", 1)
	eventually(t, "urgent has an answer", func() bool { return len(q.get("urgent").Status.Conditions) > 0 })
	release()
	eventually(t, "early is evicted", func() bool { return workload.IsEvicted(q.get("early")) })
	q.await("urgent", kueue.WorkloadWaitingForPreemptedWorkloads)

	victim := q.get("early")
	workload.Release(victim, time.Now())
	must(t, q.client.Status().Update(t.Context(), victim))
	q.await("urgent", kueue.WorkloadQuotaReserved)
	q.await("early", kueue.WorkloadWaitingForQuota)
}

func unstoppableWorkloadIsSpared(t *testing.T, q queue) {
	q.hub.unreachable.Store("far", true)
	q.submit("far", "1", 0)
	q.await("far", kueue.WorkloadQuotaReserved)
	q.submit("urgent", "1", 1)
	q.await("urgent", kueue.WorkloadWaitingForQuota)
	if workload.IsEvicted(q.get("far")) {
		t.Fatal("A Workload was evicted although that frees nothing")
	}

	q.hub.unreachable.Delete("far")
	eventually(t, "far is evicted", func() bool { return workload.IsEvicted(q.get("far")) })
}

func preemptorWaitsForASite(t *testing.T, q queue) {
	q.hub.sites.Store("homeless", []admit.Site{})
	q.hub.sites.Store("gang", []admit.Site{})
	q.submit("small", "1", 0)
	q.await("small", kueue.WorkloadQuotaReserved)
	q.submit("homeless", "1", 2)
	refused := q.await("homeless", admit.NoRoomAfterPreemption)
	q.submit("gang", "1", 1)
	q.await("gang", admit.NoRoomAfterPreemption)

	q.hub.sites.Store("gang", []admit.Site{{Name: "worker"}})
	eventually(t, "small is evicted", func() bool { return workload.IsEvicted(q.get("small")) })
	if len(q.hub.claimed) != 1 || <-q.hub.claimed != "gang at worker" {
		t.Fatal("The hub was not told of the claim, once, before the eviction")
	}
	must(t, q.client.Delete(t.Context(), q.get("small")))
	q.await("gang", kueue.WorkloadQuotaReserved)
	eventually(t, "the hub is told again", func() bool { return len(q.hub.claimed) > 0 })
	if claims := <-q.hub.claimed; claims != "" {
		t.Errorf("Room is still held for %s", claims)
	}
	if q.get("homeless").ResourceVersion != refused.ResourceVersion {
		t.Error("A Workload was written to although its reason stayed the same")
	}
}

func laggingCacheIsWaitedFor(t *testing.T, q queue) {
	q.network.watches.Lock()
	q.submit("unseen", "1", 0)
	briefly, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	err := q.engine.catchUp(briefly)
	q.network.watches.Unlock()

	if err == nil {
		t.Error("A cache that lacks a Workload counted as caught up")
	}
	must(t, q.engine.catchUp(t.Context()))
}

func newestIsFoundPastTheFirstPage(t *testing.T, q queue) {
	// Unseen, none of them is written to again.
	q.network.watches.Lock()
	defer q.network.watches.Unlock()
	for i := range listPage {
		q.submit(fmt.Sprint("earlier-", i), "2", 0)
	}
	last := q.submit("last", "2", 0)

	newest, err := q.engine.newestWorkload(t.Context())
	must(t, err)
	if isNewer(last, newest) {
		t.Errorf("%s is taken for the newest Workload, though another came after it", newest.GetName())
	}
	must(t, q.client.DeleteAllOf(t.Context(), last, client.InNamespace(q.name)))
}
