package queues

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestCountersWaitLongerWhileManyQueuesAreBusy(t *testing.T) {
	for busy, want := range map[int]time.Duration{1: time.Second, 10: time.Second, 20: 2 * time.Second, 1000: 3 * time.Second} {
		p, now := pace{delay: time.Second}, time.Unix(0, 0)
		var got time.Duration
		for i := range 2 * busy {
			got = p.delayFor(types.NamespacedName{Name: fmt.Sprint(i % busy)}, now)
		}
		if got != want {
			t.Errorf("With %d busy queues each waits %s, want %s", busy, got, want)
		}
		if got := p.delayFor(types.NamespacedName{Name: "0"}, now.Add(time.Second)); got != time.Second {
			t.Errorf("After %d queues have come to rest, one waits %s", busy, got)
		}
	}
}
