package aggregated

import (
	"context"
	"io"
	"net"
	"time"
)

// dialTime is how long a follower tries a leader, which may have died with its Lease.
const dialTime = 2 * time.Second

// forwarder is a Listener that accepts only the connections that no other replica takes.
//
// It passes them on byte for byte. All replicas have one certificate, so the leader
// speaks TLS with the API server itself, and need not trust a follower.
type forwarder struct {
	net.Listener
	ctx    context.Context
	leader func(context.Context) string

	kept   chan accepted
	closed context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

func forwarding(ctx context.Context, listener net.Listener, leads func() bool, leader func(context.Context) string) net.Listener {
	f := &forwarder{Listener: listener, leader: leader, kept: make(chan accepted)}
	f.ctx, f.closed = context.WithCancel(ctx)
	go func() {
		for f.ctx.Err() == nil {
			if conn, err := listener.Accept(); err != nil || leads() {
				f.keep(accepted{conn, err})
			} else {
				go f.pass(conn)
			}
		}
	}()
	return f
}

func (f *forwarder) Accept() (net.Conn, error) {
	select {
	case next := <-f.kept:
		return next.conn, next.err
	case <-f.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (f *forwarder) Close() error {
	f.closed()
	return f.Listener.Close()
}

func (f *forwarder) keep(next accepted) {
	select {
	case f.kept <- next:
	case <-f.ctx.Done():
		if next.conn != nil {
			next.conn.Close()
		}
	}
}

func (f *forwarder) pass(near net.Conn) {
	ctx, cancel := context.WithTimeout(f.ctx, dialTime)
	defer cancel()
	var far net.Conn
	if address := f.leader(ctx); address != "" {
		far, _ = (&net.Dialer{}).DialContext(ctx, "tcp", address)
	}
	if far == nil {
		// Discovery must be answered even now, or namespaces could not be deleted.
		f.keep(accepted{conn: near})
		return
	}
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // However it ends, the other side learns of it by the close.
		to.Close()
	}
	defer context.AfterFunc(f.ctx, func() { near.Close() })()
	go pour(far, near)
	pour(near, far)
}
