package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/sandbox/kubelet"
	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/pki"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
)

const requestTimeout = 10 * time.Second

// Cluster is the hub or one worker.
type Cluster struct {
	Name string
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// Config is the administrator's access, with no rate limit.
	Config *rest.Config
	// Controller is the first replica of the cluster's queueing controller.
	Controller *Controller
	// Nodes runs the cluster's Pods. It is nil in a sandbox without nodes.
	Nodes *kubelet.Nodes
	// Link carries the hub's connections to this worker, and nothing else. The hub itself has none.
	Link *loopback.Relay
	// HubAccess is the kubeconfig with which the hub reaches this worker, through Link.
	HubAccess []byte

	sandbox    *Sandbox
	authority  *pki.Authority
	adminToken string
	// managerToken is kube-controller-manager's.
	managerToken string
	apiPort      *loopback.Port
	apiServer    *process.Process
	client       client.Client
	http         *http.Client
	// webhooks stand in for the Service in front of each program's replicas.
	webhooks map[Program]*loopback.Relay
	// views does so for Regatta's APIServices, which apis names.
	views *loopback.Relay
	apis  []string

	mu       sync.Mutex
	replicas map[Program][]*Controller
}

func newCluster(s *Sandbox, name string) *Cluster {
	authority := pki.NewAuthority(name)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authority.Pool()}}
	s.onStop(transport.CloseIdleConnections)
	return &Cluster{
		Name:         name,
		Kubeconfig:   s.path(name + ".kubeconfig"),
		sandbox:      s,
		webhooks:     map[Program]*loopback.Relay{},
		replicas:     map[Program][]*Controller{},
		authority:    authority,
		adminToken:   rand.Text(),
		managerToken: rand.Text(),
		http:         &http.Client{Transport: transport, Timeout: requestTimeout},
	}
}

func (c *Cluster) start(ctx context.Context, store etcd) error {
	s := c.sandbox
	program := s.options.programOn(c.Name)
	if err := c.startAPIServer(ctx, store); err != nil {
		return err
	}
	// The CRDs come before any controller. The garbage collector would take 30 s to notice later ones.
	if err := c.install(ctx, program); err != nil {
		return err
	}
	s.progress.Printf("  %s: API server at %s", c.Name, c.Config.Host)

	group, ctx := errgroup.WithContext(ctx)
	if s.options.Nodes > 0 {
		group.Go(func() error { return c.startControllerManager(ctx) })
		group.Go(func() error { return c.startScheduler(ctx) })
		group.Go(func() error { return c.startNodes(ctx) })
	}
	if !s.options.NoControllers {
		group.Go(func() (err error) {
			c.Controller, err = c.addController(ctx, program, s.options.Config)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.progress.Printf("  %s: running %s", c.Name, program)
	return nil
}

// role is the regatta command that this cluster runs.
func (c *Cluster) role() string {
	if c.Name == hubName {
		return "hub"
	}
	return "worker"
}

// stash returns a place for the private files of one of the cluster's programs.
func (c *Cluster) stash(program string) *stash {
	return &stash{dir: c.sandbox.path(stateDir, c.Name, program)}
}

func (c *Cluster) logPath(program string) string {
	return c.sandbox.path(c.Name + "." + program + ".log")
}

// kubeconfig returns a kubeconfig, complete in itself, for reaching this cluster at address.
func (c *Cluster) kubeconfig(address, token string) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{c.Name: {Server: "https://" + address, CertificateAuthorityData: c.authority.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{c.Name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{c.Name: {Cluster: c.Name, AuthInfo: c.Name}},
		CurrentContext: c.Name,
	})
}

// get reads a page from one of the cluster's programs, as its administrator.
func (c *Cluster) get(ctx context.Context, url string) (string, error) {
	return c.getWith(ctx, c.http, url)
}

func (c *Cluster) getWith(ctx context.Context, via *http.Client, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if request.URL.Scheme == "https" {
		request.Header.Set("Authorization", "Bearer "+c.adminToken)
	}
	response, err := via.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET %s: %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// answers returns a check that url can be read.
func (c *Cluster) answers(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := c.get(ctx, url)
		return err
	}
}
