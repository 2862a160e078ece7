//go:build extended

package e2e

import (
	"bufio"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/e2e/internal/installed"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

// kueueSettings has what Kueue needs outside a container, and a short Lease.
const kueueSettings = `
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
health: {healthProbeBindAddress: ":8081"}
metrics: {bindAddress: ":8443"}
webhook: {port: 9443, certDir: /tmp/k8s-webhook-server/serving-certs}
leaderElection:
  leaderElect: true
  resourceName: c1f6bfd2.kueue.x-k8s.io
  resourceNamespace: kueue-system
  retryPeriod: 500ms
featureGates: {VisibilityOnDemand: false}
`

// migrant is a cluster on which Kueue and Regatta are installed with their charts, and run as Pods.
type migrant struct {
	*harness.Cluster
	*terminal
}

// migrants starts clusters that run Kueue, which queues the given frameworks. The hub, if any, is first.
func migrants(t *testing.T, options sandbox.Options, frameworks string) (s *harness.Scene, all []migrant) {
	t.Helper()
	options.Bare = true
	s = harness.Private(t, "", options)
	chart, regatta := kueueChart(t), harness.Program(t, "regatta")
	for _, c := range s.Clusters() {
		installed.Run(t, c.Sandbox(), map[string]string{"manager": harness.Kueue(t).Binary, "regatta": regatta})
		m := migrant{c, newTerminal(t, "migrating-from-kueue.md", "KUBECONFIG="+c.Kubeconfig, "KUEUE_CHART="+chart)}
		m.provide(regatta, s.KubectlPath())
		m.must(os.WriteFile(filepath.Join(m.dir, "settings.yaml"), []byte(kueueSettings+"integrations: {frameworks: ["+frameworks+"]}"), 0o600))
		m.run(`helm install kueue "$KUEUE_CHART" -n kueue-system --set-file managerConfig.controllerManagerConfigYaml=settings.yaml ` +
			"--set controllerManager.nodeSelector." + installed.NodeLabel + "=here")
		all = append(all, m)
	}
	for _, m := range all {
		m.awaitReady("kueue-controller-manager")
	}
	s.Record()
	return s, all
}

var webhookPath = regexp.MustCompile(`(?m)^( +)path: /(mutate|validate|convert)`)

// kueueChart copies Kueue's chart. Its webhooks move to a port that needs no root, and it is told its namespace.
func kueueChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(filepath.Join(harness.Kueue(t).Tree, "charts", "kueue")))
	if err == nil {
		err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			text = webhookPath.ReplaceAll(text, []byte("${1}port: 10443\n$0"))
			text = bytes.ReplaceAll(text, []byte("port: 443"), []byte("port: 10443"))
			text = bytes.ReplaceAll(text, []byte("        name: manager\n"), []byte("        name: manager\n        env: [{name: NAMESPACE, value: kueue-system}]\n"))
			return os.WriteFile(path, text, 0o600)
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// installWithoutPods installs Regatta as the guide says, but with Job as its only kind.
func (m migrant) installWithoutPods() {
	m.t.Helper()
	m.must(os.WriteFile(filepath.Join(m.dir, "jobs-only.yaml"), []byte(kueueSettings), 0o600))
	m.run("overrides='--set-file config=jobs-only.yaml'\n" + m.commands(installRegatta))
}

func (m migrant) awaitReady(deployment string) {
	m.t.Helper()
	harness.Eventually(m.t, deployment+" is ready on "+m.Name, func() error {
		var d appsv1.Deployment
		if err := m.Client.Get(m.t.Context(), client.ObjectKey{Namespace: sandbox.Namespace, Name: deployment}, &d); err != nil {
			return err
		}
		return harness.Equal(d.Status.ReadyReplicas, 1)
	})
	harness.Eventually(m.t, "the webhooks answer on "+m.Name, func() error {
		return m.Client.Create(m.t.Context(), &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll)
	})
}

// killAt sends a command SIGKILL as it begins the step that mentions text.
func (m migrant) killAt(text string, args ...string) {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), harness.Program(m.t, "regatta"), append(args, "--kubeconfig", m.Kubeconfig)...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		m.t.Fatal(err)
	}
	var printed []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if printed = append(printed, lines.Text()); strings.HasPrefix(lines.Text(), "[") && strings.Contains(lines.Text(), text) {
			_ = cmd.Process.Kill() // If it has ended already, the check below says so.
		}
	}
	if err := cmd.Wait(); err == nil || cmd.ProcessState.Exited() {
		m.t.Fatalf("regatta %s ended before it could be killed at %q:\n%s", args[0], text, strings.Join(printed, "\n"))
	}
}

// inventory lists objects with a column that says whether they are the same as before.
func (m migrant) inventory(kinds, field string) string {
	m.t.Helper()
	// The API server lists an APIService for the group of each CRD, which leads nowhere but to itself.
	out, err := m.Kubectl("get", kinds, "--all-namespaces", "--selector", "!kube-aggregator.kubernetes.io/automanaged",
		"--no-headers", "-o", "custom-columns=KIND:.kind,NAME:.metadata.name,MARK:.metadata."+field)
	if err != nil {
		m.t.Fatalf("Listing %s: %v: %s", kinds, err, out)
	}
	var lines []string
	for line := range strings.Lines(out) {
		// kubectl also complains of Kueue's visibility API, which does not run here.
		if fields := strings.Fields(line); len(fields) == 3 {
			lines = append(lines, strings.Join(fields, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func mentions(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
}
