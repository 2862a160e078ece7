package join

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/client-go/rest"

	"github.com/regatta-fleet/regatta/internal/sandbox/pki"
)

func saved(t *testing.T, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCAFilesAsPeopleSaveThem(t *testing.T) {
	chain := string(pki.NewAuthority("root").Cert) + string(pki.NewAuthority("next").Cert)
	windows := strings.ReplaceAll(chain, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"plain":            chain,
		"CRLF":             windows,
		"byte order mark":  "\ufeff" + chain,
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(chain),
		"with a heading":   "subject=CN = root\n" + chain + "\n\n",
	} {
		if got, err := ReadCA(saved(t, content)); err != nil || string(got) != chain {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
	}
}

func TestAFileWithNoCertificateIsRefused(t *testing.T) {
	for _, content := range []string{"", string(pki.NewSigningKey()), "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"} {
		if _, err := ReadCA(saved(t, content)); err == nil || !strings.Contains(err.Error(), "ca.pem holds no certificate") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestTheHubGetsNoKeyWithTheCA(t *testing.T) {
	ca := string(pki.NewAuthority("root").Cert)
	withKey := string(pki.NewSigningKey()) + ca
	for _, admin := range []rest.TLSClientConfig{{CAData: []byte(withKey)}, {CAFile: saved(t, withKey)}} {
		if route, err := RouteOf(&rest.Config{TLSClientConfig: admin}); err != nil || string(route.CA) != ca {
			t.Errorf("The route has the CA %q: %v", route.CA, err)
		}
	}
}
