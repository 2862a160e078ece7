package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/regatta-fleet/regatta/internal/build"
	"github.com/regatta-fleet/regatta/internal/dashboard"
)

func dashboardCommand() *cobra.Command {
	var (
		hub     rest.Config
		address string
	)
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve the dashboard behind a proxy that passes on each user's bearer token",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if hub.Host == "" {
				return errors.New("--server must name the hub's API server; to use your own kubeconfig, run kubectl regatta dashboard")
			}
			// What the library logs, it also returns.
			log.SetLogger(logr.Discard())
			handler, err := dashboard.Proxied(&hub)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --listen", err)
			}
			slog.Info("The dashboard is serving", "version", build.Version(), "address", "http://"+listener.Addr().String())
			return dashboard.Serve(cmd.Context(), listener, handler)
		},
	}
	cmd.Flags().StringVar(&hub.Host, "server", "", "`URL` of the hub's API server")
	cmd.Flags().StringVar(&hub.CAFile, "certificate-authority", "", "`file` with the authority that signed its certificate; without one, the system's")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "`address` to serve plain HTTP on")
	return cmd
}
