package join

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	"github.com/regatta-fleet/regatta/internal/credential"
)

// withWorkerNamespace returns s with the namespace of the account that the hub has on the worker, unless one was given.
func (s Session) withWorkerNamespace(ctx context.Context, name string) (Session, error) {
	if s.WorkerNamespace != "" || s.Worker == nil {
		return s, nil
	}
	manifests, err := accountManifests(config.DefaultNamespace)
	if err != nil {
		return s, err
	}
	account := manifests[0].GetName()
	claims, err := s.storedClaims(ctx, name)
	if err != nil || claims.Account.Name == account {
		s.WorkerNamespace = claims.Account.Namespace
		return s, err
	}

	// A leave without access to the worker has removed the token, and left the account.
	hubID, err := identify(ctx, s.Hub, "hub")
	if err != nil {
		return s, err
	}
	var accounts corev1.ServiceAccountList
	if err := s.Worker.List(ctx, &accounts, client.MatchingFields{"metadata.name": account}); err != nil {
		return s, fmt.Errorf("looking for the hub's account on the worker: %w", err)
	}
	s.WorkerNamespace = config.DefaultNamespace
	for i := range accounts.Items {
		if (mark{hubID, name}).isOn(&accounts.Items[i]) {
			s.WorkerNamespace = accounts.Items[i].Namespace
		}
	}
	return s, nil
}

// storedClaims returns what the hub's token for a worker says, which is nothing if it has none.
func (s Session) storedClaims(ctx context.Context, name string) (claims credential.Claims, err error) {
	clusters, err := s.registered(ctx)
	if err != nil {
		return claims, err
	}
	if cluster := named(clusters, name); cluster != nil && credential.SecretOf(cluster) != "" {
		name = credential.SecretOf(cluster)
	}
	secret, err := s.secret(ctx, name)
	if err != nil {
		return claims, err
	}
	if secret != nil {
		_, token := credential.Read(secret)
		claims, _ = credential.ClaimsOf(token)
	}
	return claims, nil
}
