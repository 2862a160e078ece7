//go:build extended

package charts

import (
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/configuration"
)

// withHistory returns what a hub is given, and the volume that is mounted where its Configuration expects the database.
func withHistory(t *testing.T, args ...string) (release, config.History, *appsv1.Deployment, corev1.Volume) {
	t.Helper()
	r := render(t, append(args, "--set", "role=hub,history.enabled=true")...)
	cfg, warnings, err := configuration.Overlay(configuration.Default(), []byte(find[corev1.ConfigMap](t, r, "ConfigMap/regatta-config").Data["config.yaml"]))
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	history, deployment := cfg.Regatta.History, find[appsv1.Deployment](t, r, "Deployment/regatta")
	file, pod := history.SQLiteFile, deployment.Spec.Template.Spec
	if history.PostgreSQLURLFile != "" {
		file = history.PostgreSQLURLFile
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		if strings.HasPrefix(file, mount.MountPath+"/") {
			return r, history, deployment, pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		}
	}
	t.Fatalf("No volume holds %s", file)
	return nil, history, nil, corev1.Volume{}
}

func TestExtendedHistoryOnAVolume(t *testing.T) {
	t.Parallel()
	r, history, deployment, volume := withHistory(t, "--set", "history.volume.storageClassName=fast,history.migrate=false,history.logLines=0",
		"--set", "history.pruning.enabled=false,history.pruning.maxAge=24h,history.pruning.batchSize=7,history.pruning.timeout=1m,history.pruning.schedule=30 2 * * *")
	claim := find[corev1.PersistentVolumeClaim](t, r, "PersistentVolumeClaim/"+volume.PersistentVolumeClaim.ClaimName)
	if claim.Annotations["helm.sh/resource-policy"] != "keep" || *claim.Spec.StorageClassName != "fast" {
		t.Errorf("The claim is %v", claim)
	}
	if security := deployment.Spec.Template.Spec.SecurityContext; deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType || *security.FSGroup != 65532 || !*security.RunAsNonRoot {
		t.Errorf("The strategy is %v, and the Pod's security %v", deployment.Spec.Strategy, security)
	}
	if p := history.Pruning; *history.Migrate || *history.LogLines != 0 || *p.Enabled || p.MaxAge.Duration != 24*time.Hour ||
		p.BatchSize != 7 || p.Timeout.Duration != time.Minute || p.Schedule != "30 2 * * *" {
		t.Errorf("The settings are %+v", history)
	}

	r, _, deployment, volume = withHistory(t, "--set", "history.volume.existingClaim=mine,podSecurityContext.fsGroup=7")
	if volume.PersistentVolumeClaim.ClaimName != "mine" || r["PersistentVolumeClaim/regatta-history"] != nil || *deployment.Spec.Template.Spec.SecurityContext.FSGroup != 7 {
		t.Errorf("With a claim and a group of one's own, the Pod is %v", deployment.Spec.Template.Spec)
	}
}

func TestExtendedHistoryInPostgreSQL(t *testing.T) {
	t.Parallel()
	r, _, deployment, volume := withHistory(t, "-f", "regatta/values-ha.yaml", "--namespace", "fleet", "--set", "history.postgresql.secretName=db,history.postgresql.secretKey=uri")
	if secret := volume.Secret; secret.SecretName != "db" || secret.Items[0].Key != "uri" || r["PersistentVolumeClaim/regatta-history"] != nil ||
		deployment.Spec.Strategy.Type != appsv1.RollingUpdateDeploymentStrategyType {
		t.Errorf("The Deployment is %v", deployment.Spec)
	}
	if hooks := find[admissionv1.ValidatingWebhookConfiguration](t, r, "ValidatingWebhookConfiguration/regatta-history"); strings.Contains(hooks.String(), "kueue-system") {
		t.Errorf("The webhooks are for another namespace: %v", hooks)
	}
}

func TestExtendedHistoryThatWouldBeLostIsRefused(t *testing.T) {
	t.Parallel()
	const on = "role=hub,history.enabled=true,"
	for values, reason := range map[string]string{
		"history.enabled=true":                                                   "belongs on a hub",
		"role=hub,history.postgresql.secretName=db":                              "nothing would be recorded",
		"role=hub,config.regatta.history.enabled=true":                           "lost with the Pod",
		on + "replicas=2":                                                        "cannot share SQLite",
		on + "views.enabled=false":                                               "views.enabled",
		on + "history.pruning.maxAge=42d":                                        "maxAge",
		on + "history.pruning.schedule=nightly":                                  "schedule",
		on + "history.postgresql.secretName=db,history.volume.existingClaim=old": "left behind",
	} {
		if out, err := template("--set", values); err == nil || !strings.Contains(string(out), reason) {
			t.Errorf("With %s, Helm ended with %v, saying %.300q; want it to mention %q", values, err, out, reason)
		}
	}
}
