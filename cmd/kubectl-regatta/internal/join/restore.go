package join

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

const restoreTimeout = 30 * time.Second

// restore gives the hub back the way to the worker that p replaced, even after Ctrl-C.
// With one that does not work, the hub would write off the jobs that run there.
func (s Session) restore(ctx context.Context, p plan) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	return retry.OnError(retry.DefaultRetry, raced, func() error {
		cluster, err := find[kueue.MultiKueueCluster](ctx, s.Hub, "", p.mark.name)
		if err != nil {
			return err
		}
		secret, err := s.secret(ctx, p.mark.name)
		if err != nil {
			return err
		}
		return s.onHub(ctx, p.undo(cluster, secret)...)
	})
}

// giveUp restores what p replaced. It prints how that went, since after Ctrl-C no error is shown.
func (s Session) giveUp(ctx context.Context, p plan) {
	if err := s.restore(ctx, p); err != nil {
		s.Say(fmt.Sprintf("The hub's earlier way to worker %q could not be restored: %v. Join again with an address that works, before its jobs are written off.", p.mark.name, err))
		return
	}
	s.Say(fmt.Sprintf("The hub keeps its earlier way to worker %q.", p.mark.name))
}

// undo returns the changes that take p back from the objects as they are now. Either may be nil.
func (p plan) undo(cluster *kueue.MultiKueueCluster, secret *corev1.Secret) (changes []change) {
	// The cluster is first, so that it never names a Secret that has gone.
	if earlier, _ := p.cluster.before.(*kueue.MultiKueueCluster); earlier != nil && cluster != nil && cluster.UID == earlier.UID {
		restored := cluster.DeepCopy()
		restored.Spec.ClusterSource = earlier.Spec.ClusterSource
		restored.Annotations = takeFrom(earlier.Annotations, restored.Annotations, regatta.WorkerAnnotation)
		changes = append(changes, change{cluster, restored, "restored"})
	}
	switch earlier, _ := p.secret.before.(*corev1.Secret); {
	case secret == nil:
	case earlier == nil && p.mark.isOn(secret):
		changes = append(changes, change{before: secret})
	case earlier != nil && earlier.UID == secret.UID:
		changes = append(changes, change{secret, withAccessOf(earlier, secret), "restored"})
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.verb() == "unchanged" })
}

// withAccessOf returns secret with all that join writes as it is in model.
func withAccessOf(model, secret *corev1.Secret) *corev1.Secret {
	secret = secret.DeepCopy()
	secret.Data = takeFrom(model.Data, secret.Data, kueue.MultiKueueConfigSecretKey)
	secret.Labels = takeFrom(model.Labels, secret.Labels, regatta.RenewLabel)
	secret.Annotations = takeFrom(model.Annotations, secret.Annotations, regatta.WorkerAnnotation, regatta.TokenLifetimeAnnotation, regatta.RenewAtAnnotation)
	return secret
}

// takeFrom makes those keys in target what they are in model, be that absent.
func takeFrom[V any](model, target map[string]V, keys ...string) map[string]V {
	if target == nil {
		target = map[string]V{}
	}
	for _, key := range keys {
		if value, has := model[key]; has {
			target[key] = value
		} else {
			delete(target, key)
		}
	}
	return target
}
