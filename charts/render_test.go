//go:build extended

package charts

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/regatta-fleet/regatta/internal/configuration"
)

func template(args ...string) ([]byte, error) {
	return exec.Command("../bin/helm", append([]string{"template", "regatta", "regatta", "--namespace", "kueue-system"}, args...)...).CombinedOutput()
}

// release holds rendered objects by "Kind/name".
type release map[string]*unstructured.Unstructured

func render(t *testing.T, args ...string) release {
	t.Helper()
	out, err := template(args...)
	if err != nil {
		t.Fatalf("%v (\"make bin/helm\" installs Helm): %s", err, out)
	}
	r := release{}
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(out)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return r
		} else if err != nil {
			t.Fatal(err)
		}
		r[object.GetKind()+"/"+object.GetName()] = object
	}
}

func find[T any](t *testing.T, r release, key string) *T {
	t.Helper()
	if r[key] == nil {
		t.Fatalf("The chart made no %s", key)
	}
	object := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(r[key].Object, object, true); err != nil {
		t.Fatalf("%s: %v", key, err)
	}
	return object
}

func TestExtendedRenderingIsDeterministic(t *testing.T) {
	t.Parallel()
	args := []string{"-f", "testdata/everything.yaml", "-f", "regatta/values-ha.yaml"}
	if diff := cmp.Diff(render(t, args...), render(t, args...)); diff != "" {
		t.Error(diff)
	}
}

func TestExtendedCRDsAreTheEmbeddedOnes(t *testing.T) {
	t.Parallel()
	for versions, value := range map[Versions]string{WithV1beta1: "true", WithoutV1beta1: "false"} {
		r := render(t, "--set", "crds.v1beta1="+value)
		for _, want := range mustCRDs(t, versions) {
			got := find[apiextensionsv1.CustomResourceDefinition](t, r, "CustomResourceDefinition/"+want.Name)
			if diff := cmp.Diff(want.Spec.Versions, got.Spec.Versions); diff != "" {
				t.Errorf("%s with v1beta1 %s: %s", want.Name, value, diff)
			}
		}
	}
}

func TestExtendedNoDefaultNameSurvivesAnOverride(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"hub", "worker"} {
		out, err := template("--namespace", "123", "--set", "fullnameOverride=fleet,serviceAccount.name=regatta-own,role="+role)
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		for line := range strings.Lines(strings.NewReplacer("regatta-fleet", "", "regatta-own", "").Replace(string(out))) {
			if strings.Contains(line, "kueue-system") || strings.Contains(line, "regatta-") || strings.Contains(line, ":regatta'") ||
				strings.HasSuffix(line, "namespace: 123\n") {
				t.Errorf("A %s has the line %q", role, line)
			}
		}
	}
}

func TestExtendedCertManagerInjectsEveryCaller(t *testing.T) {
	t.Parallel()
	r := render(t, "--set", "enableCertManager=true")
	for key, object := range r {
		_, converts, _ := unstructured.NestedMap(object.Object, "spec", "conversion")
		calls := converts || strings.Contains(key, "WebhookConfiguration/") || strings.HasPrefix(key, "APIService/")
		if from := object.GetAnnotations()["cert-manager.io/inject-ca-from"]; calls != (from == "kueue-system/regatta-serving-cert") {
			t.Errorf("%s has its CA injected from %q", key, from)
		}
		if object.GetName() == "regatta-certificates" {
			t.Errorf("%s is granted, though the controller keeps no certificate", key)
		}
	}
	if r["Certificate/regatta-serving-cert"] == nil {
		t.Error("There is no Certificate to inject from")
	}
}

func TestExtendedShippedValuesGiveAValidConfiguration(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../examples/clouds/*.yaml")
	for _, file := range append(files, "regatta/values-ha.yaml", "testdata/everything.yaml") {
		r := render(t, "-f", file)
		find[appsv1.Deployment](t, r, "Deployment/regatta")
		if _, warnings, err := configuration.Overlay(configuration.Default(), []byte(find[corev1.ConfigMap](t, r, "ConfigMap/regatta-config").Data["config.yaml"])); err != nil || len(warnings) > 0 {
			t.Errorf("%s: %v %v", file, err, warnings)
		}
	}
}

func TestExtendedHubMayCreateNamespacesOnlyOnRequest(t *testing.T) {
	t.Parallel()
	const binding = "ClusterRoleBinding/regatta-hub-namespaces"
	if render(t)[binding] != nil {
		t.Error("It may by default")
	}
	r := render(t, "--set", "hubAccess.createNamespaces=true,hubAccess.subjects[0].kind=Group,hubAccess.subjects[0].name=hubs")
	if subjects := find[rbacv1.ClusterRoleBinding](t, r, binding).Subjects; len(subjects) != 2 || r["ClusterRole/regatta-hub-access"] == nil {
		t.Errorf("The permission goes to %v", subjects)
	}
}

func TestExtendedWorkerOnTheHostsNetworkForACloudIdentity(t *testing.T) {
	t.Parallel()
	r := render(t, "--set", "hostNetwork=true,hubAccess.token=false,hubAccess.subjects[0].kind=Group,hubAccess.subjects[0].name=hubs",
		"--set", "serviceAccount.annotations.role=batch,serviceAccount.secrets[0].name=key", "--set", "config=fairSharing: {}")
	if pod := find[appsv1.Deployment](t, r, "Deployment/regatta").Spec.Template.Spec; !pod.HostNetwork || pod.DNSPolicy != corev1.DNSClusterFirstWithHostNet {
		t.Errorf("hostNetwork is %t, with DNS policy %q", pod.HostNetwork, pod.DNSPolicy)
	}
	subjects := find[rbacv1.ClusterRoleBinding](t, r, "ClusterRoleBinding/regatta-hub-access").Subjects
	if !slices.Contains(subjects, rbacv1.Subject{Kind: "Group", Name: "hubs"}) || r["Secret/regatta-hub-token"] != nil {
		t.Errorf("The hub's access goes to %v, with token %v", subjects, r["Secret/regatta-hub-token"])
	}
	if account := find[corev1.ServiceAccount](t, r, "ServiceAccount/regatta"); account.Annotations["role"] != "batch" || len(account.Secrets) != 1 {
		t.Errorf("The account is %v", account)
	}
	if config := find[corev1.ConfigMap](t, r, "ConfigMap/regatta-config").Data["config.yaml"]; !strings.Contains(config, "fairSharing: {}") {
		t.Errorf("A config given as text became:\n%s", config)
	}
}

func TestExtendedValuesThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	for args, reason := range map[string]string{
		"role=admiral":                               "'hub', 'worker'",
		"replica=2":                                  "'replica' not allowed",
		"terminationGracePeriodSeconds=1":            "minimum",
		"role=hub --kube-version 1.31.0":             "managedBy",
		"fullnameOverride=a.b":                       "Service's name",
		"config=nonsense":                            "not a YAML map",
		"config.namespace=elsewhere":                 "only in the release's namespace",
		"config.leaderElection.leaderElect=false":    "same quota",
		"config.internalCertManagement.enable=false": "no certificate",
		"certManager.issuerRef.name=ours":            "needs enableCertManager",
		"podDisruptionBudget.enabled=true":           "block every drain",
		"serviceAccount.create=false":                "existing account",
		"serviceAccount.name=regatta-hub":            "for something else",
		"role=hub,hubAccess.subjects[0].kind=User,hubAccess.subjects[0].name=hub": "belongs on a worker",
		"ports.metrics=9443":          "ports.metrics and ports.webhook",
		"extraVolumes[0].name=config": "is taken",
		"extraVolumeMounts[0].name=data,extraVolumeMounts[0].mountPath=/data": "not in extraVolumes",
		`labels.app\.kubernetes\.io/name=mine`:                                "sets the label",
		"prometheus.rules=true":                                               "needs prometheus.serviceMonitor",
		"profiling.enabled=true,profiling.ingress.enabled=true":               "hostNames",
	} {
		if out, err := template(strings.Fields("--set " + args)...); err == nil || !strings.Contains(string(out), reason) {
			t.Errorf("With %s, Helm ended with %v, saying %.300q; want it to mention %q", args, err, out, reason)
		}
	}
}

func TestExtendedViewsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]int{"role=hub": 3, "role=worker": 2, "role=hub,views.kueueVisibility=false": 1, "role=hub,views.enabled=false": 0} {
		apis := 0
		for key := range render(t, "--set", values) {
			if strings.HasPrefix(key, "APIService/") {
				apis++
			}
		}
		if apis != want {
			t.Errorf("%s gives %d APIServices, want %d", values, apis, want)
		}
	}
}
