package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const userTwice = "users: [{name: me, user: {token: sesame}}, {name: me}]"

func saved(t *testing.T, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestJoinNamesTheFaultOfTheWorkersKubeconfig(t *testing.T) {
	const east = "contexts: [{name: east, context: {cluster: est}}]\n"
	for _, c := range []struct{ content, want string }{
		{userTwice, "the same name"},
		{"users:\n\t- token: sesame", "near line 2"},
		{"kind: Secret\nstringData: {token: sesame}", "kind: Config"},
		{"", "is empty"},
		{east, "--worker-context"},
		{east + "current-context: east", `no server for the cluster "est"`},
	} {
		_, stderr, code := against(t, "join east --worker-kubeconfig "+saved(t, c.content))
		if code != 1 || !strings.Contains(stderr, c.want) || strings.Contains(stderr, "sesame") {
			t.Errorf("%q gave %d, %q, want it to say %q", c.content, code, stderr, c.want)
		}
	}
}

func TestJoinRefusesAnEmptyWorkerCA(t *testing.T) {
	empty := saved(t, "")
	_, stderr, code := against(t, "join east --worker-kubeconfig unread --worker-ca "+empty)
	if code != 1 || !strings.Contains(stderr, "--worker-ca: "+empty+" holds no certificate") {
		t.Errorf("got %d, %q", code, stderr)
	}
}

func TestAFaultOfTheHubsKubeconfigShowsNoToken(t *testing.T) {
	streams, _, _, stderr := genericiooptions.NewTestIOStreams()
	Run(t.Context(), []string{"kubectl-regatta", "jobs", "--kubeconfig", saved(t, userTwice)}, streams)
	if said := stderr.String(); !strings.Contains(said, "the same name") || strings.Contains(said, "sesame") {
		t.Errorf("It said %q", said)
	}
}
