package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
)

// Program is a queueing controller that a cluster can run.
type Program string

// The programs.
const (
	Regatta Program = "regatta"
	Kueue   Program = "kueue"
)

const restartGrace = 30 * time.Second

var (
	accounts = map[Program]string{Regatta: "regatta", Kueue: "kueue-controller-manager"}
	// signsOfDeciding match a controller's metrics. Kueue's controllers register theirs only once it leads.
	signsOfDeciding = map[Program]*regexp.Regexp{
		Regatta: regexp.MustCompile(`(?m)^regatta_deciding(\{.*\})? 1$`),
		Kueue:   regexp.MustCompile(`(?m)^controller_runtime_max_concurrent_reconciles\{controller="job"\}`),
	}
	// unverified reads Kueue's metrics, whose certificate is the machine's rather than the cluster's.
	unverified = &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
		Timeout:   requestTimeout,
	}
)

// Controller is one replica of a cluster's queueing controller. It keeps its ports across restarts.
type Controller struct {
	Program Program
	// Name tells it from the cluster's other replicas. Its certificate has it too.
	Name string
	// Log is the path of its output.
	Log string
	// ConfigFile is the path of the Configuration that it runs with.
	ConfigFile string

	cluster                                         *Cluster
	certDir, kubeconfig                             string
	webhookPort, viewsPort, healthPort, metricsPort *loopback.Port

	mu       sync.Mutex
	overlay  []byte
	settings settings
	process  *process.Process
}

func findRegatta() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), string(Regatta)), string(Regatta)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the regatta binary is neither in %s nor on PATH; \"make build\" or \"go install ./cmd/...\" puts it beside regatta-sandbox", filepath.Dir(self))
}

// AddReplica starts one more controller, configured like the first. Webhook calls go to the oldest that runs.
func (c *Cluster) AddReplica(ctx context.Context) (*Controller, error) {
	first := c.Controller
	first.mu.Lock()
	overlay, elects := first.overlay, first.settings.LeaderElection.LeaderElect
	first.mu.Unlock()
	if !elects {
		return nil, errors.New("two replicas would both decide; set leaderElection.leaderElect in the configuration")
	}
	return c.addController(ctx, first.Program, overlay)
}

// RedialWebhooks ends the API server's connections to the replicas, so that its next call goes to the oldest that runs.
func (c *Cluster) RedialWebhooks() {
	relay := c.webhooks[c.Controller.Program]
	relay.Cut()
	relay.Heal()
}

// Use stops the cluster's controller, and makes that of program [Cluster.Controller] without starting it.
// It creates whatever of the program's RBAC and webhooks is missing. It removes nothing and leaves Kueue's CRDs
// alone, so the other program's webhooks and conversion go unanswered, as they would on a real cluster.
func (c *Cluster) Use(ctx context.Context, program Program) error {
	if program == Kueue && c.sandbox.stock == nil {
		return errors.New("this sandbox was started without Kueue")
	}
	for _, r := range c.replicasOf(c.Controller.Program) {
		r.Stop()
	}
	crds, objects, err := c.manifests(program)
	if err != nil {
		return err
	}
	// The chart installs Regatta's own kinds whoever installed Kueue's.
	missing := slices.DeleteFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == kueue.Group || c.serves(ctx, crd) == nil
	})
	if err := c.installCRDs(ctx, program, missing); err != nil {
		return err
	}
	for _, object := range objects {
		if err := c.create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	if len(c.replicasOf(program)) == 0 {
		if _, err := c.newController(ctx, program, c.sandbox.options.Config); err != nil {
			return err
		}
	}
	c.Controller = c.replicasOf(program)[0]
	// The account may have been made anew, which voids its tokens.
	return c.Controller.writeKubeconfig(ctx)
}

func (c *Cluster) replicasOf(program Program) []*Controller {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.replicas[program])
}

func (c *Cluster) addController(ctx context.Context, program Program, overlay []byte) (*Controller, error) {
	r, err := c.newController(ctx, program, overlay)
	if err != nil {
		return nil, err
	}
	return r, r.Start(ctx)
}

func (c *Cluster) newController(ctx context.Context, program Program, overlay []byte) (*Controller, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := string(program)
	if earlier := len(c.replicas[program]); earlier > 0 {
		name = fmt.Sprintf("%s-%d", name, earlier+1)
	}
	files, serving := c.stash(name), c.authority.Serving(name, webhookService+"."+Namespace+".svc")
	files.put("tls.crt", serving.Cert)
	files.put("tls.key", serving.Key)
	r := &Controller{
		Program:    program,
		Name:       name,
		Log:        c.logPath(name),
		ConfigFile: c.sandbox.path(c.Name + "." + name + ".yaml"),
		cluster:    c,
		certDir:    files.dir,
		kubeconfig: filepath.Join(files.dir, "kubeconfig"),
	}
	if err := errors.Join(files.err, r.writeKubeconfig(ctx), c.sandbox.reserve(&r.webhookPort, &r.viewsPort, &r.healthPort, &r.metricsPort)); err != nil {
		return nil, err
	}
	if err := r.configure(overlay); err != nil {
		return nil, err
	}
	c.replicas[program] = append(c.replicas[program], r)
	c.webhooks[program].Add(r.webhookPort.Address())
	if program == Regatta && c.views != nil {
		c.views.Add(r.viewsPort.Address())
	}
	return r, nil
}

func (r *Controller) writeKubeconfig(ctx context.Context) error {
	kubeconfig, err := r.cluster.accountKubeconfig(ctx, accounts[r.Program], r.cluster.apiPort.Address())
	if err != nil {
		return err
	}
	return os.WriteFile(r.kubeconfig, kubeconfig, 0o600)
}

// Start starts the controller unless it runs. It returns when the controller
// serves its webhooks and views, and it or another replica is deciding.
func (r *Controller) Start(ctx context.Context) error {
	running, readyURL, err := r.ensureProcess()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errOutOfPatience)
	defer cancel()
	if err := running.Await(ctx, r.cluster.answers(readyURL)); err != nil {
		return err
	}
	if err := running.Await(ctx, r.someReplicaDecides); err != nil || r.Program != Regatta || !r.cluster.servesViews() {
		return err
	}
	return running.Await(ctx, r.cluster.viewsAnswer)
}

func (r *Controller) ensureProcess() (running *process.Process, readyURL string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.process == nil || !r.process.Running() {
		s := r.cluster.sandbox
		spec := process.Spec{Name: string(r.Program), Args: []string{"--config", r.ConfigFile, "--kubeconfig", r.kubeconfig}, Env: os.Environ(), Log: r.Log}
		if r.Program == Kueue {
			spec.Path, spec.Env = s.stock.binary, append(spec.Env, "NAMESPACE="+Namespace)
		} else {
			spec.Path, spec.Args = s.options.Regatta, slices.Insert(spec.Args, 0, r.cluster.role())
		}
		r.process, err = s.spawn(spec)
	}
	return r.process, r.settings.readinessURL(), err
}

// Kill sends the controller SIGKILL, and returns when it is gone.
func (r *Controller) Kill() {
	r.end((*process.Process).Kill)
}

// Stop ends the controller as a kubelet would, with SIGTERM first, and returns when it is gone.
func (r *Controller) Stop() {
	r.end(func(p *process.Process) { p.Stop(restartGrace) })
}

func (r *Controller) end(how func(*process.Process)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.process != nil {
		how(r.process)
	}
}

// Restart stops the controller and starts it with overlay in place of [Options.Config].
// If overlay is not a valid Configuration, the controller is left as it was.
func (r *Controller) Restart(ctx context.Context, overlay []byte) error {
	if err := r.configure(overlay); err != nil {
		return err
	}
	r.Stop()
	return r.Start(ctx)
}

// Metrics returns the controller's metrics in Prometheus' text format.
func (r *Controller) Metrics(ctx context.Context) (string, error) {
	via := r.cluster.http
	if r.Program == Kueue {
		via = unverified
	}
	return r.cluster.getWith(ctx, via, "https://"+r.metricsPort.Address()+"/metrics")
}

// ViewsAddress returns where this replica listens for calls to views.
func (r *Controller) ViewsAddress() string { return r.viewsPort.Address() }

// Deciding reports whether the controller leads and has rebuilt its state.
func (r *Controller) Deciding(ctx context.Context) (bool, error) {
	metrics, err := r.Metrics(ctx)
	return signsOfDeciding[r.Program].MatchString(metrics), err
}

func (r *Controller) someReplicaDecides(ctx context.Context) error {
	errs := []error{errors.New("no controller is deciding yet")}
	for _, replica := range r.cluster.replicasOf(r.Program) {
		deciding, err := replica.Deciding(ctx)
		if deciding {
			return nil
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// await polls ready, and gives up if the controller exits.
func (r *Controller) await(ctx context.Context, ready func(context.Context) error) error {
	r.mu.Lock()
	running := r.process
	r.mu.Unlock()
	return running.Await(ctx, ready)
}
