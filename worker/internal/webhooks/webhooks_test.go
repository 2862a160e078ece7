package webhooks

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/charts"
	"github.com/regatta-fleet/regatta/internal/decode"
	"github.com/regatta-fleet/regatta/internal/jobs"
)

func withContainer(container string) []byte {
	return fmt.Appendf(nil, `{"apiVersion":"kueue.x-k8s.io/v1beta2","kind":"Workload","metadata":{"namespace":"team","name":"w"},
		"spec":{"podSets":[{"name":"main","template":{"spec":{"containers":[{"name":"first"},%s]}}}]}}`, container)
}

func TestDecodeNamesTheField(t *testing.T) {
	const container = "spec.podSets[0].template.spec.containers[1]"
	for given, want := range map[string]string{
		`{"resources":{"requests":{"cpu":"lots"}}}`:           container + `.resources.requests.cpu: Invalid value: "lots": must be a quantity`,
		`{"resources":{"limits":{"cpu":"1e-999999999"}}}`:     container + ".resources.limits.cpu: ",
		`{"resources":{"limits":{"cpu":" +1.5E999999999 "}}}`: container + ".resources.limits.cpu: ",
		`{"resources":{"limits":{"cpu":{"a":1}}}}`:            container + ".resources.limits.cpu: ",
		`{"command":"true"}`:                                  container + `.command: Invalid value: "true": must have the type`,
		`{"image":["a"]}`:                                     container + ".image: ",
		`{"env":[{"name":"N","value":1}]}`:                    container + ".env[0].value: ",
		`7`:                                                   container + ": ",
	} {
		if wl, _, fault := decode.Object(withContainer(given), decode.Blank[kueue.Workload]); wl != nil || !strings.HasPrefix(fault.Error(), want) {
			t.Errorf("%s: got %v, want it to start with %s", given, fault, want)
		}
	}
}

func TestTextThatLooksLikeAHugeNumberStaysText(t *testing.T) {
	wl, _, fault := decode.Object(withContainer(`{"args":["12e34567","\"1e99999\""]}`), decode.Blank[kueue.Workload])
	if fault != nil {
		t.Fatal(fault)
	}
	if diff := cmp.Diff([]string{"12e34567", `"1e99999"`}, wl.Spec.PodSets[0].Template.Spec.Containers[1].Args); diff != "" {
		t.Error(diff)
	}
}

func TestAnUndecodableWorkloadCanBeRepaired(t *testing.T) {
	response := handlers(&config.Configuration{}, jobs.NewRegistry(nil))["/validate/workload"](t.Context(), admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{
		Operation: admissionv1.Update,
		OldObject: runtime.RawExtension{Raw: withContainer("7")},
		Object:    runtime.RawExtension{Raw: withContainer("{}")},
	}})
	if !response.Allowed {
		t.Errorf("refused: %v", response.Result)
	}
}

func TestFailedConversionsSayWhy(t *testing.T) {
	c, err := newConverter()
	if err != nil {
		t.Fatal(err)
	}
	for object, want := range map[string]string{
		string(withContainer("7")):                             `Workload "team/w" is invalid: spec.podSets[0].template.spec.containers[1]`,
		`{"apiVersion":"kueue.x-k8s.io/v9","kind":"Workload"}`: "no conversion leads from kueue.x-k8s.io/v9",
	} {
		got := c.answer(&apiextensionsv1.ConversionRequest{DesiredAPIVersion: "kueue.x-k8s.io/v1beta1", Objects: []runtime.RawExtension{{Raw: []byte(object)}}})
		if got.Result.Status != "Failure" || !strings.HasPrefix(got.Result.Message, want) {
			t.Errorf("got %+v, want a failure that starts with %s", got.Result, want)
		}
	}
}

// A webhook that fails open would hide a path that leads nowhere.
func TestManifestsAndHandlersAgree(t *testing.T) {
	configurations, err := charts.Webhooks()
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, configuration := range configurations {
		if configuration.GetName() != "regatta-queueing" {
			continue
		}
		switch configuration := configuration.(type) {
		case *admissionregistrationv1.MutatingWebhookConfiguration:
			for _, hook := range configuration.Webhooks {
				paths = append(paths, *hook.ClientConfig.Service.Path)
			}
		case *admissionregistrationv1.ValidatingWebhookConfiguration:
			for _, hook := range configuration.Webhooks {
				paths = append(paths, *hook.ClientConfig.Service.Path)
			}
		}
	}
	slices.Sort(paths)
	if diff := cmp.Diff(paths, slices.Sorted(maps.Keys(handlers(&config.Configuration{}, jobs.NewRegistry(nil))))); diff != "" {
		t.Errorf("(-manifests +handlers):\n%s", diff)
	}
}

func TestEveryCRDThatAsksForConversionGetsIt(t *testing.T) {
	c, err := newConverter()
	if err != nil {
		t.Fatal(err)
	}
	crds, err := charts.CRDs(charts.WithV1beta1)
	if err != nil {
		t.Fatal(err)
	}
	for _, crd := range crds {
		if crd.Spec.Group != kueue.Group {
			continue
		}
		_, err := c.convert(fmt.Appendf(nil, `{"apiVersion":"kueue.x-k8s.io/v1beta1","kind":%q}`, crd.Spec.Names.Kind), kueue.GroupVersion.String())
		if asks := crd.Spec.Conversion != nil; asks != (err == nil) {
			t.Errorf("%s: asks for conversion: %t, but converting gives %v", crd.Name, asks, err)
		}
	}
}
