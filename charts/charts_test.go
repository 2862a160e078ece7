package charts

import (
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func TestManifestsDecode(t *testing.T) {
	for _, role := range []Role{Worker, Hub, HubAccess, HubNamespaces, HubRenewal} {
		if objects, err := RBAC(role); err != nil || len(objects) == 0 {
			t.Errorf("RBAC(%s) = %d objects, %v", role, len(objects), err)
		}
	}
	if objects, err := Webhooks(); err != nil || len(objects) == 0 {
		t.Errorf("Webhooks() = %d objects, %v", len(objects), err)
	}
	for _, role := range []Role{Worker, Hub} {
		if objects, err := Options(role); err != nil || len(objects) == 0 {
			t.Errorf("Options(%s) = %d objects, %v", role, len(objects), err)
		}
	}
	if _, err := RBAC("admiral"); err == nil {
		t.Error("RBAC accepted a role that does not exist")
	}
}

func TestEveryFieldIsExplained(t *testing.T) {
	for _, crd := range mustCRDs(t, WithV1beta1) {
		for _, version := range crd.Spec.Versions {
			for _, path := range unexplained(version.Schema.OpenAPIV3Schema, crd.Spec.Names.Kind) {
				t.Errorf("%s %s has no description", version.Name, path)
			}
		}
	}
}

func TestWithoutV1beta1NothingNeedsConversion(t *testing.T) {
	for _, crd := range mustCRDs(t, WithoutV1beta1) {
		if versions := crd.Spec.Versions; len(versions) != 1 || !versions[0].Storage || crd.Spec.Conversion != nil {
			t.Errorf("%s has %d versions and conversion %v, want the stored version alone", crd.Name, len(versions), crd.Spec.Conversion)
		}
	}
}

func mustCRDs(t *testing.T, versions Versions) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crds, err := CRDs(versions)
	if err != nil {
		t.Fatal(err)
	}
	return crds
}

func unexplained(schema *apiextensionsv1.JSONSchemaProps, path string) (paths []string) {
	if schema.Items != nil {
		schema = schema.Items.Schema
	}
	for name, property := range schema.Properties {
		if property.Description == "" && name != "metadata" {
			paths = append(paths, path+"."+name)
		}
		paths = slices.Concat(paths, unexplained(&property, path+"."+name))
	}
	return paths
}
