package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// printNextSteps prints commands that can be pasted into a shell as they are.
func printNextSteps(out io.Writer, fleet *sandbox.Sandbox, options sandbox.Options) {
	step := func(what string, commands ...string) {
		fmt.Fprintf(out, "\n%s\n  %s\n", what, strings.Join(commands, "\n  "))
	}
	self := func(verb string) string {
		if options.Dir != defaultDir {
			verb += " --dir " + quote(fleet.Dir)
		}
		return quote(invokedAs()) + " " + verb
	}

	fmt.Fprintf(out, "\nThe sandbox is ready. Its kubeconfigs and logs are in %s.\n", fleet.Dir)
	step("Point kubectl at the hub:",
		fmt.Sprintf(`export KUBECONFIG=%s PATH=%s:"$PATH"`, quote(fleet.Hub.Kubeconfig), quote(fleet.Dir+"/bin")),
		"kubectl get multikueueclusters,clusterqueues")
	if !options.Empty && options.Nodes > 0 {
		step("Submit a Job, and see where it runs:",
			"kubectl create job hello --image=busybox --dry-run=client -o yaml -- sh -c 'echo hello; sleep 60' |",
			fmt.Sprintf("  kubectl label --local -f - -o yaml %s=%s | kubectl create -f -", kueue.QueueLabel, sandbox.LocalQueue),
			"kubectl regatta jobs")
		step("Ask where it stands, and what it has printed:", "kubectl regatta why job/hello", "kubectl regatta logs job/hello")
		step("See it all in a browser, at the address that this prints:", "kubectl regatta dashboard")
	}
	if len(fleet.Workers) > 0 {
		worker := fleet.Workers[0]
		step("Look inside a worker:", "kubectl --kubeconfig "+quote(worker.Kubeconfig)+" get workloads,jobs,pods")
		step("Cut it off from the hub, and let it back:", self("cut")+" "+worker.Name, self("heal")+" "+worker.Name)
	}
	step("Stop everything:", self("down"))
}

// invokedAs is the name by which the user ran this program.
func invokedAs() string {
	return strings.TrimSuffix(os.Args[0], detachedSuffix)
}

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
