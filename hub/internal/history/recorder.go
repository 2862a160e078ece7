package history

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"github.com/regatta-fleet/regatta/hub/internal/history/store"
	"github.com/regatta-fleet/regatta/internal/metrics"
)

const (
	backlogBytes = 64 << 20
	batchSize    = 250

	// linger lets the changes of a burst share a transaction.
	linger       = 100 * time.Millisecond
	writeTimeout = 20 * time.Second
	// Migrations may rewrite a large table.
	prepareTimeout = time.Hour
	longestPause   = 2 * time.Second
	farewell       = 5 * time.Second
)

// database is what the recorder needs of a [store.Store].
type database interface {
	Prepare(ctx context.Context, migrate bool) error
	Write(context.Context, store.Batch) error
	Present(context.Context) (map[types.UID]string, error)
	Vanish(ctx context.Context, uids []types.UID, now time.Time) (lost int, err error)
}

// recorder carries changes to the database. Only its own goroutine ever waits for that.
type recorder struct {
	db      database
	migrate bool
	log     logr.Logger
	backlog backlog
	wake    chan struct{}

	// source is set once this replica leads. stale says that the database may lack what it has.
	source atomic.Pointer[source]
	stale  atomic.Bool
	// overflowed says that even a job whose latest version is stored may lack something.
	overflowed atomic.Bool
	catchingUp atomic.Bool

	// failure is nil while the database works.
	failure atomic.Pointer[error]
	// prepared says that it had this release's tables when last asked.
	prepared atomic.Bool
	// pace is how many changes share a transaction. It falls where each statement takes long.
	pace int

	mu sync.Mutex
	// unreported counts the drops that the database has not been told of, besides those in reporting.
	unreported int
	reporting  []store.Loss
}

var errNotYet = errors.New("the hub has yet to connect to it")

func newRecorder(db database, migrate bool, log logr.Logger) *recorder {
	r := &recorder{db: db, migrate: migrate, log: log, backlog: backlog{limit: backlogBytes}, wake: make(chan struct{}, 1), pace: batchSize}
	r.failure.Store(&errNotYet)
	return r
}

// add queues a change. One that finds no room is dropped, unless it is recoverable from the Workload later.
func (r *recorder) add(change store.Change, recoverable bool) {
	if !r.backlog.add(change, time.Now()) {
		r.overflowed.Store(true)
		if r.stale.Store(true); !recoverable {
			r.drop(metrics.HistoryOverflowed)
		}
	}
	r.nudge()
}

func (r *recorder) drop(why metrics.HistoryLoss) {
	metrics.HistoryDropped(why, 1)
	r.mu.Lock()
	r.unreported++
	r.mu.Unlock()
	r.nudge()
}

func (r *recorder) nudge() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// run stores what comes until ctx ends, and then what is left, if the database is quick.
func (r *recorder) run(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		err := r.work(ctx)
		if ctx.Err() != nil {
			break
		}
		if r.note(err); err != nil {
			pause = min(max(2*pause, linger), longestPause)
			continue
		}
		select {
		case <-r.wake:
			pause = linger
		case <-ctx.Done():
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	if err := r.flush(ctx); err != nil {
		left, _ := r.backlog.depth()
		r.log.Info("Some changes did not reach the history, which will catch up on the jobs that still exist", "changes", left, "cause", err.Error())
	}
}

func (r *recorder) work(ctx context.Context) error {
	if r.failure.Load() != nil {
		ctx, cancel := context.WithTimeout(ctx, prepareTimeout)
		defer cancel()
		err := r.db.Prepare(ctx, r.migrate)
		if r.prepared.Store(err == nil); err != nil {
			return err
		}
		// It may have come back from a backup, or empty.
		r.stale.Store(true)
	}
	if err := r.flush(ctx); err != nil {
		return err
	}
	return r.catchUp(ctx)
}

// note logs only a change, however often the same thing fails.
func (r *recorder) note(err error) {
	before := r.failure.Load()
	if err != nil {
		if r.failure.Store(&err); before == nil || (*before).Error() != err.Error() {
			r.log.Info("The history's database is unavailable. Jobs are not affected, and their records wait", "cause", err.Error())
		}
	} else if r.failure.Store(nil); before != nil && before != &errNotYet {
		r.log.Info("The history's database is available again")
	}
}

// flush stores all that waits now. What comes meanwhile has left a nudge.
func (r *recorder) flush(ctx context.Context) error {
	for left, _ := r.backlog.depth(); ; {
		changes, stored := r.backlog.oldest(min(left, r.pace))
		left -= len(changes)
		batch := store.Batch{Changes: changes, Losses: r.losses()}
		if len(batch.Changes)+len(batch.Losses) == 0 {
			return nil
		}
		if err := r.write(ctx, batch); err != nil {
			return err
		}
		stored(time.Now())
		r.mu.Lock()
		r.reporting = nil
		r.mu.Unlock()
	}
}

func (r *recorder) write(ctx context.Context, batch store.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	began := time.Now()
	err := r.db.Write(ctx, batch)
	switch took := time.Since(began); {
	case took > writeTimeout/2:
		r.pace = max(1, r.pace/4)
	case err == nil && took < writeTimeout/8:
		r.pace = min(batchSize, 2*r.pace)
	}
	return err
}

// losses returns the same ones until they are stored, since a write that failed may yet have landed.
func (r *recorder) losses() []store.Loss {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reporting == nil && r.unreported > 0 {
		r.reporting, r.unreported = []store.Loss{{ID: rand.Text(), At: time.Now(), Records: r.unreported}}, 0
	}
	return r.reporting
}

// unstoredLosses counts the drops that only this replica knows of.
func (r *recorder) unstoredLosses() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := r.unreported
	for _, loss := range r.reporting {
		count += loss.Records
	}
	return count
}

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}
