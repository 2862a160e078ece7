package renewal

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
)

var stored = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// secretWith holds a token that a worker granted for that long, at issued by its own clock.
func secretWith(t *testing.T, granted time.Duration, issued time.Time) *corev1.Secret {
	t.Helper()
	claims := fmt.Appendf(nil, `{"sub":"system:serviceaccount:ns:hub","iat":%d,"exp":%d}`, issued.Unix(), issued.Add(granted).Unix())
	token, secret := "head."+base64.RawURLEncoding.EncodeToString(claims)+".signature", &corev1.Secret{}
	if err := credential.Store(secret, &clientcmdapi.Cluster{Server: "https://east"}, token, credential.DefaultLifetime, stored); err != nil {
		t.Fatal(err)
	}
	return secret
}

func TestWhenATokenIsRenewed(t *testing.T) {
	const day = 24 * time.Hour
	month, now := secretWith(t, 30*day, stored), step{renew: true, again: retryInterval}
	dueAt := func(text string) *corev1.Secret {
		secret := month.DeepCopy()
		secret.Annotations[regatta.RenewAtAnnotation] = text
		return secret
	}
	for story, tc := range map[string]struct {
		secret *corev1.Secret
		age    time.Duration
		want   step
	}{
		"no Secret to renew":      {nil, 0, step{}},
		"just stored":             {month, 0, step{again: 10 * day}},
		"nearly due":              {month, 10*day - time.Second, step{again: time.Second}},
		"due":                     {month, 10 * day, now},
		"expired while down":      {month, 31 * day, now},
		"granted less than asked": {secretWith(t, 3*time.Hour, stored), 0, step{again: time.Hour}},
		"granted more than asked": {secretWith(t, 300*day, stored), 0, step{again: 10 * day}},
		"the worker's clock lags": {secretWith(t, 3*time.Hour, stored.Add(-day)), 0, step{again: time.Hour}},
		"brought forward":         {dueAt("2020-01-01T00:00:00Z"), 0, now},
		"an unreadable time":      {dueAt("soon"), 0, now},
		"labelled by hand":        {&corev1.Secret{}, 0, now},
	} {
		if got := decide(tc.secret, stored.Add(tc.age)); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", story, got, tc.want)
		}
	}
}

func TestAFailureNamesTheExpiryAndQuotesNobody(t *testing.T) {
	secret, leak := secretWith(t, time.Hour, stored), errors.New("hunter2")
	forbidden := apierrors.NewForbidden(corev1.Resource("secrets"), "east", leak)
	for reason, failed := range map[string]*failure{
		"Rejected":     refusal(apierrors.NewUnauthorized(leak.Error())),
		"Forbidden":    refusal(forbidden),
		"WorkerFailed": refusal(apierrors.NewInternalError(leak)),
		"Unreachable":  refusal(leak),
		"NotStored":    unstored(forbidden, "ns"),
	} {
		got := failed.condition(secret)
		if got.Reason != reason || strings.Contains(got.Message, leak.Error()) || !strings.Contains(got.Message, "2030-01-01T01:00:00Z") {
			t.Errorf("For %s: %+v", reason, got)
		}
	}
}
