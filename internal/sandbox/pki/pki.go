// Package pki issues the certificates of a sandbox.
//
// Start at [NewAuthority]. An authority's key never leaves memory, and its
// serving certificates are good for the loopback address only.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"

	"k8s.io/client-go/util/keyutil"
)

const validity = 365 * 24 * time.Hour

// Authority is a self-signed certificate authority.
type Authority struct {
	// Cert is the authority's certificate in PEM.
	Cert []byte

	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// Pair is a certificate and its key in PEM.
type Pair struct {
	Cert, Key []byte
}

// NewAuthority makes an authority with a fresh key.
func NewAuthority(name string) *Authority {
	key := newKey()
	// OpenSSL takes a certificate that has its issuer's name to be self-signed.
	template := newTemplate(name + " CA")
	template.IsCA, template.BasicConstraintsValid = true, true
	template.KeyUsage |= x509.KeyUsageCertSign
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return &Authority{Cert: encode(der), cert: must(x509.ParseCertificate(der)), key: key}
}

// Pool returns a pool that trusts this authority alone.
func (a *Authority) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.cert)
	return pool
}

// Serving issues a certificate for a server on 127.0.0.1.
func (a *Authority) Serving(name string, aliases ...string) Pair {
	template := newTemplate(name)
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	template.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}
	template.DNSNames = append([]string{"localhost"}, aliases...)
	return a.issue(template)
}

// Client issues a certificate that identifies user.
func (a *Authority) Client(user string) Pair {
	template := newTemplate(user)
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	return a.issue(template)
}

func (a *Authority) issue(template *x509.Certificate) Pair {
	key := newKey()
	der := must(x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key))
	return Pair{Cert: encode(der), Key: must(keyutil.MarshalPrivateKeyToPEM(key))}
}

// TLS returns the pair as crypto/tls takes it.
func (p Pair) TLS() tls.Certificate {
	return must(tls.X509KeyPair(p.Cert, p.Key))
}

// NewSigningKey returns a private key in PEM, for signing ServiceAccount tokens.
func NewSigningKey() []byte {
	return must(keyutil.MarshalPrivateKeyToPEM(newKey()))
}

func newKey() *ecdsa.PrivateKey {
	return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
}

func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: now.Add(-time.Hour),
		NotAfter:  now.Add(validity),
		KeyUsage:  x509.KeyUsageDigitalSignature,
	}
}

func encode(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// must is for calls whose input is all of this package's making, so that only a bug can fail them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("pki: %v", err))
	}
	return value
}
