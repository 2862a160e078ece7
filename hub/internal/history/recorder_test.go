package history

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/views"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// unreliable is a real database whose writes can be made to fail.
type unreliable struct {
	*store.Store
	// down refuses writes, hung keeps them until their deadline, and mute loses their answers.
	down, hung, mute atomic.Bool
	writes           atomic.Int32
	// perChange is how long each takes to store.
	perChange atomic.Int64
}

func (u *unreliable) Write(ctx context.Context, batch store.Batch) error {
	u.writes.Add(1)
	switch {
	case u.perChange.Load() > 0 && !sleep(ctx, time.Duration(u.perChange.Load()*int64(len(batch.Changes)))):
		return ctx.Err()
	case u.down.Load():
		return errors.New("it is down")
	case u.hung.Load():
		<-ctx.Done()
		return ctx.Err()
	case u.mute.Load():
		return errors.Join(u.Store.Write(ctx, batch), errors.New("no answer"))
	}
	return u.Store.Write(ctx, batch)
}

// rig runs a history on a clock that moves only when everything waits.
type rig struct {
	t *testing.T
	*History
	db        *unreliable
	logged    atomic.Int32
	workloads atomic.Pointer[[]kueue.Workload]
	stop      func()
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := store.SQLite(filepath.Join(t.TempDir(), "history.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		r := &rig{t: t, History: &History{store: s}, db: &unreliable{Store: s}}
		r.workloads.Store(new([]kueue.Workload))
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) start() {
	r.recorder = newRecorder(r.db, true, funcr.New(func(string, string) { r.logged.Add(1) }, funcr.Options{}))
	r.listener = newListener(r.recorder, 2)
	r.recorder.follow(source{
		list:     func(context.Context) ([]kueue.Workload, error) { return *r.workloads.Load(), nil },
		describe: func(_ context.Context, s facts.Sighting) (store.Change, bool) { return facts.Of(s), true },
	})
	ctx, cancel := context.WithCancel(r.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.recorder.run(ctx)
	}()
	r.stop = func() {
		cancel()
		<-done
	}
	r.pass(time.Second)
}

func (r *rig) pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func (r *rig) expect(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) states() map[views.State]int {
	list, err := r.store.Jobs(r.t.Context(), store.Scope{}, views.Query{GroupBy: views.ByNamespace})
	if err != nil {
		r.t.Fatal(err)
	}
	if len(list.Groups) == 0 {
		return nil
	}
	return list.Groups[0].States
}

func (r *rig) stands() string {
	recording := r.Recording(r.t.Context())
	return fmt.Sprintf("%s, %d dropped", recording.State, recording.Dropped)
}

// newWorkload has succeeded if it is done.
func newWorkload(n int, done bool) kueue.Workload {
	wl := kueue.Workload{ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprint(n)), ResourceVersion: fmt.Sprint(done), CreationTimestamp: metav1.Now()}}
	if done {
		workload.Finish(&wl, kueue.WorkloadFinishedReasonSucceeded, "", time.Now())
	}
	return wl
}

func (r *rig) see(wl kueue.Workload, gone bool) {
	r.recorder.add(facts.Of(facts.Sighting{Workload: &wl, Gone: gone, Now: time.Now()}), !gone)
}

func TestRecordsWaitForTheDatabase(t *testing.T) {
	inRig(t, func(r *rig) {
		r.db.hung.Store(true)
		for n := range 600 {
			r.see(newWorkload(n, false), false)
			r.see(newWorkload(n, true), true)
		}
		r.pass(2 * tolerance)
		r.expect("While it hangs", []any{r.stands(), r.Recording(r.t.Context()).Pending}, []any{"Behind, 0 dropped", 600})
		r.pass(time.Hour)
		r.expect("Much later", []any{r.stands(), r.logged.Load()}, []any{"Unavailable, 0 dropped", int32(1)})
		if _, err := Read(r.History, func(*store.Store) (int, error) { return 0, nil }); err == nil {
			t.Error("It could be read")
		}

		r.db.hung.Store(false)
		r.pass(time.Minute)
		r.expect("Afterwards", []any{r.stands(), r.states()}, []any{"Current, 0 dropped", map[views.State]int{views.Succeeded: 600}})
		writes := r.db.writes.Load()
		r.pass(24 * time.Hour)
		r.expect("At rest", []int32{r.db.writes.Load(), r.logged.Load()}, []int32{writes, 2})
		r.expect("The memory held", r.recorder.backlog.size, 0)
	})
}

func TestOverflowDropsOnlyWhatIsGoneAndCountsItOnce(t *testing.T) {
	inRig(t, func(r *rig) {
		r.db.down.Store(true)
		one := newWorkload(0, true)
		r.recorder.backlog.limit = 10 * sizeOf(facts.Of(facts.Sighting{Workload: &one}))
		for n := range 25 {
			r.see(newWorkload(n, true), true)
		}
		var present []kueue.Workload
		for n := range 300 {
			present = append(present, newWorkload(100+n, false))
			r.see(present[n], false)
		}
		r.workloads.Store(&present)
		r.pass(time.Minute)
		r.expect("While it is down", []any{r.stands(), r.recorder.gauges().Pending}, []any{"Unavailable, 15 dropped", 10})

		r.db.mute.Store(true)
		r.db.down.Store(false)
		r.pass(time.Minute)
		r.db.mute.Store(false)
		r.pass(time.Minute)
		r.expect("Afterwards", []any{r.stands(), r.states()}, []any{"Current, 15 dropped", map[views.State]int{views.Succeeded: 10, views.Queued: 300}})
	})
}

func TestARestartCatchesUp(t *testing.T) {
	inRig(t, func(r *rig) {
		for n := range 3 {
			r.see(newWorkload(n, false), false)
		}
		r.stop()
		r.expect("What an orderly stop stores", r.states(), map[views.State]int{views.Queued: 3})

		r.workloads.Store(&[]kueue.Workload{newWorkload(0, false), newWorkload(1, true), newWorkload(3, true)})
		r.start()
		r.expect("After it", []any{r.stands(), r.states()},
			[]any{"Current, 1 dropped", map[views.State]int{views.Queued: 1, views.Succeeded: 2, views.Cancelled: 1}})

		r.stop()
		writes := r.db.writes.Load()
		r.start()
		r.expect("After one with nothing to catch up on", []any{r.stands(), r.db.writes.Load()}, []any{"Current, 1 dropped", writes})
	})
}

func TestAChangeDuringAWriteIsNotLost(t *testing.T) {
	b, now := backlog{limit: backlogBytes}, time.Now()
	b.add(store.Change{UID: "a", Entries: []store.Entry{{ID: "1"}}}, now)
	b.add(store.Change{UID: "b"}, now)
	_, stored := b.oldest(2)
	b.add(store.Change{UID: "a", Entries: []store.Entry{{ID: "1", Asked: now, Entry: views.Entry{User: "ann"}}, {ID: "2"}}}, now)
	stored(now)
	if left, _ := b.oldest(2); len(left) != 1 || len(left[0].Entries) != 2 || left[0].Entries[0].User != "ann" {
		t.Errorf("What is left is %+v", left)
	}
}

func TestPruningKeepsItsSchedule(t *testing.T) {
	for enabled, want := range map[bool]int{true: 0, false: 1} {
		inRig(t, func(r *rig) {
			r.config.Pruning = config.Pruning{
				Enabled: &enabled, Schedule: "30 2 * * *", BatchSize: 10, MaxAge: metav1.Duration{Duration: time.Hour}, Timeout: metav1.Duration{Duration: time.Minute},
			}
			go func() { r.expect("Pruning's error", r.prune(r.t.Context()), nil) }()
			// The clock starts at midnight.
			r.see(newWorkload(0, true), true)
			r.pass(2 * time.Hour)
			r.expect("Before its time", r.states()[views.Succeeded], 1)
			r.pass(time.Hour)
			r.expect(fmt.Sprint("After it, with pruning ", enabled), r.states()[views.Succeeded], want)
		})
	}
}

func TestAHistoryThatIsOffSaysHowToGetOne(t *testing.T) {
	var h *History
	_, err := Read(h, func(*store.Store) (int, error) { return 0, nil })
	if recording := h.Recording(t.Context()); recording.State != views.RecordingOff || !strings.Contains(fmt.Sprint(err), "history.enabled") {
		t.Errorf("It is %+v, and reading gives %v", recording, err)
	}
}

func TestADistantDatabaseGetsSmallerBatches(t *testing.T) {
	inRig(t, func(r *rig) {
		r.db.perChange.Store(int64(time.Second))
		for n := range batchSize {
			r.see(newWorkload(n, true), true)
		}
		r.pass(time.Hour)
		r.expect("Afterwards", []any{r.stands(), r.states()}, []any{"Current, 0 dropped", map[views.State]int{views.Succeeded: batchSize}})
	})
}

func TestADatabaseThatOnlyReadsIsReportedOnce(t *testing.T) {
	inRig(t, func(r *rig) {
		r.db.down.Store(true)
		r.workloads.Store(&[]kueue.Workload{newWorkload(0, false)})
		r.recorder.recheck()
		r.pass(time.Minute)
		r.expect("The lines logged, and whether it may be pruned", []any{r.logged.Load(), r.recorder.prepared.Load()}, []any{int32(1), true})
	})
}
