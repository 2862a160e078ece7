package history

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/hub/internal/history/facts"
)

const (
	// wishLife is how long an act may take to show after it was asked for.
	wishLife = 30 * time.Second
	// mostWishes bounds each of the witness's two generations.
	mostWishes = 50_000
	// longestName bounds what one request has it remember.
	longestName = 512
)

// witness is a webhook that allows everything, and remembers who asked for what.
//
// A request may yet be refused by another webhook, or lose a conflict. So nothing is
// recorded here: when an act shows on an object, [History.attest] asks whose it was.
type witness struct {
	mu            sync.Mutex
	recent, older map[facts.Wish]asker
	rotated       time.Time
}

type asker struct {
	user string
	at   time.Time
}

// Handle implements admission.Handler.
func (w *witness) Handle(_ context.Context, request admission.Request) admission.Response {
	before, after := target(request, request.OldObject.Raw), target(request, request.Object.Raw)
	if !ptr.Deref(request.DryRun, false) && before != nil && (after != nil || request.Operation == admissionv1.Delete) {
		w.remember(facts.WishesOf(before, after), asker{fmt.Sprintf("%.*s", longestName, request.UserInfo.Username), time.Now()})
	}
	return admission.Allowed("")
}

// target returns nil if there is no object, or none that can be read.
func target(request admission.Request, raw []byte) *facts.Target {
	var t facts.Target
	if json.Unmarshal(raw, &t) != nil || t.UID == "" || len(t.UID)+len(t.ResourceVersion) > longestName {
		return nil
	}
	if request.Kind.Group == kueue.Group && request.Kind.Kind == "Workload" {
		var wl struct{ Spec facts.WorkloadSpec }
		if json.Unmarshal(raw, &wl) == nil {
			t.Workload = &wl.Spec
		}
	}
	return &t
}

// remember replaces an earlier asker, whose request must have failed if this one still has anything to do.
func (w *witness) remember(wishes []facts.Wish, by asker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if by.at.Sub(w.rotated) > wishLife || len(w.recent) >= mostWishes {
		w.recent, w.older, w.rotated = map[facts.Wish]asker{}, w.recent, by.at
	}
	for _, wish := range wishes {
		w.recent[wish] = by
	}
}

// whoAsked returns the last to have made one of the wishes, and forgets them.
func (w *witness) whoAsked(wishes []facts.Wish, now time.Time) (user string, at time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, generation := range []map[facts.Wish]asker{w.recent, w.older} {
		for _, wish := range wishes {
			if by := generation[wish]; by.at.After(at) && now.Sub(by.at) <= wishLife {
				user, at = by.user, by.at
			}
			delete(generation, wish)
		}
	}
	return user, at
}
