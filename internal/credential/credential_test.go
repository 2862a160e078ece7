package credential

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

func tokenOf(payload string) string {
	return "head." + base64.RawURLEncoding.EncodeToString([]byte(payload)) + ".signature"
}

func lasting(lifetime time.Duration) string {
	return tokenOf(fmt.Sprintf(`{"sub":"system:serviceaccount:ns:hub","iat":1000,"exp":%d,"kubernetes.io":{"serviceaccount":{"uid":"u"}}}`, 1000+int(lifetime.Seconds())))
}

func TestClaimsOf(t *testing.T) {
	account := types.NamespacedName{Namespace: "ns", Name: "hub"}
	for token, want := range map[string]Claims{
		lasting(time.Hour): {Account: account, AccountUID: "u", Expires: time.Unix(4600, 0), Lifetime: time.Hour},
		tokenOf(`{"sub":"system:serviceaccount:ns:hub","kubernetes.io/serviceaccount/service-account.uid":"u"}`): {Account: account, AccountUID: "u"},
		tokenOf(`{"sub":"alice:admin","exp":1}`): {},
		tokenOf(`not JSON`):                      {},
		"opaque":                                 {},
	} {
		got, ok := ClaimsOf(token)
		if diff := cmp.Diff(want, got); diff != "" || ok != (want != Claims{}) {
			t.Errorf("%s: ok is %t: %s", token, ok, diff)
		}
	}
}

func TestATokenIsDueAfterAThirdOfWhatWasGranted(t *testing.T) {
	now, worker := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), &clientcmdapi.Cluster{Server: "https://east", ProxyURL: "http://proxy"}
	for granted, want := range map[time.Duration]time.Duration{DefaultLifetime: 240 * time.Hour, 24 * time.Hour: 8 * time.Hour} {
		secret := &corev1.Secret{}
		if err := Store(secret, worker, lasting(granted), DefaultLifetime, now); err != nil {
			t.Fatal(err)
		}
		if got := Due(secret).Sub(now); got != want || Lifetime(secret) != DefaultLifetime {
			t.Errorf("Granted %s, it is due in %s and asks for %s next", granted, got, Lifetime(secret))
		}
		if cluster, token := Read(secret); cluster.Server != worker.Server || cluster.ProxyURL != worker.ProxyURL || token != lasting(granted) {
			t.Errorf("Read gives %+v and %s", cluster, token)
		}
	}
	if err := Store(&corev1.Secret{}, worker, "hunter2", DefaultLifetime, now); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("Storing a token that never expires: %v", err)
	}
}

func TestBadAnnotationsDoNotStopRenewal(t *testing.T) {
	for text, want := range map[string]time.Duration{"soon": DefaultLifetime, "1s": ShortestLifetime} {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{regatta.TokenLifetimeAnnotation: text, regatta.RenewAtAnnotation: text}}}
		if !Due(secret).IsZero() || Lifetime(secret) != want {
			t.Errorf("With %q it is due at %s and asks for %s", text, Due(secret), Lifetime(secret))
		}
	}
}
