// Package armada serves Armada's Queues on a hub. Each becomes a ClusterQueue and a
// LocalQueue, and its permissions are enforced when jobs are written.
//
// Start at plan, which says what a Queue becomes, and at needs, which says what verbs a
// write takes. Both are pure. Callers can rely on three things:
//   - A ClusterQueue or LocalQueue that was not made for a Queue is never changed.
//   - A Queue has no finalizer, so nothing waits for this controller once it is gone.
//   - A write to a job in another queue is answered from caches, once they have filled.
package armada

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	armadaapi "github.com/regatta-fleet/regatta/api/armada/v1alpha1"
	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

var queueKind = armadaapi.GroupVersion.WithKind("Queue")

// Setup adds the controller and the webhooks to mgr, if cfg switches them on.
func Setup(mgr manager.Manager, cfg config.Armada, store *jobstore.Store) error {
	if !cfg.Enabled {
		return nil
	}
	if _, err := mgr.GetRESTMapper().RESTMapping(queueKind.GroupKind(), queueKind.Version); err != nil {
		return fmt.Errorf("regatta.tenancy.armada needs the CRD that the chart value tenancy.armada.enabled installs: %w", err)
	}
	authorizer, err := NewAuthorizer(mgr, cfg)
	if err != nil {
		return err
	}
	g := &guard{Authorizer: authorizer, jobs: store, server: mgr.GetAPIReader(), mapper: mgr.GetRESTMapper()}
	for path, handler := range map[string]admission.HandlerFunc{
		"/validate/armada-queue":      reviewQueue,
		"/validate/armada-queued":     g.failingClosed,
		"/validate/armada-unlabelled": g.failingOpen,
	} {
		mgr.GetWebhookServer().Register(path, &admission.Webhook{Handler: handler})
	}
	return setupReconciler(mgr)
}
