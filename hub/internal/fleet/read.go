package fleet

import (
	"context"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Read is [Connection.Do] for a call that only reads, and so takes no writer's turn.
func (c *Connection) Read(ctx context.Context, call func(context.Context, client.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.onClose(cancel)()
	return within(ctx, callTimeout, func(ctx context.Context) error { return call(ctx, c.client) })
}

// Log opens a Pod's log. Only the opening has a deadline: it lasts as long as ctx and the connection.
func (c *Connection) Log(ctx context.Context, pod types.NamespacedName, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	forget := c.onClose(cancel)
	context.AfterFunc(ctx, func() { forget() })

	opened := make(chan io.ReadCloser, 1)
	err := within(ctx, callTimeout, func(context.Context) error {
		stream, err := c.core.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
		opened <- stream
		return err
	})
	if err != nil {
		cancel()
		return nil, err
	}
	return logStream{<-opened, cancel}, nil
}

type logStream struct {
	io.ReadCloser
	cancel func()
}

func (s logStream) Close() error {
	defer s.cancel()
	return s.ReadCloser.Close()
}
