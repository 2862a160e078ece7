package operator

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// lease elects the leader, and tells the other replicas where it serves views: its
// holder's identity ends in "@" and that address.
type lease struct {
	resourcelock.LeaseLock
	address string
}

func newLease(server *rest.Config, cfg *config.Configuration) (*lease, error) {
	election, server := cfg.LeaderElection, rest.AddUserAgent(rest.CopyConfig(server), "leader-election")
	// One request that hangs must not cost the Lease.
	server.Timeout = max(election.RenewDeadline.Duration/2, time.Second)
	leases, err := coordinationclient.NewForConfig(server)
	if err != nil {
		return nil, err
	}
	hostname, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	host := cfg.VisibilityServer.BindAddress
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = cmp.Or(os.Getenv("POD_IP"), hostname)
	}
	l := &lease{address: net.JoinHostPort(host, strconv.Itoa(int(cfg.VisibilityServer.BindPort)))}
	l.LeaseMeta = metav1.ObjectMeta{Namespace: cmp.Or(election.ResourceNamespace, cfg.Namespace), Name: election.ResourceName}
	l.Client, l.LockConfig.Identity = leases, hostname+"_"+string(uuid.NewUUID())+"@"+l.address
	return l, nil
}

// leader returns where the holder serves views, or "" if that is here or unknown.
func (l *lease) leader(ctx context.Context) string {
	// The lock's own Get would change what the elector goes by.
	stored, err := l.Client.Leases(l.LeaseMeta.Namespace).Get(ctx, l.LeaseMeta.Name, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	if _, address, _ := strings.Cut(ptr.Deref(stored.Spec.HolderIdentity, ""), "@"); address != l.address {
		return address
	}
	return ""
}
