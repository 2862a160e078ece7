package kubeconfigs

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/discovery"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha2"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// echo starts a worker that answers with the path and the credentials that it was sent.
func echo(t *testing.T) (worker *httptest.Server, trust string) {
	worker = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("Authorization"))
	}))
	t.Cleanup(worker.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: worker.Certificate().Raw})
	return worker, ", certificate-authority-data: " + base64.StdEncoding.EncodeToString(ca)
}

func wantAnswer(t *testing.T, text string, plugins []string, want string) {
	t.Helper()
	server, err := parse([]byte(text), plugins)
	if err != nil {
		t.Fatal(err)
	}
	got, err := must(discovery.NewDiscoveryClientForConfig(server)).RESTClient().Get().AbsPath("/version").DoRaw(t.Context())
	if string(got) != want {
		t.Errorf("The worker saw %q (%v), want %q", got, err, want)
	}
}

func TestAWorkerBehindAGatewayAndAProxy(t *testing.T) {
	worker, trust := echo(t)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		far := must(net.Dial("tcp", worker.Listener.Addr().String()))
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		defer must(near, err).Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	defer proxy.Close()

	cluster := fmt.Sprintf("server: '%s/clusters/east', proxy-url: '%s'%s", worker.URL, proxy.URL, trust)
	wantAnswer(t, kubeconfig(cluster, goodUser), nil, "/clusters/east/version Bearer "+sensitive)
	if tunnels.Load() != 1 {
		t.Errorf("The proxy made %d tunnels, want 1", tunnels.Load())
	}
}

func TestAnAllowedPluginRuns(t *testing.T) {
	worker, trust := echo(t)
	program := write(t, filepath.Join(t.TempDir(), "cloud-auth"), `#!/bin/sh
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'$1-$REGION'"}}'`)
	for _, command := range []string{program, "cloud-auth"} {
		user := plugin(command, "args: [hub], env: [{name: REGION, value: east}], interactiveMode: Always")
		wantAnswer(t, kubeconfig("server: '"+worker.URL+"'"+trust, user), []string{program}, "/version Bearer hub-east")
	}
}

func TestChoosingAnAccessProvider(t *testing.T) {
	program := write(t, filepath.Join(t.TempDir(), "auth"), "#!/bin/sh\n")
	configured := []config.AccessProvider{
		{Name: "first", ExecConfig: clientcmdv1.ExecConfig{Command: program}},
		{Name: "second", ExecConfig: clientcmdv1.ExecConfig{Command: program}},
		{Name: "uninstalled", ExecConfig: clientcmdv1.ExecConfig{Command: program + "-missing"}},
	}
	offer := func(name string) inventory.AccessProvider {
		return inventory.AccessProvider{Name: name, Cluster: inventory.Cluster{Server: "https://" + name + ".example.com"}}
	}
	first := offer("first")
	first.Cluster.Extensions = []inventory.NamedExtension{{Name: "clusterprofiles.multicluster.x-k8s.io/exec/additional-args"}}
	first.Cluster.Extensions[0].Extension.Raw = []byte(`["--extra"]`)
	server, err := throughProvider([]inventory.AccessProvider{offer("second"), first}, configured)
	if err != nil || server.Host != first.Cluster.Server || len(server.ExecProvider.Args) > 0 {
		t.Errorf("Got %v, %v; want the hub's first choice, with no arguments from the profile", server, err)
	}

	_, err = throughProvider(nil, configured)
	wantRefusal(t, err, "BadClusterProfile", "status.accessProviders is empty")
	_, err = throughProvider([]inventory.AccessProvider{offer("other")}, configured)
	wantRefusal(t, err, "BadClusterProfile", `["other"]`)
	_, err = throughProvider([]inventory.AccessProvider{offer("uninstalled")}, configured)
	wantRefusal(t, err, "BadClusterProfile", "auth-missing")
	first.Cluster.InsecureSkipTLSVerify = true
	_, err = throughProvider([]inventory.AccessProvider{first}, configured)
	wantRefusal(t, err, "BadRestConfig", "insecure-skip-tls-verify")
}
