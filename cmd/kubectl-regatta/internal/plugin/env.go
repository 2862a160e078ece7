package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/internal/views"
)

// env is what a command works with. Its methods may be called once the flags are parsed.
type env struct {
	genericiooptions.IOStreams
	flags   *genericclioptions.ConfigFlags
	answers *bufio.Reader
}

func newEnv(streams genericiooptions.IOStreams) *env {
	return &env{IOStreams: streams, flags: genericclioptions.NewConfigFlags(true), answers: bufio.NewReader(streams.In)}
}

// config returns the way to the hub.
func (e *env) config() (*rest.Config, error) {
	server, err := e.flags.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG to the hub's kubeconfig, or pass --kubeconfig")
	} else if err != nil {
		return nil, credential.Redact(err)
	}
	server.QPS = -1
	server.WarningHandler = rest.NewWarningWriter(e.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	return server, nil
}

// namespace is that of --namespace, or else of the kubeconfig's context.
func (e *env) namespace() (string, error) {
	namespace, _, err := e.flags.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// scope is the namespace to list in, which is empty for all of them.
func (e *env) scope(everywhere bool) (string, error) {
	if everywhere {
		return "", nil
	}
	return e.namespace()
}

// client returns a client of the hub.
func (e *env) client() (client.Client, error) {
	server, err := e.config()
	if err != nil {
		return nil, err
	}
	return newClient(server)
}

// newClient returns a client that knows Kubernetes' kinds, Kueue's and Regatta's.
func newClient(server *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, kueue.AddToScheme, regatta.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return client.New(server, client.Options{Scheme: scheme, FieldOwner: "kubectl-regatta"})
}

// views returns a client of the hub's views. Pass its errors through [viewError].
func (e *env) views() (*views.Client, error) {
	server, err := e.config()
	if err != nil {
		return nil, err
	}
	return views.NewClient(server)
}

// viewError adds the fix to an error of the views.
func viewError(err error) error {
	switch outage := views.Outage(err); {
	case outage != "":
		return errors.New(outage)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w; ask the hub's administrator for that permission", err)
	}
	return err
}

// hubNamespaceFlag adds the flag that says where the hub's controller runs.
func hubNamespaceFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("hub-namespace", config.DefaultNamespace, "The namespace of the hub's controller")
}

// ask puts a question, and returns the answer in lower case. It is empty if there is nobody to answer.
func (e *env) ask(ctx context.Context, question string) string {
	fmt.Fprint(e.ErrOut, question+" ")
	answer := make(chan string, 1)
	// A read cannot be interrupted, and Ctrl-C must still end the program.
	go func() {
		line, _ := e.answers.ReadString('\n')
		answer <- line
	}()
	var line string
	select {
	case line = <-answer:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(e.ErrOut)
	}
	return strings.ToLower(strings.TrimSpace(line))
}

// confirm asks a question to which the default answer is no.
func (e *env) confirm(ctx context.Context, question string) bool {
	answer := e.ask(ctx, question+" [y/N]")
	return answer == "y" || answer == "yes"
}

// report prints an error, which may quote a user or a worker.
func (e *env) report(err error) {
	prefix := "error: "
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		fmt.Fprintln(e.ErrOut, prefix+printable(strings.TrimSuffix(line, "\n")))
		prefix = "  "
	}
}

func (e *env) warn(text string) { fmt.Fprintln(e.ErrOut, "Warning:", printable(text)) }

// each acts on every argument even if some fail, as kubectl does.
func (e *env) each(ctx context.Context, args []string, act func(arg string) error) (failure error) {
	for _, arg := range args {
		if err := act(arg); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			e.report(err)
			failure = errReported
		}
	}
	return failure
}
