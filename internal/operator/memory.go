package operator

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections the heap may grow by growthPercent, and by leastGrowth in any case.
// Go's default lets it double. A small heap is then collected every few jobs in a burst,
// and a long backlog takes twice the memory that its caches need.
const (
	growthPercent = 25
	leastGrowth   = 32 << 20
)

// PaceCollector sets how often this process collects garbage from now on, unless GOGC says.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		repace(struct{}{})
	}
}

// repace runs again after the next collection, which finds a new object unreachable.
func repace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), repace, struct{}{})
}

func percentFor(live uint64) int {
	// The runtime paces a smaller heap as if it were this large.
	const smallestHeap = 4 << 20
	return int(max(growthPercent, 100*leastGrowth/max(live, smallestHeap)))
}
