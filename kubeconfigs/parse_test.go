package kubeconfigs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"
)

// sensitive stands wherever a secret could, and must never reach a message.
const sensitive = "s3cr3t"

const (
	goodCluster = "server: 'https://worker.example.com:6443'"
	goodUser    = "token: " + sensitive
)

func kubeconfig(cluster, user string) string {
	return `apiVersion: v1
kind: Config
current-context: east
contexts:
- {name: east, context: {cluster: c, user: u}}
clusters:
- {name: c, cluster: {` + cluster + `}}
users:
- {name: u, user: {` + user + `}}
`
}

func plugin(command, more string) string {
	return fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, command: %q, %s}", command, more)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

// keyPair is a certificate and its key, in base64.
var keyPair = sync.OnceValues(func() (string, string) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("hub", nil, nil)
	return base64.StdEncoding.EncodeToString(must(certificate, err)), base64.StdEncoding.EncodeToString(key)
})

func fingerprint(t *testing.T, text string, plugins ...string) Fingerprint {
	t.Helper()
	server, err := parse([]byte(text), plugins)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return must(fingerprintOf(server))
}

func wantRefusal(t *testing.T, err error, reason, text string) {
	t.Helper()
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.Reason != reason || !strings.Contains(refusal.Message, text) {
		t.Fatalf("Got %#v, want %s with %q", err, reason, text)
	}
	if strings.Contains(refusal.Message, sensitive) || strings.Contains(refusal.Message, "\n") || len(refusal.Message) > 2000 {
		t.Errorf("The message is not fit to show: %q", refusal.Message)
	}
}

func TestKubeconfigsAsPeopleSaveThem(t *testing.T) {
	plain := kubeconfig(goodCluster, goodUser)
	json, crlf := string(must(yaml.YAMLToJSON([]byte(plain)))), strings.ReplaceAll(plain, "\n", "\r\n")
	withOthers := strings.Replace(plain, "contexts:\n", "contexts:\n- {name: a-laptop, context: {cluster: gone, user: me}}\n", 1) +
		"- {name: me, user: {tokenFile: /home/me/token}}\n"
	for name, text := range map[string]string{
		"JSON":               json,
		"JSON with a BOM":    "\ufeff" + json,
		"CRLF":               crlf,
		"BOM":                "\ufeff" + plain,
		"UTF-16":             must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"several contexts":   withOthers,
		"no current context": strings.Replace(plain, "current-context: east\n", "", 1),
		"no kind":            strings.TrimPrefix(plain, "apiVersion: v1\nkind: Config\n"),
		"token in a block":   kubeconfig(goodCluster, `token: "`+sensitive+`\n"`),
	} {
		t.Run(name, func(t *testing.T) {
			if fingerprint(t, text) != fingerprint(t, plain) {
				t.Error("It means something else than the plain file.")
			}
		})
	}
}

func TestEverySettingChangesTheFingerprint(t *testing.T) {
	certificate, key := keyPair()
	program := write(t, filepath.Join(t.TempDir(), "auth"), "#!/bin/sh\n")
	seen := map[Fingerprint]string{}
	for _, text := range []string{
		kubeconfig(goodCluster, goodUser),
		kubeconfig(goodCluster, "token: rotated"),
		kubeconfig(goodCluster, goodUser+", as: someone"),
		kubeconfig(goodCluster, "client-certificate-data: "+certificate+", client-key-data: "+key),
		kubeconfig(goodCluster, plugin(program, "")),
		kubeconfig(goodCluster, plugin(program, "args: [a]")),
		kubeconfig(goodCluster, plugin(program, "env: [{name: AWS_PROFILE, value: a}]")),
		kubeconfig(goodCluster+", extensions: [{name: client.authentication.k8s.io/exec, extension: {a: 1}}]", plugin(program, "")),
		kubeconfig(goodCluster+", extensions: [{name: client.authentication.k8s.io/exec, extension: {a: 2}}]", plugin(program, "")),
		kubeconfig(goodCluster+", certificate-authority-data: "+certificate, goodUser),
		kubeconfig(goodCluster+", tls-server-name: inner", goodUser),
		kubeconfig(goodCluster+", disable-compression: true", goodUser),
		kubeconfig(goodCluster+", proxy-url: 'socks5://a:1@proxy.example.com'", goodUser),
		kubeconfig(goodCluster+", proxy-url: 'socks5://a:2@proxy.example.com'", goodUser),
		kubeconfig("server: 'https://A1B2.eks.example.com'", goodUser),
		kubeconfig("server: 'https://[::1]:6443/clusters/east'", goodUser),
	} {
		got := fingerprint(t, text, program)
		if other, ok := seen[got]; ok {
			t.Errorf("These look the same:\n%s\n%s", other, text)
		}
		seen[got] = text
	}
}

func TestUnsafeKubeconfigsAreRefused(t *testing.T) {
	dir := t.TempDir()
	allowed, namesake := write(t, filepath.Join(dir, "auth"), "#!/bin/sh\n"), write(t, filepath.Join(dir, "other", "auth"), "#!/bin/sh\n")
	for _, c := range []struct{ cluster, user, want string }{
		{goodCluster + ", insecure-skip-tls-verify: true", goodUser, "insecure-skip-tls-verify"},
		{goodCluster + ", certificate-authority: " + allowed, goodUser, "certificate-authority-data"},
		{"", goodUser, "no server"},
		{"server: 'http://worker.example.com'", goodUser, "https://"},
		{"server: 'https://not a host/" + sensitive + "'", goodUser, "neither an IP address nor a DNS name"},
		{"server: 'https://me:" + sensitive + "@worker.example.com'", goodUser, "password"},
		{goodCluster, "tokenFile: " + allowed, "tokenFile"},
		{goodCluster, "client-certificate: " + allowed, "client-certificate-data"},
		{goodCluster, "client-key: " + allowed, "client-key-data"},
		{goodCluster, "username: me, password: " + sensitive, "basic authentication"},
		{goodCluster, "auth-provider: {name: oidc, config: {id-token: " + sensitive + "}}", "auth-provider"},
		{goodCluster, plugin(namesake, "args: ["+sensitive+"]"), "allowedExecPlugins"},
		{goodCluster, plugin("./auth", ""), "allowedExecPlugins"},
		{goodCluster, plugin("sh", ""), "allowedExecPlugins"},
		{goodCluster, plugin(allowed, "env: [{name: LD_PRELOAD, value: "+sensitive+"}]"), "LD_PRELOAD"},
		{goodCluster, plugin(allowed, "env: [{name: 'LD_PRELOAD="+sensitive+"', value: ''}]"), "LD_PRELOAD"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := parse([]byte(kubeconfig(c.cluster, c.user)), []string{allowed})
			wantRefusal(t, err, "InsecureKubeConfig", c.want)
		})
	}
}

func TestBrokenKubeconfigsAreExplained(t *testing.T) {
	plain, missing := kubeconfig(goodCluster, goodUser), filepath.Join(t.TempDir(), "auth")
	certificate, _ := keyPair()
	for _, c := range []struct{ text, want string }{
		{" \n", "empty"},
		{plain + strings.Repeat("#", maxSize), "512 KiB"},
		{plain + "- {name: " + sensitive, "near line"},
		{plain + "- *" + sensitive, "not valid YAML"},
		{"```yaml\n" + plain + "```", "any text around"},
		{sensitive, "form of a kubeconfig"},
		{base64.StdEncoding.EncodeToString([]byte(plain)), "base64"},
		{"apiVersion: v1\nkind: Secret\nstringData: {token: " + sensitive + "}", "kind: Config"},
		{plain + "- {name: u, user: {" + goodUser + "}}", "same name"},
		{"token: " + sensitive, "no context"},
		{"contexts: [{name: a}, {name: b}]", `["a" "b"] but no current-context`},
		{strings.Replace(plain, "context: east", "context: "+strings.Repeat("w", 9000), 1), `its contexts are ["east"]`},
		{strings.Replace(plain, "cluster: c,", "cluster: x,", 1), `the cluster "x"`},
		{strings.Replace(plain, "user: u}", "user: x}", 1), `the user "x"`},
		{kubeconfig(goodCluster+", certificate-authority-data: DATA+OMITTED", goodUser), "holds no certificate"},
		{kubeconfig(goodCluster, "client-key-data: '-----BEGIN "+sensitive+"'"), "not base64"},
		{kubeconfig(goodCluster, "client-certificate-data: "+certificate), "a certificate and its key"},
		{kubeconfig(goodCluster+", proxy-url: 'ftp://me:"+sensitive+"@proxy.example.com'", goodUser), "proxy-url"},
		{kubeconfig(goodCluster, `token: "`+sensitive+`\nmore"`), "one line"},
		{kubeconfig(goodCluster, goodUser+", as-groups: [admins]"), "incomplete"},
		{kubeconfig(goodCluster, plugin("auth", "")), missing + `" is missing`},
		{kubeconfig(goodCluster, "exec: {command: auth, apiVersion: client.authentication.k8s.io/v1alpha1}"), "v1alpha1"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := parse([]byte(c.text), []string{missing})
			wantRefusal(t, err, "BadKubeConfig", c.want)
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(kubeconfig(goodCluster, goodUser))
	f.Add(kubeconfig(goodCluster+", proxy-url: 'http://proxy.example.com'", plugin("auth", "")))
	f.Fuzz(func(t *testing.T, text string) {
		server, err := parse([]byte(text), nil)
		if _, refused := errors.AsType[*Error](err); refused {
			return
		}
		if err != nil || server.Insecure || server.ExecProvider != nil || server.AuthProvider != nil ||
			server.CAFile+server.CertFile+server.KeyFile+server.BearerTokenFile+server.Username != "" {
			t.Errorf("Got %v, %v", server, err)
		}
	})
}
