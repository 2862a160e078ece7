package armada

import (
	"context"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/reads"
)

// QueueOf names the Queue of a ClusterQueue as namespace/name, or returns "".
func QueueOf(cq metav1.Object) string {
	if owner, owned := ownerOf(cq); owned {
		return owner.String()
	}
	return ""
}

// Enabled reports whether Queues have a say at all.
func (a *Authorizer) Enabled() bool { return a.config.Enabled }

// MayWatchPast reports whether user may see the jobs that were in a Queue, as [QueueOf] named it.
// One that was deleted grants nothing, so only the override opens its history.
func (a *Authorizer) MayWatchPast(ctx context.Context, user authenticationv1.UserInfo, queue string) (bool, error) {
	namespace, name, _ := strings.Cut(queue, "/")
	q, err := reads.Find[armadaapi.Queue](ctx, a.reader.Trusting(), client.ObjectKey{Namespace: namespace, Name: name})
	if err != nil {
		return false, err
	}
	if q == nil {
		q = &armadaapi.Queue{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	}
	return a.allows(ctx, q, user, armadaapi.Watch)
}
