package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/sandbox/pki"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

// AllClusters stands for every cluster in [Options.Kueue].
const AllClusters = "all"

const (
	// kueueKustomization is what Kueue's release manifest is made from, below its tree.
	kueueKustomization = "config/default"
	// kueueMetricsCerts is compiled into Kueue, which exits unless it finds a key pair there.
	kueueMetricsCerts = "/etc/kueue/metrics/certs"
)

// stockRelease is the Kueue that a sandbox runs.
type stockRelease struct {
	binary string
	// objects are shared by the clusters, which create copies.
	objects []client.Object
}

// programOn returns what a cluster starts with.
func (o *Options) programOn(cluster string) Program {
	if slices.Contains(o.Kueue, cluster) || slices.Contains(o.Kueue, AllClusters) {
		return Kueue
	}
	return Regatta
}

func (o *Options) checkKueue() error {
	for _, name := range o.Kueue {
		if clusters := o.clusters(); name != AllClusters && !slices.Contains(clusters, name) {
			return fmt.Errorf("--kueue names %q; it takes %s or any of %s", name, AllClusters, strings.Join(clusters, ", "))
		}
	}
	switch {
	case o.KueueBinary == "" && o.KueueTree == "":
		return nil
	case o.KueueBinary == "" || o.KueueTree == "":
		return errors.New("--kueue-binary and --kueue-tree go together, so that Kueue runs with its own manifests")
	case len(o.Kueue) == 0:
		return errors.New("--kueue-binary needs --kueue, to say which clusters run it")
	}
	if _, err := exec.LookPath(o.KueueBinary); err != nil {
		return fmt.Errorf("--kueue-binary: %w", err)
	}
	if _, err := os.Stat(filepath.Join(o.KueueTree, kueueKustomization)); err != nil {
		return fmt.Errorf("--kueue-tree must be the top of Kueue's repository or Go module: %w", err)
	}
	return nil
}

func (s *Sandbox) findKueue(ctx context.Context) (*stockRelease, error) {
	found := programs.Kueue{Binary: s.options.KueueBinary, Tree: s.options.KueueTree}
	if found.Binary == "" {
		var err error
		if found, err = programs.FindKueue(ctx, s.options.Progress); err != nil {
			return nil, err
		}
	}
	var complaints strings.Builder
	kustomize := exec.CommandContext(ctx, s.Kubectl, "kustomize", "--", filepath.Join(found.Tree, kueueKustomization))
	kustomize.Stderr = &complaints
	manifest, err := kustomize.Output()
	if err != nil {
		return nil, fmt.Errorf("rendering Kueue's manifests (%w): %s", err, strings.TrimSpace(complaints.String()))
	}
	objects, err := decodeRelease(manifest)
	if err != nil {
		return nil, fmt.Errorf("reading Kueue's manifests: %w", err)
	}
	return &stockRelease{binary: found.Binary, objects: objects}, provideMetricsCertificate()
}

// decodeRelease returns the objects of Kueue's manifest that suit a sandbox.
func decodeRelease(manifest []byte) (objects []client.Object, err error) {
	documents, decoder := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(manifest)), serializer.NewCodecFactory(scheme).UniversalDeserializer()
	for {
		var document runtime.RawExtension
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		decoded, kind, err := decoder.Decode(document.Raw, nil, nil)
		if kind != nil && kind.Kind == "APIService" {
			continue // Nothing would serve it, and that stalls discovery and garbage collection.
		} else if err != nil {
			return nil, err
		}
		switch object := decoded.(type) {
		case *corev1.Namespace:
			continue
		case *appsv1.Deployment:
			object.Spec.Replicas = new(int32(0)) // The process stands in for its Pod.
		}
		objects = append(objects, decoded.(client.Object))
	}
}

// copies returns the release's definitions and its other objects, for one cluster to change and create.
func (r *stockRelease) copies() (crds []*apiextensionsv1.CustomResourceDefinition, others []client.Object) {
	for _, object := range r.objects {
		switch copied := object.DeepCopyObject().(client.Object).(type) {
		case *apiextensionsv1.CustomResourceDefinition:
			crds = append(crds, copied)
		default:
			others = append(others, copied)
		}
	}
	return crds, others
}

// provideMetricsCertificate leaves a key pair where Kueue looks for one, for this and later sandboxes.
func provideMetricsCertificate() error {
	if _, err := os.Stat(filepath.Join(kueueMetricsCerts, "tls.key")); err == nil {
		return nil
	}
	files, serving := stash{dir: kueueMetricsCerts}, pki.NewAuthority("kueue").Serving("metrics")
	files.put("tls.crt", serving.Cert)
	files.put("tls.key", serving.Key)
	if files.err != nil {
		return fmt.Errorf("stock Kueue needs a certificate in %s: %w; run \"sudo install -d -o $USER %[1]s\" once", kueueMetricsCerts, files.err)
	}
	return nil
}
