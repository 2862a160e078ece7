//go:build extended

package operators

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// installWebhooks creates an operator's webhook configurations, pointed at its process.
func installWebhooks(ctx context.Context, c client.Client, o operator, address string, authority []byte) error {
	dir, err := o.module.Dir(ctx)
	if err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(dir, o.webhooks))
	if err != nil {
		return err
	}
	defer file.Close()
	for documents := yaml.NewYAMLToJSONDecoder(file); ; {
		var group unstructured.Unstructured
		if err := documents.Decode(&group.Object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var kept []any
		for _, entry := range group.Object["webhooks"].([]any) {
			webhook := entry.(map[string]any)
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			if o.omitted == "" || !strings.HasSuffix(path, o.omitted) {
				webhook["clientConfig"] = admissionv1.WebhookClientConfig{URL: new(address + path), CABundle: authority}
				kept = append(kept, webhook)
			}
		}
		group.Object["webhooks"] = kept
		group.SetName(o.name)
		if err := c.Create(ctx, &group); err != nil {
			return err
		}
	}
}
