package plugin

import (
	"errors"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rehearsal is the value of kubectl's --dry-run. Both client and server ask the server,
// so that a dry run meets the same refusals as the real one.
type rehearsal bool

func rehearsalFlag(cmd *cobra.Command, usage string) *rehearsal {
	r := new(rehearsal)
	cmd.Flags().VarPF(r, "dry-run", "", usage).NoOptDefVal = "server"
	return r
}

func (r *rehearsal) Set(value string) error {
	switch value {
	case "client", "server", "true":
		*r = true
	case "none", "false":
		*r = false
	default:
		return errors.New("choose none, client or server")
	}
	return nil
}

func (*rehearsal) Type() string { return "string" }

func (r *rehearsal) String() string {
	if *r {
		return "server"
	}
	return "none"
}

// through returns c, or for a dry run a client whose writes are checked and not stored.
func (r *rehearsal) through(c client.Client) client.Client {
	if *r {
		return client.NewDryRunClient(c)
	}
	return c
}

// note ends a line that reports a change.
func (r *rehearsal) note() string {
	if *r {
		return " (dry run)"
	}
	return ""
}
