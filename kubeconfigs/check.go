package kubeconfigs

import (
	"crypto/tls"
	"crypto/x509"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/regatta-fleet/regatta/internal/credential"
)

func checkCluster(cluster *clientcmdapi.Cluster) error {
	switch {
	case cluster.InsecureSkipTLSVerify:
		return unsafe("it sets insecure-skip-tls-verify, so an impostor would get the hub's credentials. Remove that, and give certificate-authority-data.")
	case cluster.CertificateAuthority != "":
		return unsafe("its certificate-authority is a file on the hub. Give certificate-authority-data instead: %s", credential.Flatten)
	case len(cluster.CertificateAuthorityData) > 0 && !x509.NewCertPool().AppendCertsFromPEM(cluster.CertificateAuthorityData):
		return unusable("its certificate-authority-data holds no certificate. Give the worker's CA certificate in PEM, encoded once in base64.")
	}
	if cluster.ProxyURL != "" {
		proxy, err := url.Parse(cluster.ProxyURL)
		if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
			return unusable("its proxy-url is not a URL. Give one that starts with http://, https:// or socks5://.")
		}
	}
	return checkServer(cluster.Server)
}

func checkServer(address string) error {
	server, err := url.Parse(address)
	switch {
	case address == "":
		return unsafe("it has no server. Give the worker's address, such as https://worker.example.com:6443.")
	case !strings.HasPrefix(strings.ToLower(address), "https://"):
		return unsafe("its server does not start with https://. Give an address such as https://worker.example.com:6443.")
	case err != nil || !isHost(server.Hostname()):
		return unsafe("its server is neither an IP address nor a DNS name. Give an address such as https://worker.example.com:6443.")
	case server.User != nil:
		return unsafe("its server has a user name or password in it. Remove them, and use a token or a client certificate.")
	}
	return nil
}

func isHost(host string) bool {
	_, err := netip.ParseAddr(host)
	// EKS writes its names in upper case.
	return err == nil || len(validation.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(host, ".")))) == 0
}

func checkUser(user *clientcmdapi.AuthInfo) error {
	switch {
	case user.TokenFile != "":
		return unsafe("its tokenFile is a file on the hub. Give the token itself, under token.")
	case user.ClientCertificate != "" || user.ClientKey != "":
		return unsafe("its client-certificate or client-key is a file on the hub. Give client-certificate-data and client-key-data instead: %s", credential.Flatten)
	case user.Username != "" || user.Password != "":
		return unsafe("it uses basic authentication. Replace username and password with a token or a client certificate.")
	case user.AuthProvider != nil:
		return unsafe("it uses an auth-provider. Replace that with a token, a client certificate or an allowed exec plugin.")
	}
	if len(user.ClientCertificateData)+len(user.ClientKeyData) > 0 {
		if _, err := tls.X509KeyPair(user.ClientCertificateData, user.ClientKeyData); err != nil {
			return unusable("its client-certificate-data and client-key-data are not a certificate and its key. Give both in PEM, encoded once in base64.")
		}
	}
	return nil
}
