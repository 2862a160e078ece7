package reads

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// holding returns a reader of namespaces that are labelled with where they were read.
func holding(from string, names ...string) client.Reader {
	builder := fake.NewClientBuilder()
	for _, name := range names {
		builder.WithObjects(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"from": from}}})
	}
	return builder.Build()
}

type stubCache struct {
	client.Reader
	cache.Informers
	synced bool
}

func (c stubCache) GetInformer(context.Context, client.Object, ...cache.InformerGetOption) (cache.Informer, error) {
	return stubInformer{synced: c.synced}, nil
}

type stubInformer struct {
	cache.Informer
	synced bool
}

func (i stubInformer) HasSynced() bool { return i.synced }

func TestWhereAPromptReaderLooks(t *testing.T) {
	reader := func(synced bool) Prompt {
		return Prompt{cache: stubCache{Reader: holding("cache", "old"), synced: synced}, server: holding("server", "old", "new", "not/a/name")}
	}
	for story, tc := range map[string]struct {
		reader     Prompt
		name, want string
	}{
		"cached":                     {reader(true), "old", "cache"},
		"cache still filling":        {reader(false), "old", "server"},
		"just created":               {reader(true), "new", "server"},
		"absence trusted":            {reader(true).Trusting(), "new", ""},
		"no trust before it is full": {reader(false).Trusting(), "new", "server"},
		"missing":                    {reader(true), "none", ""},
		"never asked for":            {reader(true), "not/a/name", ""},
	} {
		found, err := Find[corev1.Namespace](t.Context(), tc.reader, client.ObjectKey{Name: tc.name})
		var got string
		if found != nil {
			got = found.Labels["from"]
		}
		if got != tc.want || err != nil {
			t.Errorf("%s: read from %q (error: %v), want %q", story, got, err, tc.want)
		}
	}
}

func TestRequestsNameWhatIsWanted(t *testing.T) {
	got := Requests(t.Context(), holding("cache", "a", "b"), &corev1.NamespaceList{}, func(n *corev1.Namespace) bool { return n.Name != "a" })
	if diff := cmp.Diff([]reconcile.Request{{NamespacedName: client.ObjectKey{Name: "b"}}}, got); diff != "" {
		t.Error(diff)
	}
}
