package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/views"
)

// call is one request, with the way to the hub as its sender.
type call struct {
	hub   *rest.Config
	views *views.Client
	query url.Values
	// These name a job's Workload. A list has at most a namespace.
	namespace, name string
	uid             types.UID
}

func (s *site) newCall(r *http.Request) (*call, error) {
	hub, err := s.credentials(r)
	if err != nil {
		return nil, err
	}
	query := r.URL.Query()
	c := &call{hub: hub, query: query, namespace: cmp.Or(r.PathValue("namespace"), query.Get("namespace")), name: r.PathValue("name"), uid: types.UID(query.Get("uid"))}
	// Each becomes part of a path on the hub.
	for what, value := range map[string]string{"namespace": c.namespace, "name": c.name, "UID": string(c.uid)} {
		if value != "" && len(validation.IsDNS1123Subdomain(value)) > 0 {
			return nil, badRequest("%q is not a %s; one has only lower-case letters, digits and dashes", value, what)
		}
	}
	c.views, err = views.NewClient(hub)
	return c, err
}

// client is made anew for each call, so that no user sees what another's discovery found.
func (c *call) client() (client.Client, error) {
	scheme, kinds := runtime.NewScheme(), runtime.NewSchemeBuilder(corev1.AddToScheme, batchv1.AddToScheme, kueue.AddToScheme, regatta.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	// Discovery takes no context.
	hub := rest.CopyConfig(c.hub)
	hub.Timeout = answerTime
	return client.New(hub, client.Options{Scheme: scheme})
}

// session is who looks at the pages.
type session struct {
	User      string `json:"user"`
	Namespace string `json:"namespace,omitempty"`
}

func (s *site) session(ctx context.Context, c *call) (*session, error) {
	reviews, err := authentication.NewForConfig(c.hub)
	if err != nil {
		return nil, err
	}
	answer := &session{Namespace: s.namespace}
	// The name is a courtesy. Whatever keeps it from us, the page's own call reports.
	if review, err := reviews.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}); err == nil {
		answer.User = review.Status.UserInfo.Username
	}
	return answer, nil
}
