//go:build extended

package operators

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/pki"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

const patience = 2 * time.Minute

// Cluster is where an operator runs, as an administrator.
type Cluster struct {
	Client     client.Client
	Kubeconfig string
	// Dir takes the operators' files and logs.
	Dir string
}

// operator says how to run one program.
type operator struct {
	name   string
	module programs.Module
	find   func(context.Context, io.Writer) (string, error)
	// webhooks is the path of its webhook configurations in the module.
	webhooks string
	// omitted ends the paths of those that are left out, if any are.
	omitted string
	// configure returns its arguments, and the files that those name in at.dir.
	configure func(at site) (args []string, files map[string]string)
}

// site is what one process is given.
type site struct {
	dir             string
	webhook, health *loopback.Port
}

// certDir is where controller-runtime looks, below $TMPDIR.
const certDir = "k8s-webhook-server/serving-certs"

// StartJobSet runs JobSet's controller and webhooks.
func StartJobSet(ctx context.Context, c Cluster) (*process.Process, error) {
	return start(ctx, c, operator{
		name: "jobset", module: programs.JobSet, find: programs.FindJobSet, webhooks: "config/components/webhook/manifests.yaml",
		// These serve exclusive placement alone, and in that file select every Pod.
		omitted: "-v1-pod",
		configure: func(at site) ([]string, map[string]string) {
			return []string{"--config", filepath.Join(at.dir, "config.yaml")}, map[string]string{"config.yaml": fmt.Sprintf(`
apiVersion: config.jobset.x-k8s.io/v1alpha1
kind: Configuration
leaderElection: {leaderElect: false}
internalCertManagement: {enable: false}
webhook: {host: %q, port: %d, certDir: %q}
health: {healthProbeBindAddress: %q}
metrics: {bindAddress: "0"}
`, loopback.Host, at.webhook.Number, filepath.Join(at.dir, certDir), at.health.Address())}
		},
	})
}

// StartTraining runs Kubeflow's training operator and its webhooks, for every kind but its old MPIJob.
func StartTraining(ctx context.Context, c Cluster) (*process.Process, error) {
	return start(ctx, c, operator{
		name: "training", module: programs.TrainingOperator, find: programs.FindTrainingOperator, webhooks: "manifests/base/webhook/manifests.yaml",
		configure: func(at site) ([]string, map[string]string) {
			args := []string{
				"--metrics-bind-address=0", "--health-probe-bind-address=" + at.health.Address(),
				fmt.Sprint("--webhook-server-port=", at.webhook.Number),
				"--pytorch-init-container-template-file=" + filepath.Join(at.dir, "init.yaml"),
			}
			for _, kind := range []string{"pytorchjob", "tfjob", "xgboostjob", "paddlejob", "jaxjob"} {
				args = append(args, "--enable-scheme="+kind)
			}
			// The usual init container waits for a DNS name, and a sandbox has none.
			return args, map[string]string{"init.yaml": `[{name: init-pytorch, image: busybox, command: ["true"]}]`}
		},
	})
}

func start(ctx context.Context, c Cluster, o operator) (*process.Process, error) {
	binary, err := o.find(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	at := site{dir: filepath.Join(c.Dir, o.name)}
	for _, port := range []**loopback.Port{&at.webhook, &at.health} {
		if *port, err = loopback.Reserve(); err != nil {
			return nil, err
		}
		defer (*port).Release()
	}
	authority := pki.NewAuthority(o.name)
	serving := authority.Serving(o.name)
	args, files := o.configure(at)
	files[certDir+"/tls.crt"], files[certDir+"/tls.key"] = string(serving.Cert), string(serving.Key)
	err = os.MkdirAll(filepath.Join(at.dir, certDir), 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(at.dir, name), []byte(content), 0o600))
	}
	if err != nil {
		return nil, err
	}

	running, err := process.Start(process.Spec{
		Name: o.name, Path: binary, Args: args, Env: []string{"KUBECONFIG=" + c.Kubeconfig, "TMPDIR=" + at.dir}, Log: at.dir + ".log",
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err = running.Await(ctx, at.ready); err == nil {
		err = installWebhooks(ctx, c.Client, o, "https://"+at.webhook.Address(), authority.Cert)
	}
	if err != nil {
		running.Kill()
		return nil, err
	}
	return running, nil
}

func (at site) ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+at.health.Address()+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}
