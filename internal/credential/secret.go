package credential

import (
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
)

const (
	// DefaultLifetime lets a hub be down for 20 days and still get back in.
	DefaultLifetime = 30 * 24 * time.Hour

	// ShortestLifetime is the least that an API server grants.
	ShortestLifetime = 10 * time.Minute
)

// Kubeconfig returns a file with one context, which reaches cluster with token.
func Kubeconfig(cluster *clientcmdapi.Cluster, token string) ([]byte, error) {
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"worker": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"hub": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"worker": {Cluster: "worker", AuthInfo: "hub"}},
		CurrentContext: "worker",
	})
	if err != nil {
		return nil, errors.New("the worker's address and token do not make a kubeconfig")
	}
	return data, nil
}

// Read returns the cluster and token of the context that a hub would use, or nil if secret has none.
func Read(secret *corev1.Secret) (cluster *clientcmdapi.Cluster, token string) {
	file, err := clientcmd.Load(secret.Data[kueue.MultiKueueConfigSecretKey])
	if err != nil {
		return nil, ""
	}
	for name, context := range file.Contexts {
		if name != file.CurrentContext && (file.CurrentContext != "" || len(file.Contexts) > 1) {
			continue
		}
		if user := file.AuthInfos[context.AuthInfo]; user != nil {
			token = user.Token
		}
		return file.Clusters[context.Cluster], token
	}
	return nil, ""
}

// Store puts a token that was issued just now into secret, and has the hub renew it
// after a third of its life. lifetime is what was asked for; a worker may grant less.
func Store(secret *corev1.Secret, cluster *clientcmdapi.Cluster, token string, lifetime time.Duration, now time.Time) error {
	claims, _ := ClaimsOf(token)
	if claims.Lifetime <= 0 {
		return errors.New("the worker gave something other than a ServiceAccount's token that expires")
	}
	kubeconfig, err := Kubeconfig(cluster, token)
	if err != nil {
		return err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	secret.Data[kueue.MultiKueueConfigSecretKey] = kubeconfig
	// Counting on our own clock keeps a worker whose clock lags from making every token look due.
	due := now.Add(min(claims.Lifetime, lifetime) / 3)
	metav1.SetMetaDataLabel(&secret.ObjectMeta, regatta.RenewLabel, "true")
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, regatta.TokenLifetimeAnnotation, lifetime.String())
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, regatta.RenewAtAnnotation, due.UTC().Format(time.RFC3339))
	return nil
}

// Due returns when secret's token is to be renewed. A time that cannot be read has passed.
func Due(secret *corev1.Secret) time.Time {
	due, _ := time.Parse(time.RFC3339, secret.Annotations[regatta.RenewAtAnnotation])
	return due
}

// Lifetime returns what to ask for. A value that cannot be used must not let the token run out.
func Lifetime(secret *corev1.Secret) time.Duration {
	lifetime, err := time.ParseDuration(secret.Annotations[regatta.TokenLifetimeAnnotation])
	if err != nil {
		return DefaultLifetime
	}
	return max(lifetime, ShortestLifetime)
}

// SecretOf returns the name of the Secret that holds cluster's kubeconfig, or "".
func SecretOf(cluster *kueue.MultiKueueCluster) string {
	if source := cluster.Spec.ClusterSource.KubeConfig; source != nil && source.LocationType != kueue.PathLocationType {
		return source.Location
	}
	return ""
}
