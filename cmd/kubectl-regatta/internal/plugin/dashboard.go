package plugin

import (
	"fmt"
	"net"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/regatta-fleet/regatta/internal/dashboard"
)

func dashboardCommand(e *env) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show the fleet, its queues and its jobs in a browser",
		Long: "Show the fleet, its queues and its jobs in a browser. The dashboard listens on 127.0.0.1 and acts with your credentials.\n" +
			"The address that it prints has a secret in it: whoever has that, on this machine, can act as you until you stop it.",
		Example: "  kubectl regatta dashboard\n  kubectl regatta dashboard --namespace vision --port 8080",
		GroupID: groupLook,
		Args:    takes(0, 0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			hub, err := e.config()
			if err != nil {
				return err
			}
			namespace, err := e.namespace()
			if err != nil {
				return err
			}
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
			if err != nil {
				return fmt.Errorf("%w; choose another --port, or leave it out to get a free one", err)
			}
			handler, root := dashboard.Local(hub, namespace)
			address := url.URL{Scheme: "http", Host: listener.Addr().String(), Path: root}
			if cmd.Flags().Changed("namespace") {
				address.Path, address.RawQuery = root+"jobs", url.Values{"namespace": {namespace}}.Encode()
			}
			// No browser is started, since its command line would show the secret to every user of the machine.
			fmt.Fprintln(e.ErrOut, "Open this address in a browser. Ctrl-C stops the dashboard.")
			fmt.Fprintln(e.Out, address.String())
			return dashboard.Serve(cmd.Context(), listener, handler)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "The port to listen on. The default is a free one")
	return cmd
}
