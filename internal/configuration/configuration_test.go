package configuration

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

const (
	current = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"
	older   = "apiVersion: config.kueue.x-k8s.io/v1beta1\nkind: Configuration\n"
)

func mustParse(t *testing.T, text string) (*config.Configuration, []string) {
	t.Helper()
	cfg, warnings, err := Overlay(fixedDefaults(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg, warnings
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func everyKey() string { return string(must(os.ReadFile("testdata/every-key.yaml"))) }

func TestDefaults(t *testing.T) {
	cfg, warnings := mustParse(t, current)
	if diff := cmp.Diff(Default(), cfg); diff != "" || len(warnings) > 0 {
		t.Errorf("A file that sets nothing warns %q, and differs from the defaults:\n%s", warnings, diff)
	}
	cfg, _ = mustParse(t, current+"waitForPodsReady: {}\nfairSharing: {}\nadmissionFairSharing: {}\n")
	if diff := cmp.Diff(string(must(os.ReadFile("testdata/defaults.yaml"))), string(must(yaml.Marshal(cfg)))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEveryKeyIsKept(t *testing.T) {
	cfg, _ := mustParse(t, everyKey())
	var want, got map[string]any
	if err := yaml.Unmarshal([]byte(everyKey()), &want); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal(must(yaml.Marshal(cfg)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-file +loaded:\n%s", diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	plain := everyKey()
	json, crlf := string(must(yaml.YAMLToJSON([]byte(plain)))), strings.ReplaceAll(plain, "\n", "\r\n")
	want, _ := mustParse(t, plain)
	for name, text := range map[string]string{
		"JSON":             json,
		"JSON with tabs":   strings.ReplaceAll(json, `{"`, "{\n\t\""),
		"JSON with a BOM":  "\ufeff" + json,
		"CRLF":             crlf,
		"BOM":              "\ufeff" + plain,
		"UTF-16LE":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE":         must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(json)),
		"document markers": "# ours\n---\n" + plain + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := mustParse(t, text)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEquivalentFiles(t *testing.T) {
	const plugin = "[{name: p, execConfig: {command: c, apiVersion: client.authentication.k8s.io/v1}}]"
	for _, c := range []struct{ file, same string }{
		{older, current},
		{older + "waitForPodsReady: {timeout: 1m}\nfairSharing: {enable: false}", current},
		{older + "fairSharing: {enable: true}", current + "fairSharing: {}"},
		{older + "waitForPodsReady: {enable: true}", current + "waitForPodsReady: {timeout: 5m, recoveryTimeout: 0s}"},
		{older + "waitForPodsReady: {enable: true, timeout: 1h, recoveryTimeout: 1m}", current + "waitForPodsReady: {timeout: 1h, recoveryTimeout: 1m}"},
		{older + "integrations: {labelKeysToCopy: [team], podOptions: {}}", current + "integrations: {labelKeysToCopy: [team]}"},
		{older + "regatta: {onWorkerLost: Wait}", current + "regatta: {onWorkerLost: Wait}"},
		{current + "multiKueue:\nleaderElection:\nintegrations:\n  frameworks:\n", current},
		{
			current + "multiKueue: {clusterProfile: {credentialsProviders: " + plugin + "}}",
			current + "multiKueue: {clusterProfile: {accessProviders: " + plugin + "}}",
		},
	} {
		got, _ := mustParse(t, c.file)
		want, _ := mustParse(t, c.same)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", c.file, diff)
		}
	}
}

func TestZeroIsASetting(t *testing.T) {
	cfg, _ := mustParse(t, current+`
multiKueue: {gcInterval: 0s, workerLostTimeout: 0s}
internalCertManagement: {enable: false}
leaderElection: {leaderElect: false}
integrations: {frameworks: []}
managedJobsNamespaceSelector: {}`)
	// The sandbox writes a Configuration out for its controllers to read.
	cfg, _ = mustParse(t, string(must(yaml.Marshal(cfg))))
	if cfg.MultiKueue.GCInterval.Duration != 0 || cfg.MultiKueue.WorkerLostTimeout.Duration != 0 || cfg.InternalCertManagement.Enable ||
		*cfg.LeaderElection.LeaderElect || len(cfg.Integrations.Frameworks) > 0 || len(cfg.ManagedJobsNamespaceSelector.MatchExpressions) > 0 {
		t.Errorf("A default replaced a zero:\n%s", must(yaml.Marshal(cfg)))
	}
}

func TestOverlay(t *testing.T) {
	base := Default()
	base.LeaderElection.LeaderElect = new(false)
	base.MultiKueue.Origin = "sandbox"
	before := must(clone(base))

	got, _, err := Overlay(base, []byte(older+`
leaderElection: {leaderElect: true}
multiKueue: {gcInterval: 5s}
managedJobsNamespaceSelector: {matchLabels: {queued: "yes"}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := Default()
	want.MultiKueue.Origin, want.MultiKueue.GCInterval.Duration = "sandbox", 5*time.Second
	want.ManagedJobsNamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"queued": "yes"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(before, base); diff != "" {
		t.Errorf("The base changed:\n%s", diff)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"# nothing":                          "start it with",
		"- a list":                           "start it with",
		"a: [":                               "not valid YAML or JSON",
		"kind: ConfigMap":                    "controller_manager_config.yaml",
		"kind: Job":                          `"Job"`,
		"kind: Configuration\napiVersion: x": `apiVersion is "x"`,
		current + "---\n" + current:          "more than one document",
		current + strings.Repeat("#", 1<<20): "1 MiB",
		older + "fairSharing: {enabled: 1}":  `unknown field "fairSharing.enabled"`,
		older + "waitForPodsReady: {enable: true, timeout: soon}": `waitForPodsReady.timeout: time: invalid duration "soon"`,
	} {
		if _, _, err := Overlay(fixedDefaults(), []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q gave %v, want %q", file, err, want)
		}
	}
	for _, c := range [][2]string{
		{"namespace: a\nnamespace: b", `"namespace" already set`},
		{"multikueue: {}", `unknown field "multikueue"`},
		{"multiKueue: {origen: a}", `unknown field "multiKueue.origen"`},
		{"fairSharing: {enable: true}", `unknown field "fairSharing.enable"`},
		{"resources: {transformations: [{input: a, ouputs: {}}]}", `"resources.transformations[0].ouputs"`},
		{"multiKueue: {origin: a, workerLostTimeout: '15'}", "multiKueue.workerLostTimeout: time: missing unit"},
		{"multiKueue: {workerLostTimeout: 15}", `multiKueue.workerLostTimeout must be text (a time is written like "15m")`},
		{"resources: {transformations: [{input: a, outputs: {b: lots}}]}", "resources.transformations[0].outputs.b: quantities"},
		{"webhook: 9443", "webhook must be a block of keys"},
		{"webhook: {port: '9443'}", "webhook.port must be a whole number"},
		{"integrations: {frameworks: batch/job}", "integrations.frameworks must be a list"},
		{"integrations: {externalFrameworks: [Build]}", "Kind.version.group"},
		{"multiKueue: {externalFrameworks: [{name: Build}]}", "Kind.version.group"},
		{"webhook: {port: 70000}", "webhook.port"},
		{"namespace: Kueue", "namespace: Invalid"},
		{"metrics: {bindAddress: '8443'}", "metrics.bindAddress"},
		{"health: {readinessEndpointName: /healthz}", "must differ"},
		{"health: {readinessEndpointName: 'a b'}", "health.readinessEndpointName"},
		{"tls: {minVersion: VersionTLS10}", "tls.minVersion"},
		{"tls: {cipherSuites: [ROT13]}", "tls.cipherSuites[0]"},
		{"tls: {curvePreferences: [65559]}", "tls.curvePreferences[0]"},
		{"controller: {cacheSyncTimeout: 120}", "nanoseconds"},
		{"controller: {groupKindConcurrency: {Job.batch: 0}}", "groupKindConcurrency[Job.batch]"},
		{"leaderElection: {leaseDuration: 5s}", "longer than renewDeadline"},
		{"leaderElection: {retryPeriod: 9s}", "leaderElection.renewDeadline"},
		{"leaderElection: {resourceLock: configmaps}", "leaderElection.resourceLock"},
		{"managedJobsNamespaceSelector: {matchExpressions: [{key: a, operator: Has}]}", "managedJobsNamespaceSelector"},
		{"manageJobsWithoutQueueName: true\nmanagedJobsNamespaceSelector: {}", "leave out the namespace kube-system"},
		{"integrations: {labelKeysToCopy: ['a b']}", "labelKeysToCopy[0]"},
		{"waitForPodsReady: {timeout: -1s}", "waitForPodsReady.timeout"},
		{"waitForPodsReady: {requeuingStrategy: {timestamp: Now}}", `"Eviction", "Creation"`},
		{"waitForPodsReady: {requeuingStrategy: {backoffLimitCount: -1}}", "backoffLimitCount"},
		{"fairSharing: {preemptionStrategies: [LessThanInitialShare, LessThanInitialShare]}", "Duplicate"},
		{"admissionFairSharing: {resourceWeights: {cpu: -1}}", "resourceWeights[cpu]"},
		{"resources: {excludeResourcePrefixes: ['']}", "every resource"},
		{"resources: {transformations: [{input: a}, {input: a}]}", "transformations[1].input"},
		{"resources: {transformations: [{input: a, outputs: {b: -1}}]}", "outputs[b]"},
		{"resources: {deviceClassMappings: [{name: a, deviceClassNames: [x]}, {name: b, deviceClassNames: [x]}]}", "[1].deviceClassNames[0]"},
		{"objectRetentionPolicies: {workloads: {afterFinished: -1h}}", "afterFinished"},
		{"multiKueue: {origin: 'my hub'}", "multiKueue.origin"},
		{"multiKueue: {clusterProfile: {accessProviders: [{name: a}]}}", "execConfig.command"},
		{"regatta: {onWorkerLost: wait}", `"Requeue", "Wait"`},
		{"regatta: {kubeconfigs: {directory: here}}", "regatta.kubeconfigs.directory"},
		{"regatta: {kubeconfigs: {allowedExecPlugins: [aws]}}", "allowedExecPlugins[0]"},
		{"regatta: {tenancy: {mcad: {enabled: true, namespaces: ['quotas, teams']}}}", "regatta.tenancy.mcad.namespaces[0]"},
	} {
		if _, _, err := Overlay(fixedDefaults(), []byte(current+c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gave %v, want %q", c[0], err, c[1])
		}
	}
}

func TestWarningsNameWhatIsIgnored(t *testing.T) {
	for file, want := range map[string]string{
		current + "featureGates: {NoSuchGate: true}":                         "NoSuchGate",
		current + "integrations: {frameworks: [batch/job, a.io/thing]}":      "a.io/thing",
		current + "multiKueue: {incrementalDispatcherConfig: {stepSize: 2}}": "incrementalDispatcherConfig",

		current + "metrics: {customLabels: [{name: team}]}":       "metrics.customLabels",
		current + "visibilityServer: {bindPort: 8082}":            "visibilityServer",
		older + "queueVisibility: {clusterQueues: {maxCount: 5}}": "queueVisibility",
		older + "integrations: {podOptions: {podSelector: {}}}":   "integrations.podOptions",
	} {
		if _, warnings := mustParse(t, file); len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("%q warned %q, want one warning about %s", file, warnings, want)
		}
	}
	if _, warnings := mustParse(t, current+"multiKueue: {dispatcherName: "+config.AllAtOnceDispatcher+"}"); len(warnings) > 0 {
		t.Errorf("A dispatcher that we have warned %q", warnings)
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	for name, text := range map[string]string{"empty.yaml": "", "wrong.yaml": current + "typo: 1"} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{path, path + ".missing", filepath.Dir(path)} {
			if _, _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) {
				t.Errorf("Load(%s) gave %v", path, err)
			}
		}
	}
}

func TestTLSOption(t *testing.T) {
	var server tls.Config
	TLSOption(config.TLS{CipherSuites: []string{"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"}, CurvePreferences: []int32{29}})(&server)
	want := []any{uint16(tls.VersionTLS12), []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256}, []tls.CurveID{tls.X25519}}
	if diff := cmp.Diff(want, []any{server.MinVersion, server.CipherSuites, server.CurvePreferences}); diff != "" {
		t.Error(diff)
	}
}
