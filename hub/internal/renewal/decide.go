package renewal

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/regatta-fleet/regatta/internal/credential"
)

// retryInterval gives even the shortest token a dozen tries.
const retryInterval = 30 * time.Second

// A step is what to do about one worker's token. The zero value is nothing.
type step struct {
	renew bool
	// again is when to decide anew if the Secret has not changed by then, or zero for never.
	again time.Duration
}

// decide takes the worker's Secret, which is nil if it has none with the renew label.
// The token's own expiry plays no part, since that is by the worker's clock.
func decide(secret *corev1.Secret, now time.Time) step {
	if secret == nil {
		return step{}
	}
	if wait := credential.Due(secret).Sub(now); wait > 0 {
		return step{again: wait}
	}
	return step{renew: true, again: retryInterval}
}
