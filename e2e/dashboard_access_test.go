//go:build extended

package e2e

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/regatta-fleet/regatta/e2e/internal/browser"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/views"
)

// dashboardServer is a program that serves the dashboard until the test ends.
type dashboardServer struct {
	stop   func()
	output func() string
}

// startDashboard returns the address that the program prints. An administrator's kubeconfig is within its reach.
func startDashboard(t *testing.T, s *harness.Scene, program string, args ...string) (address string, server dashboardServer) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(harness.Program(t, program), append([]string{"dashboard"}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+s.Hub.Kubeconfig), log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	server.output = func() string {
		text, err := os.ReadFile(log.Name())
		if err != nil {
			t.Error(err)
		}
		return string(text)
	}
	server.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait reports one that has already ended.
		if err := cmd.Wait(); err != nil {
			t.Errorf("The dashboard ended with %v: %s", err, server.output())
		}
	})
	t.Cleanup(server.stop)
	harness.Eventually(t, "the dashboard prints its address", func() error {
		if address = regexp.MustCompile(`http://127\.0\.0\.1:\d+(/\w+/)?`).FindString(server.output()); address == "" {
			return fmt.Errorf("it printed %q", server.output())
		}
		return nil
	})
	return address, server
}

func localDashboard(t *testing.T, s *harness.Scene, flags ...string) (root string, server dashboardServer) {
	t.Helper()
	return startDashboard(t, s, "kubectl-regatta", flags...)
}

func TestExtendedDashboardForAUserOfOneNamespace(t *testing.T) {
	s := harness.Full(t)
	s.Federate(1, 1)
	s.Hub.Submit("train")
	grant(s, "ann", jobViewer)
	s.Running("train")
	root, _ := localDashboard(t, s, "--as", "ann", "--namespace", s.Namespace)
	tab := browser.Open(t, root)
	tab.Sees("tbody", "train")
	tab.Sees("header", "ann")

	tab.Activate("tbody a")
	for part, denied := range map[string]string{"#tab-logs": "its logs", "#tab-yaml": "its YAML"} {
		tab.Activate(part)
		tab.Sees("[data-state=denied]", "You may not see "+denied)
	}
	tab.Activate("#cancel")
	tab.Activate("#confirm")
	tab.Sees("dialog [role=alert]", "forbidden")
	if job := s.Hub.Job("train"); job == nil || job.DeletionTimestamp != nil {
		t.Error("A viewer cancelled the job")
	}
	for page, denied := range map[string]string{"fleet": "the fleet", "queues": "the queues", "jobs?namespace=default": "the jobs in default"} {
		tab.Go(root + page)
		tab.Sees("[data-state=denied]", "You may not see "+denied)
	}
}

func TestExtendedDashboardBehindAProxy(t *testing.T) {
	s := harness.Full(t)
	s.Hub.Queue(harness.MainQueue, 1)
	s.Hub.Ask("train", 2)
	account, request := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "bob"}}, &authenticationv1.TokenRequest{}
	s.Hub.Create(account, &rbacv1.Role{
		ObjectMeta: metav1.ObjectMeta{Name: "live-jobs"},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{views.GroupVersion.Group}, Resources: []string{"queuedjobs"}, Verbs: []string{"list"}}},
	})
	if err := s.Hub.Client.SubResource("token").Create(t.Context(), account, request); err != nil {
		t.Fatal(err)
	}
	user := "system:serviceaccount:" + s.Namespace + ":bob"
	grant(s, user, rbacv1.RoleRef{Kind: "Role", Name: "live-jobs"})

	authority := filepath.Join(t.TempDir(), "ca.crt")
	if err := os.WriteFile(authority, s.Hub.Config.CAData, 0o600); err != nil {
		t.Fatal(err)
	}
	direct, server := startDashboard(t, s, "regatta", "--listen=127.0.0.1:0", "--server="+s.Hub.Config.Host, "--certificate-authority="+authority)
	target, err := url.Parse(direct)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Bearer "+request.Status.Token)
	}})
	t.Cleanup(proxy.Close)

	tab := browser.Open(t, direct)
	tab.Sees("[data-state=denied]", "You are not signed in")
	tab.Go(proxy.URL)
	tab.Sees("header", user)
	tab.Sees("[data-state=denied]", "Enter a namespace")
	tab.Focus("#filter-namespace")
	tab.Press(s.Namespace + "\r")
	tab.Sees("tbody", "train")
	tab.Sees(".notice", "Only jobs that still exist are shown")
	// The browser remembers the namespace.
	tab.Go(proxy.URL)
	tab.Sees("tbody", "train")
	if strings.Contains(server.output(), request.Status.Token) {
		t.Error("The token is in the log")
	}
}
