package operator

import "testing"

func TestASmallHeapMayGrowFurtherThanALargeOne(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 16 << 20: 200, 64 << 20: 50, 8 << 30: growthPercent} {
		if got := percentFor(live); got != want {
			t.Errorf("A heap of %d MiB may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
}
