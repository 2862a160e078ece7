package main

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/regatta-fleet/regatta/internal/cleanup"
)

func cleanupCommand() *cobra.Command {
	var kubeconfig string
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove the finalizers and the conversion webhook that an uninstall leaves behind",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// What the library logs, it also returns.
			log.SetLogger(logr.Discard())
			server, err := loadServer(kubeconfig)
			if err != nil {
				return err
			}
			return cleanup.Run(cmd.Context(), server, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&kubeconfig, "kubeconfig", "", "kubeconfig `file` of the cluster; without one, kubectl's or else the Pod's credentials")
	return cmd
}
