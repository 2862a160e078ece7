package certificates

import (
	"context"
	"crypto/tls"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// recheckInterval is how often the Secret is read when nothing else prompts it.
const recheckInterval = 10 * time.Minute

// selfManaged is a certificate that the replicas issue themselves and share in a Secret.
//
// It uses cert-controller to issue, but not its rotator, which starts only once
// the caches are full, lists every Secret, and waits for a kubelet's mount. No
// Secret is watched here: whoever replaces the authority also changes the
// webhook configurations, and that sends the other replicas to read it.
type selfManaged struct {
	secret, service types.NamespacedName
	client          client.Client // uncached
	current         atomic.Pointer[tls.Certificate]
}

func newSelfManaged(cfg *config.Configuration) *selfManaged {
	return &selfManaged{
		secret:  types.NamespacedName{Namespace: cfg.Namespace, Name: cfg.InternalCertManagement.WebhookSecretName},
		service: types.NamespacedName{Namespace: cfg.Namespace, Name: cfg.InternalCertManagement.WebhookServiceName},
	}
}

func (s *selfManaged) Get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return s.current.Load(), nil
}

func (s *selfManaged) Setup(ctx context.Context, mgr manager.Manager) (err error) {
	s.client, err = client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	callers, err := s.sync(ctx)
	if err != nil {
		return err
	}
	if callers == 0 {
		mgr.GetLogger().Info("No webhook calls this Service yet, so jobs are not held for quota. "+
			"Apply the webhook configurations, or correct internalCertManagement.webhookServiceName.", "service", s.service.String())
	}

	resync := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: s.secret}}
	})
	return builder.ControllerManagedBy(mgr).Named("certificates").
		WithOptions(controller.Options{NeedLeaderElection: new(false)}).
		WatchesMetadata(&admissionv1.MutatingWebhookConfiguration{}, resync).
		WatchesMetadata(&admissionv1.ValidatingWebhookConfiguration{}, resync).
		WatchesMetadata(&apiregistrationv1.APIService{}, resync).
		WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, resync, builder.WithPredicates(predicate.NewPredicateFuncs(isKueueCRD))).
		Complete(s)
}

func (s *selfManaged) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if _, err := s.sync(ctx); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: recheckInterval}, nil
}

// sync serves what the Secret holds, and has those who call the Service trust it.
// It returns how many they are.
func (s *selfManaged) sync(ctx context.Context) (callers int, err error) {
	// Replicas that start together race for each write, and the losers adopt the winner's.
	racing := retry.DefaultRetry
	racing.Steps = 30
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(racing, lostRace, func() error {
		data, err := s.renew(ctx)
		if err != nil {
			return fmt.Errorf("keeping it in Secret %s: %w", s.secret, err)
		}
		pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
		if err != nil {
			return err
		}
		s.current.Store(&pair)
		callers, err = inject(ctx, s.client, s.service, data[caCertKey])
		return err
	})
	return callers, err
}

func (s *selfManaged) renew(ctx context.Context) (map[string][]byte, error) {
	stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.secret.Namespace, Name: s.secret.Name}}
	err := s.client.Get(ctx, s.secret, stored)
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return nil, err
	}
	secret := stored.DeepCopy()
	if secret.Data, err = renewed(stored.Data, s.service.Name+"."+s.service.Namespace+".svc", time.Now()); err != nil {
		return nil, err
	}
	if missing {
		err = s.client.Create(ctx, secret)
	} else {
		err = writes.Object(ctx, s.client, stored, secret)
	}
	return secret.Data, err
}

func isKueueCRD(crd client.Object) bool {
	return strings.HasSuffix(crd.GetName(), "."+kueue.GroupVersion.Group)
}
