package join

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	route = Route{Address: admin.Host, ServerName: admin.ServerName, CA: certificatesIn(admin.CAData)}
	if len(admin.CAData) == 0 && admin.CAFile != "" {
		route.CA, err = ReadCA(admin.CAFile)
	}
	return route, err
}

// ReadCA returns the certificates in a PEM file. There is at least one.
func ReadCA(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	ca := certificatesIn(text)
	if err != nil || !x509.NewCertPool().AppendCertsFromPEM(ca) {
		return nil, fmt.Errorf("%s holds no certificate in PEM; give a file that has the line -----BEGIN CERTIFICATE-----", path)
	}
	return ca, nil
}

// certificatesIn drops all else from PEM text. A CA's file may hold its key too, which the hub must not get.
func certificatesIn(text []byte) (certificates []byte) {
	for block, more := pem.Decode(text); block != nil; block, more = pem.Decode(more) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates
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
