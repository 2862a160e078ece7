package join

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// plan is the changes that join a worker.
type plan struct {
	mark            mark
	account         []change
	secret, cluster change

	// route is what the Secret is to hold.
	route *clientcmdapi.Cluster
	// rerouted says that a registered worker gets another route or kind of credential, which may not work.
	rerouted, wasActive bool
	// lifetime is that of the token to ask for, or zero if the present one will do.
	lifetime time.Duration
}

// decide returns the plan, or why there must be none.
func decide(v survey, r Request, now time.Time) (p plan, err error) {
	p.mark = mark{v.hubID, r.Name}
	if err := v.checkName(r); err != nil {
		return p, err
	}
	for _, part := range v.account {
		c, err := part.install(p.mark, r.Overwrite)
		if err != nil {
			return p, err
		}
		p.account = append(p.account, c)
	}
	cluster := named(v.clusters, r.Name)
	if p.cluster, err = v.register(cluster, p.mark, r.Overwrite); err != nil {
		return p, err
	}
	if p.secret, err = v.claimSecret(p.mark, r.Overwrite); err != nil {
		return p, err
	}
	if !r.NoConfig {
		if _, err := enlist(v.configs, r.Configs, p.mark); err != nil {
			return p, err
		}
	}

	// A repeat keeps the address and lifetime that it is not told to change.
	base, lifetime := r.Admin.over(&clientcmdapi.Cluster{}), credential.DefaultLifetime
	var stored *clientcmdapi.Cluster
	var token string
	source := v.routeSource(cluster, r)
	if source != nil {
		stored, token = credential.Read(source)
		base, lifetime = cmp.Or(stored, base), credential.Lifetime(source)
	}
	p.route, p.lifetime = r.Route.over(base), cmp.Or(r.Lifetime, lifetime)
	var conditions []metav1.Condition
	if cluster != nil {
		conditions = cluster.Status.Conditions
	}
	sameAccess := source == v.secrets[r.Name] && equality.Semantic.DeepEqual(stored, p.route) && p.secret.verb() == "unchanged"
	p.rerouted = cluster != nil && (p.cluster.verb() != "unchanged" || p.secret.before != nil && !sameAccess)
	p.wasActive = meta.IsStatusConditionTrue(conditions, kueue.MultiKueueClusterActive)
	// The token may be why the hub cannot connect.
	failing := meta.IsStatusConditionFalse(conditions, kueue.MultiKueueClusterActive)
	if sameAccess && !failing && p.lifetime == lifetime && v.isFresh(source, token, now) {
		p.lifetime = 0
	}
	return p, checkRoute(p.route)
}

// routeSource returns the Secret that has the hub's present way to this worker, or nil. cluster may be nil.
func (v survey) routeSource(cluster *kueue.MultiKueueCluster, r Request) *corev1.Secret {
	if cluster != nil {
		// A run proves what a Secret with a client certificate and a private address cannot.
		if used := v.secrets[credential.SecretOf(cluster)]; used != nil && (v.holdsRun || v.leadsHere(used.Annotations, used, r) || v.isOnRecord(cluster, used)) {
			return used
		}
	}
	if left := v.secrets[r.Name]; left != nil && v.leadsHere(left.Annotations, left, r) {
		return left
	}
	return nil
}

// isOnRecord reports whether cluster is known to be this worker, and its Secret does not say otherwise.
func (v survey) isOnRecord(cluster *kueue.MultiKueueCluster, secret *corev1.Secret) bool {
	return cluster.Annotations[regatta.WorkerAnnotation] == string(v.workerID) && secret.Annotations[regatta.WorkerAnnotation] == ""
}

// isFresh reports whether secret's token is of the present account, and the hub is yet to renew it.
func (v survey) isFresh(secret *corev1.Secret, token string, now time.Time) bool {
	claims, _ := credential.ClaimsOf(token)
	account := v.account[0].found
	return account != nil && account.GetUID() == claims.AccountUID && secret.Labels[regatta.RenewLabel] == "true" && now.Before(credential.Due(secret))
}

// checkName keeps names and clusters one to one.
func (v survey) checkName(r Request) error {
	if v.workerID == v.hubID {
		return errors.New("--worker-kubeconfig leads to the hub itself; give the worker's, or choose its context with --worker-context")
	}
	same := v.holdsRun
	for i := range v.clusters {
		cluster := &v.clusters[i]
		switch here := v.leadsHere(cluster.Annotations, v.secrets[credential.SecretOf(cluster)], r); {
		case cluster.Name == r.Name:
			same = same || here
		case here:
			return fmt.Errorf("this cluster is already the worker %q; join it under that name, or first run: kubectl regatta leave %[1]s", cluster.Name)
		case credential.SecretOf(cluster) == r.Name:
			return fmt.Errorf("secret/%s on the hub holds the credentials of the worker %q; choose another name", r.Name, cluster.Name)
		}
	}
	switch existing := named(v.clusters, r.Name); {
	case same:
	case len(v.runs) > 0:
		// The hub would find them missing, and run them again.
		return fmt.Errorf("the hub has %s on a worker called %q, and this does not seem to be that cluster; choose another name, or first run: kubectl regatta leave %[2]s",
			describe(v.runs), r.Name)
	case existing == nil:
	case existing.Annotations[regatta.DrainAnnotation] == "" || obstacle(existing, nil) != "":
		// Until then a job may start there at any moment, or run there with no record.
		return fmt.Errorf("the worker %q does not seem to be this cluster, and is not drained, so jobs may run there; choose another name, or first run: kubectl regatta leave %[1]s", r.Name)
	case !r.Overwrite:
		return fmt.Errorf("the worker %q exists, and does not seem to be this cluster; choose another name, or pass --overwrite to replace it", r.Name)
	}
	return nil
}

// leadsHere reports whether a registration with those annotations and that Secret, which may be nil, is of this worker.
func (v survey) leadsHere(annotations map[string]string, secret *corev1.Secret, r Request) bool {
	if id := annotations[regatta.WorkerAnnotation]; id != "" || secret == nil {
		return id == string(v.workerID)
	}
	cluster, token := credential.Read(secret)
	if claims, _ := credential.ClaimsOf(token); claims.AccountUID != "" {
		return v.issued[claims.AccountUID]
	}
	at := func(address string) bool {
		return address != "" && strings.EqualFold(strings.TrimSuffix(address, "/"), strings.TrimSuffix(cluster.Server, "/"))
	}
	return cluster != nil && (at(r.Admin.Address) || at(r.Route.Address))
}

func (v survey) register(found *kueue.MultiKueueCluster, m mark, overwrite bool) (change, error) {
	c, cluster := change{}, &kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: m.name}}
	if found != nil {
		c.before, cluster = found, found.DeepCopy()
		if found.Annotations[regatta.WorkerAnnotation] == "" || credential.SecretOf(found) != m.name {
			if c.note = "taken over"; !overwrite {
				return c, fmt.Errorf("%s was set up by other means; pass --overwrite to give it a token that the hub renews", nameOf(found))
			}
		}
	}
	annotate(cluster, regatta.WorkerAnnotation, string(v.workerID))
	cluster.Spec.ClusterSource = kueue.ClusterSource{KubeConfig: &kueue.KubeConfig{Location: m.name, LocationType: kueue.SecretLocationType}}
	c.after = cluster
	return c, nil
}

// claimSecret leaves the token to be filled in.
func (v survey) claimSecret(m mark, overwrite bool) (change, error) {
	c, secret := change{}, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v.hubNamespace, Name: m.name}}
	if found := v.secrets[m.name]; found != nil {
		c.before, secret = found, found.DeepCopy()
		switch _, isKubeconfig := found.Data[kueue.MultiKueueConfigSecretKey]; {
		case found.Annotations[regatta.WorkerAnnotation] != "":
		case !isKubeconfig && !overwrite:
			return c, fmt.Errorf("%s exists on the hub, and holds no kubeconfig; choose another name, or pass --overwrite to add one to it", nameOf(found))
		case !overwrite:
			return c, fmt.Errorf("%s exists on the hub, and %s; choose another name, or pass --overwrite to replace its kubeconfig", nameOf(found), notOurs)
		default:
			c.note = "taken over"
		}
	} else {
		m.put(secret)
	}
	annotate(secret, regatta.WorkerAnnotation, string(v.workerID))
	c.after = secret
	return c, nil
}
