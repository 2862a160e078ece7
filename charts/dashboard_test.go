//go:build extended

package charts

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestExtendedDashboardIsOffByDefault(t *testing.T) {
	t.Parallel()
	for key := range render(t, "--set", "role=hub") {
		if strings.HasSuffix(key, "/regatta-dashboard") {
			t.Errorf("The chart made %s", key)
		}
	}
}

func TestExtendedDashboardHasNoCredentials(t *testing.T) {
	t.Parallel()
	r := render(t, "-f", "testdata/everything.yaml", "--set", "dashboard.enabled=true")
	pod := find[appsv1.Deployment](t, r, "Deployment/regatta-dashboard").Spec.Template
	if mounts := pod.Spec.AutomountServiceAccountToken; mounts == nil || *mounts || pod.Spec.ServiceAccountName != "" {
		t.Errorf("It has the account %q, or gets a token", pod.Spec.ServiceAccountName)
	}
	if volumes := pod.Spec.Volumes; len(volumes) != 1 || volumes[0].ConfigMap == nil || len(pod.Spec.Containers[0].Env) > 0 {
		t.Errorf("It has the volumes %v and the environment %v", volumes, pod.Spec.Containers[0].Env)
	}
	for key := range r {
		if strings.HasPrefix(key, "Service/") {
			selects := labels.SelectorFromSet(find[corev1.Service](t, r, key).Spec.Selector).Matches(labels.Set(pod.Labels))
			if selects != (key == "Service/regatta-dashboard") {
				t.Errorf("Whether %s leads to it is %t", key, selects)
			}
		}
	}
}

func TestExtendedDashboardIngress(t *testing.T) {
	t.Parallel()
	r := render(t, "--set", "role=hub,dashboard.enabled=true", "--set-json", `dashboard.ingress={"enabled": true, "className": "internal",
		"hostNames": ["jobs.example.com"], "clusterIssuer": "company", "labels": {"exposure": "staff"}, "annotations": {"example.com/auth": "required"}}`)
	ingress := find[networkingv1.Ingress](t, r, "Ingress/regatta-dashboard")
	backend := &networkingv1.IngressServiceBackend{Name: "regatta-dashboard", Port: networkingv1.ServiceBackendPort{Name: "http"}}
	want := networkingv1.IngressSpec{
		IngressClassName: new("internal"),
		TLS:              []networkingv1.IngressTLS{{Hosts: []string{"jobs.example.com"}, SecretName: "regatta-dashboard-tls"}},
		Rules: []networkingv1.IngressRule{{Host: "jobs.example.com", IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{
			Paths: []networkingv1.HTTPIngressPath{{Path: "/", PathType: new(networkingv1.PathTypePrefix), Backend: networkingv1.IngressBackend{Service: backend}}},
		}}}},
	}
	if diff := cmp.Diff(want, ingress.Spec); diff != "" {
		t.Error(diff)
	}
	annotations := map[string]string{"example.com/auth": "required", "cert-manager.io/cluster-issuer": "company"}
	if !cmp.Equal(annotations, ingress.Annotations) || ingress.Labels["exposure"] != "staff" {
		t.Errorf("It has the annotations %v and the labels %v", ingress.Annotations, ingress.Labels)
	}
}

func TestExtendedDashboardThatCannotWorkIsRefused(t *testing.T) {
	t.Parallel()
	for values, reason := range map[string]string{
		"dashboard.enabled=true":                                         "needs role=hub",
		"role=hub,dashboard.enabled=true,views.enabled=false":            "views.enabled",
		"role=hub,dashboard.ingress.enabled=true":                        "needs dashboard.enabled",
		"role=hub,dashboard.enabled=true,dashboard.ingress.enabled=true": "hostNames",
		"role=hub,dashboard.ingress.host=jobs.example.com":               "'host' not allowed",
	} {
		if out, err := template("--set", values); err == nil || !strings.Contains(string(out), reason) {
			t.Errorf("With %s, Helm ended with %v, saying %.300q; want it to mention %q", values, err, out, reason)
		}
	}
}
