package kubeconfigs

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/regatta-fleet/regatta/internal/credential"
)

// maxSize leaves room for about ninety clusters, each with its own certificates.
const maxSize = 512 << 10

// Parse reads a worker's kubeconfig under the same rules as a [Loader] that allows no plugin.
func Parse(kubeconfig []byte) (*rest.Config, error) { return parse(kubeconfig, nil) }

// parse checks and converts the one context that a kubeconfig selects. The
// others are never used, so whatever they hold is no reason to refuse it.
func parse(data []byte, allowedPlugins []string) (*rest.Config, error) {
	if len(data) > maxSize {
		return nil, unusable("it is larger than the limit of %d KiB. Keep only this worker's context: %s", maxSize>>10, credential.Flatten)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, unusable("it is empty. Put the worker's kubeconfig there.")
	}
	file, err := clientcmd.Load(data)
	if err != nil {
		return nil, unusable("%s", credential.Unreadable(err))
	}
	cluster, user, err := selected(file)
	if err != nil {
		return nil, err
	}
	if err := checkCluster(cluster); err != nil {
		return nil, err
	}
	if err := checkUser(user); err != nil {
		return nil, err
	}
	if user.Exec != nil {
		if user.Exec.Command, err = permittedPlugin(user.Exec, allowedPlugins); err != nil {
			return nil, err
		}
		user.Exec.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
	}
	user.Token = strings.TrimSpace(user.Token) // a YAML block ends in a line break
	if strings.ContainsFunc(user.Token, unicode.IsControl) {
		return nil, unusable("its token has a line break or another control character in it. Put the token on one line.")
	}

	server, err := clientcmd.NewDefaultClientConfig(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"worker": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"worker": user},
		Contexts:       map[string]*clientcmdapi.Context{"worker": {Cluster: "worker", AuthInfo: "worker"}},
		CurrentContext: "worker",
	}, nil).ClientConfig()
	if err != nil {
		return nil, unusable("its settings are incomplete or contradict each other. Try it with kubectl, which names the setting.")
	}
	return server, nil
}

// selected returns the current context's cluster and user, or the only context's.
func selected(file *clientcmdapi.Config) (*clientcmdapi.Cluster, *clientcmdapi.AuthInfo, error) {
	names, name := slices.Sorted(maps.Keys(file.Contexts)), file.CurrentContext
	switch {
	case len(names) == 0:
		return nil, nil, unusable("it has no context. Add one that names the worker's cluster and user.")
	case name == "" && len(names) > 1:
		return nil, nil, unusable("it has the contexts %s but no current-context. Set that to the worker's.", listed(names))
	case name == "":
		name = names[0]
	}
	context := file.Contexts[name]
	if context == nil {
		return nil, nil, unusable("its current-context is %.100q, but its contexts are %s. Set it to the worker's.", name, listed(names))
	}
	cluster, user := file.Clusters[context.Cluster], file.AuthInfos[context.AuthInfo]
	if cluster == nil {
		return nil, nil, unusable("its context %.100q names the cluster %.100q, but its clusters are %s. Add it, or correct the name.",
			name, context.Cluster, listed(slices.Sorted(maps.Keys(file.Clusters))))
	}
	if user == nil {
		return nil, nil, unusable("its context %.100q names the user %.100q, but its users are %s. Add it, or correct the name.",
			name, context.AuthInfo, listed(slices.Sorted(maps.Keys(file.AuthInfos))))
	}
	return cluster, user, nil
}
