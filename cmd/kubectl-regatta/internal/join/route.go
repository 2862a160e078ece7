package join

import (
	"cmp"
	"fmt"
	"os"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/regatta-fleet/regatta/internal/credential"
	"github.com/regatta-fleet/regatta/kubeconfigs"
)

// Route is how the hub reaches a worker, and knows that it is no impostor. Any part may be empty.
type Route struct {
	Address, ServerName string
	CA                  []byte
}

// RouteOf returns the way that an administrator takes. It leaves out their credentials and proxy.
func RouteOf(admin *rest.Config) (route Route, err error) {
	route = Route{Address: admin.Host, ServerName: admin.ServerName, CA: admin.CAData}
	if len(route.CA) == 0 && admin.CAFile != "" {
		route.CA, err = os.ReadFile(admin.CAFile)
	}
	return route, err
}

// over returns base with the parts that r has.
func (r Route) over(base *clientcmdapi.Cluster) *clientcmdapi.Cluster {
	cluster := base.DeepCopy()
	cluster.Server, cluster.TLSServerName = cmp.Or(r.Address, base.Server), cmp.Or(r.ServerName, base.TLSServerName)
	if len(r.CA) > 0 {
		cluster.CertificateAuthorityData, cluster.CertificateAuthority, cluster.InsecureSkipTLSVerify = r.CA, "", false
	}
	return cluster
}

// checkRoute holds cluster to the hub's own rules, before anything is created for it.
func checkRoute(cluster *clientcmdapi.Cluster) error {
	kubeconfig, err := credential.Kubeconfig(cluster, "none")
	if err == nil {
		_, err = kubeconfigs.Parse(kubeconfig)
	}
	if err != nil {
		return fmt.Errorf("the hub would refuse this way to the worker: %w\nSee --worker-address and --worker-ca", err)
	}
	return nil
}
