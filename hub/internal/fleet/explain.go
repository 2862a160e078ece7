package fleet

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// explain turns a failed request into its cause and fix. The words are the same
// for each failure of a kind, since they are stored and each change is a write.
func explain(verb, resource string, err error) error {
	var (
		certificate *tls.CertificateVerificationError
		dns         *net.DNSError
		status      apierrors.APIStatus
		request     *url.Error
	)
	switch {
	case err == nil:
		return nil
	case apierrors.IsUnauthorized(err):
		return errors.New("it rejects the hub's credentials. Renew them; the hub then reconnects by itself")
	case apierrors.IsForbidden(err):
		return fmt.Errorf("it does not let the hub %s %s. Grant that to the hub's account there, in all namespaces", verb, resource)
	case apierrors.IsNotFound(err):
		return fmt.Errorf("it does not serve %s at the version that the hub needs. Install Regatta or Kueue there, or check the server's URL", resource)
	case errors.As(err, &status):
		return fmt.Errorf("it answers a %s of %s with HTTP status %d. See its API server's log", verb, resource, status.Status().Code)
	case errors.As(err, &certificate):
		return errors.New("its certificate is not valid for this address and CA. Check server and certificate-authority-data")
	case errors.As(err, &dns):
		return fmt.Errorf("the name %q does not resolve. Check the server's URL", dns.Name)
	case errors.As(err, &request) && strings.HasPrefix(request.Err.Error(), "getting credentials"):
		// client-go has no type for this. The rest may quote what the plugin printed.
		return errors.New("its exec plugin gives no credentials. See the hub's log for what the plugin says")
	}
	return errors.New("it does not answer. Check that its API server is up, and the network between")
}
