package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/pki"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

// builtInControllers are those that batch work needs. Each one more costs watches and start-up time.
var builtInControllers = []string{
	"clusterrole-aggregation-controller",
	"cronjob-controller",
	"deployment-controller",
	"garbage-collector-controller",
	"job-controller",
	"namespace-controller",
	"pod-garbage-collector-controller",
	"replicaset-controller",
	"resourcequota-controller",
	"serviceaccount-controller",
	"serviceaccount-token-controller",
	"statefulset-controller",
	"ttl-after-finished-controller",
}

func (c *Cluster) startAPIServer(ctx context.Context, store etcd) error {
	if err := c.sandbox.reserve(&c.apiPort); err != nil {
		return err
	}
	files := c.stash(programs.APIServer)
	args := append(c.servingFlags(files, c.apiPort), c.credentialFlags(files)...)
	args = append(args,
		"--etcd-servers="+store.url, "--etcd-prefix=/"+c.Name,
		"--etcd-cafile="+store.caFile, "--etcd-certfile="+store.certFile, "--etcd-keyfile="+store.keyFile,
		"--etcd-count-metric-poll-period=0", "--etcd-db-metric-poll-interval=0",
		"--advertise-address="+loopback.Host, "--endpoint-reconciler-type=none",
		// Even a call to a Service that nothing implements stays on this machine.
		"--service-cluster-ip-range=127.96.0.0/16",
		// Virtual nodes mount no tokens, and no controller is there to lift a new node's taint.
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		"--enable-priority-and-fairness=false", "--max-requests-inflight=2000", "--max-mutating-requests-inflight=2000",
		"--profiling=false",
	)
	if files.err != nil {
		return files.err
	}
	if err := c.connect(); err != nil {
		return err
	}
	var err error
	if c.apiServer, err = c.run(programs.APIServer, args); err != nil {
		return err
	}
	return c.apiServer.Await(ctx, c.answers(c.Config.Host+"/readyz"))
}

func (c *Cluster) servingFlags(files *stash, port *loopback.Port) []string {
	serving := c.authority.Serving(c.Name)
	return []string{
		"--bind-address=" + loopback.Host, "--secure-port=" + strconv.Itoa(port.Number),
		"--tls-cert-file=" + files.put("serving.crt", serving.Cert),
		"--tls-private-key-file=" + files.put("serving.key", serving.Key),
	}
}

// credentialFlags say whom the API server trusts, and how it proves itself to nodes and aggregated APIs.
func (c *Cluster) credentialFlags(files *stash) []string {
	const proxyUser = "front-proxy"
	proxyAuthority := pki.NewAuthority(c.Name + " " + proxyUser)
	toAPIs, toNodes := proxyAuthority.Client(proxyUser), c.authority.Client(programs.APIServer)
	ca, signingKey := files.put("ca.crt", c.authority.Cert), files.put("service-accounts.key", pki.NewSigningKey())
	return []string{
		"--authorization-mode=RBAC", "--anonymous-auth=false", "--client-ca-file=" + ca,
		"--token-auth-file=" + files.put("tokens.csv", fmt.Appendf(nil,
			"%s,admin,%s,system:masters\n%s,system:kube-controller-manager,%s,system:masters\n", c.adminToken, rand.Text(), c.managerToken, rand.Text())),
		"--service-account-issuer=" + "https://" + c.apiPort.Address(),
		"--service-account-key-file=" + signingKey, "--service-account-signing-key-file=" + signingKey,
		"--kubelet-preferred-address-types=InternalIP", "--kubelet-certificate-authority=" + ca,
		"--kubelet-client-certificate=" + files.put("kubelet-client.crt", toNodes.Cert),
		"--kubelet-client-key=" + files.put("kubelet-client.key", toNodes.Key),
		"--requestheader-client-ca-file=" + files.put("front-proxy-ca.crt", proxyAuthority.Cert),
		"--requestheader-allowed-names=" + proxyUser, "--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group", "--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file=" + files.put("front-proxy.crt", toAPIs.Cert),
		"--proxy-client-key-file=" + files.put("front-proxy.key", toAPIs.Key),
	}
}

// connect writes the administrator's kubeconfig, and makes the sandbox's own client from it.
func (c *Cluster) connect() error {
	kubeconfig, err := c.kubeconfig(c.apiPort.Address(), c.adminToken)
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.Kubeconfig, kubeconfig, 0o600); err != nil {
		return err
	}
	if c.Config, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return err
	}
	c.Config.QPS = -1
	c.client, err = client.New(c.Config, client.Options{Scheme: scheme})
	return err
}

func (c *Cluster) startControllerManager(ctx context.Context) error {
	keys := c.stash(programs.APIServer).dir
	// Under its own name, what the garbage collector does is not taken for the administrator's doing.
	files := c.stash(programs.ControllerManager)
	kubeconfig, err := c.kubeconfig(c.apiPort.Address(), c.managerToken)
	path := files.put("kubeconfig", kubeconfig)
	if err := errors.Join(err, files.err); err != nil {
		return err
	}
	manager, err := c.run(programs.ControllerManager, append(clientFlags(path),
		"--service-account-private-key-file="+filepath.Join(keys, "service-accounts.key"), "--root-ca-file="+filepath.Join(keys, "ca.crt"),
		"--secure-port=0", "--controllers="+strings.Join(builtInControllers, ",")))
	if err != nil {
		return err
	}
	// Its health endpoint answers before any controller works. This account is a controller's work.
	return manager.Await(ctx, c.answers(c.Config.Host+"/api/v1/namespaces/"+Namespace+"/serviceaccounts/default"))
}

func (c *Cluster) startScheduler(ctx context.Context) error {
	var port *loopback.Port
	if err := c.sandbox.reserve(&port); err != nil {
		return err
	}
	files := c.stash(programs.Scheduler)
	args := append(clientFlags(c.Kubeconfig), c.servingFlags(files, port)...)
	if files.err != nil {
		return files.err
	}
	scheduler, err := c.run(programs.Scheduler, args)
	if err != nil {
		return err
	}
	return scheduler.Await(ctx, c.answers("https://"+port.Address()+"/readyz"))
}

func clientFlags(kubeconfig string) []string {
	return []string{"--kubeconfig=" + kubeconfig, "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000", "--profiling=false"}
}

func (c *Cluster) run(program string, args []string) (*process.Process, error) {
	// Nothing is inherited: a proxy setting would carry calls to Services off this machine.
	// Collecting garbage less often trades memory for CPU, which is the scarcer.
	env := []string{"GOGC=200"}
	if c.sandbox.options.Frugal {
		env = append(env, "GOMAXPROCS=1")
	}
	return c.sandbox.spawn(process.Spec{Name: program, Path: c.sandbox.program(program), Args: args, Env: env, Log: c.logPath(program)})
}
