package plugin

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/regatta-fleet/regatta/cmd/kubectl-regatta/internal/join"
	"github.com/regatta-fleet/regatta/internal/credential"
)

func joinCommand(e *env) *cobra.Command {
	var (
		request join.Request
		caFile  string
	)
	cmd := &cobra.Command{
		Use:     "join NAME --worker-kubeconfig FILE",
		GroupID: groupFleet,
		Short:   "Add a worker to the fleet",
		Long: `Add a worker that runs Regatta or Kueue, and wait until the hub is connected to it.

The hub gets an account there with the least privilege, and a token for it that the hub
renews. Your own credentials stay on this machine. Repeating the command mends what is missing.`,
		Example: `  kubectl regatta join east --worker-kubeconfig east.kubeconfig
  kubectl regatta join east --worker-kubeconfig ~/.kube/config --worker-context east --worker-address https://10.0.0.7:6443`,
		Args:              takes(1, 1, "the name to give the worker"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	both, flags := bothClustersFlags(cmd), cmd.Flags()
	flags.StringVar(&request.Route.Address, "worker-address", "", "The URL at which the hub reaches the worker, if not the one in the kubeconfig")
	flags.StringVar(&request.Route.ServerName, "worker-server-name", "", "The name in the worker's certificate, if not that of the address")
	flags.StringVar(&caFile, "worker-ca", "", "A file with the CA that the hub is to trust, if not the one in the kubeconfig")
	flags.DurationVar(&request.Lifetime, "token-lifetime", 0, "How long each token lasts; at first, 720h")
	flags.StringSliceVar(&request.Configs, "config", nil, "The MultiKueueConfigs to add it to, created if need be; by default the only one")
	flags.BoolVar(&request.NoConfig, "no-config", false, "Add it to no MultiKueueConfig")
	flags.BoolVar(&request.Overwrite, "overwrite", false, "Change objects that join did not create")
	flags.DurationVar(&request.Timeout, "timeout", time.Minute, "How long to wait for it to be Active; 0 is for ever")
	cmd.MarkFlagsMutuallyExclusive("config", "no-config")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if both.kubeconfig == "" {
			return usageError(cmd, fmt.Errorf("%s needs --worker-kubeconfig, with an administrator's access to the worker", cmd.Name()))
		}
		if caFile != "" {
			ca, err := join.ReadCA(caFile)
			if err != nil {
				return fmt.Errorf("--worker-ca: %w", err)
			}
			request.Route.CA = ca
		}
		session, admin, err := both.open(e)
		if err != nil {
			return err
		}
		if admin.Insecure && caFile == "" {
			return fmt.Errorf("%s does not verify the worker's certificate, and the hub must; give its CA with --worker-ca", both.kubeconfig)
		}
		if request.Admin, err = join.RouteOf(admin); err != nil {
			return err
		}
		request.Name = args[0]
		return join.Join(cmd.Context(), session, request)
	}
	return cmd
}

// bothClusters is the flags that join and leave share.
type bothClusters struct {
	kubeconfig, context, namespace string
	hubNamespace                   *string
	dryRun                         *rehearsal
}

func bothClustersFlags(cmd *cobra.Command) *bothClusters {
	b, flags := &bothClusters{hubNamespace: hubNamespaceFlag(cmd)}, cmd.Flags()
	flags.StringVar(&b.kubeconfig, "worker-kubeconfig", "", "A kubeconfig with an administrator's access to the worker")
	flags.StringVar(&b.context, "worker-context", "", "The context to use in that file, if not its current one")
	flags.StringVar(&b.namespace, "worker-namespace", "", "The namespace of the hub's account on the worker; by default where it is, and at first kueue-system")
	b.dryRun = rehearsalFlag(cmd, "Only print what would change")
	return b
}

// open returns the clients, and the administrator's way to the worker if one was given.
func (b *bothClusters) open(e *env) (session join.Session, admin *rest.Config, err error) {
	session = join.Session{
		HubNamespace: *b.hubNamespace, WorkerNamespace: b.namespace, DryRun: bool(*b.dryRun),
		Say: func(line string) { fmt.Fprintln(e.Out, printable(line)) },
	}
	if session.Hub, err = e.client(); err != nil || b.kubeconfig == "" {
		return session, nil, err
	}
	if admin, err = b.loadAdmin(); err != nil {
		return session, nil, err
	}
	admin.QPS, admin.Timeout = -1, 30*time.Second
	session.Worker, err = newClient(admin)
	return session, admin, err
}

func (b *bothClusters) loadAdmin() (*rest.Config, error) {
	if _, err := os.Stat(b.kubeconfig); err != nil {
		return nil, fmt.Errorf("--worker-kubeconfig: %w", err)
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: b.kubeconfig}).Load()
	if err != nil {
		return nil, credential.Redact(err)
	}
	// Unlike kubectl's loader, this one never falls back on the cluster that it runs in.
	admin, err := clientcmd.NewNonInteractiveClientConfig(*file, b.context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	switch chosen := file.Contexts[cmp.Or(b.context, file.CurrentContext)]; {
	case err == nil:
		return admin, nil
	case !clientcmd.IsEmptyConfig(err):
		return nil, fmt.Errorf("%s: %w", b.kubeconfig, err)
	case len(file.Contexts) == 0:
		return nil, fmt.Errorf("%s is empty, or has no context; save the worker's kubeconfig again", b.kubeconfig)
	case chosen != nil:
		return nil, fmt.Errorf("%s has no server for the cluster %q, which its context names; add it, or correct the name", b.kubeconfig, chosen.Cluster)
	}
	return nil, fmt.Errorf("%s selects no cluster; choose a context with --worker-context", b.kubeconfig)
}
