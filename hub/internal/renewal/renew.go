package renewal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/kubeconfigs"
)

const (
	callTimeout = 15 * time.Second
	joinAgain   = "Run kubectl regatta join again"
)

// failure is why a token was not renewed. Its words are our own, since another's could
// quote a credential, and could differ each time, which would be a write.
type failure struct{ reason, cause, fix string }

// renew returns secret with a new token. It asks through the Secret's own kubeconfig, and not
// the fleet's connection, which may still lead to where an earlier version of it pointed.
func renew(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, *failure) {
	unusable := &failure{"NotRenewable", "its kubeconfig has no ServiceAccount's token that the hub can use",
		fmt.Sprintf("%s, or take the label %s off the Secret", joinAgain, regatta.RenewLabel)}
	server, err := kubeconfigs.Parse(secret.Data[kueue.MultiKueueConfigSecretKey])
	if err != nil {
		return nil, unusable
	}
	server.WarningHandlerWithContext = rest.NoWarnings{}
	claims, isAccount := credential.ClaimsOf(server.BearerToken)
	worker, err := corev1client.NewForConfig(server)
	if err != nil || !isAccount {
		return nil, unusable
	}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	lifetime := credential.Lifetime(secret)
	answer, err := worker.ServiceAccounts(claims.Account.Namespace).CreateToken(ctx, claims.Account.Name,
		&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(lifetime.Seconds()))}}, metav1.CreateOptions{})
	if err != nil {
		return nil, refusal(err)
	}
	renewed := secret.DeepCopy()
	cluster, _ := credential.Read(secret)
	if err := credential.Store(renewed, cluster, answer.Status.Token, lifetime, time.Now()); err != nil {
		return nil, &failure{"WorkerFailed", err.Error(), "Check what answers at the worker's address"}
	}
	return renewed, nil
}

func refusal(err error) *failure {
	var status apierrors.APIStatus
	switch {
	case apierrors.IsUnauthorized(err):
		return &failure{"Rejected", "the worker no longer accepts it", joinAgain}
	case apierrors.IsForbidden(err):
		return &failure{"Forbidden", "the worker does not let the hub's account ask for its own tokens", joinAgain + ", which grants that"}
	case errors.As(err, &status):
		return &failure{"WorkerFailed", fmt.Sprintf("the worker answers with HTTP status %d", status.Status().Code), "See its API server's log"}
	}
	return &failure{"Unreachable", "the worker does not answer", "Restore the connection"}
}

func unstored(err error, namespace string) *failure {
	if apierrors.IsForbidden(err) {
		return &failure{"NotStored", "the hub may not change the Secret", "Let its controller patch secrets in " + namespace + ", as the chart does"}
	}
	return &failure{"NotStored", "the hub's API server did not store the new one", "Check that the Secret is not immutable, and see that server's log"}
}

func (f *failure) condition(secret *corev1.Secret) metav1.Condition {
	message := fmt.Sprintf("The token in Secret %q cannot be renewed, because %s. %s.", secret.Namespace+"/"+secret.Name, f.cause, f.fix)
	_, token := credential.Read(secret)
	if claims, _ := credential.ClaimsOf(strings.TrimSpace(token)); !claims.Expires.IsZero() {
		message += fmt.Sprintf(" From %s, when it expires, the worker is out of reach.", claims.Expires.Format(time.RFC3339))
	}
	return metav1.Condition{Type: regatta.ClusterRenewalFailing, Status: metav1.ConditionTrue, Reason: f.reason, Message: message}
}
