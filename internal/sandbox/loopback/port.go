// Package loopback is a sandbox's network: ports that are held for its
// programs ([Reserve]), and relays between them that can be cut ([NewRelay]).
//
// All listen on 127.0.0.1, except a relay that [NewRelayAt] puts elsewhere.
package loopback

import (
	"fmt"
	"net/netip"
	"os"
	"syscall"
)

// Host is the address on which everything listens.
const Host = "127.0.0.1"

// Port is a TCP port that is kept for one server.
type Port struct {
	Number int

	socket *os.File
}

// Reserve picks a free port and holds it until [Port.Release], across any restarts of its server.
//
// The hold is a socket that is bound but never listens. Linux hands such a port
// to nobody who asks for a free one, yet lets a server bind it by number if both
// set SO_REUSEADDR, as every Go listener does.
func Reserve() (*Port, error) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("reserving a port: %w", err)
	}
	port := &Port{socket: os.NewFile(uintptr(fd), "reserved port")}
	if port.Number, err = bindAny(fd); err != nil {
		port.Release()
		return nil, fmt.Errorf("reserving a port: %w", err)
	}
	return port, nil
}

func bindAny(fd int) (int, error) {
	if err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: netip.MustParseAddr(Host).As4()}); err != nil {
		return 0, err
	}
	bound, err := syscall.Getsockname(fd)
	if err != nil {
		return 0, err
	}
	return bound.(*syscall.SockaddrInet4).Port, nil
}

// Address returns the port as host:port.
func (p *Port) Address() string {
	return fmt.Sprintf("%s:%d", Host, p.Number)
}

// Release gives the port back.
func (p *Port) Release() {
	_ = p.socket.Close() // Nothing was written that could be lost.
}
