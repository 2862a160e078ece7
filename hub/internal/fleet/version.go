package fleet

import (
	"context"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ServerVersion returns the version of the worker's Kubernetes.
func (c *Connection) ServerVersion(ctx context.Context) (string, error) {
	var version string
	if err := c.Do(ctx, func(ctx context.Context, _ client.Client) error {
		info, err := discovery.NewDiscoveryClient(c.core.RESTClient()).ServerVersionWithContext(ctx)
		if err == nil {
			version = info.GitVersion
		}
		return err
	}); err != nil {
		return "", err
	}
	return version, nil
}
