// Package credential is the ServiceAccount token with which a hub reaches a worker:
// what it says of itself, how a Secret holds it, and when it is renewed.
//
// Start at [Store]. No error from here quotes a token or a kubeconfig, and [Redact] sees to client-go's.
package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Claims is what a ServiceAccount's token says of itself. Nothing has verified it.
type Claims struct {
	Account types.NamespacedName
	// AccountUID tells the account from its namesakes, on this cluster or another.
	AccountUID types.UID

	// Expires and Lifetime are zero for a token that lasts for ever.
	Expires  time.Time
	Lifetime time.Duration
}

// ClaimsOf reads a token, and reports whether it is a ServiceAccount's.
func ClaimsOf(token string) (Claims, bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return Claims{}, false
	}
	var payload struct {
		Subject string `json:"sub"`
		Issued  int64  `json:"iat"`
		Expires int64  `json:"exp"`
		Bound   struct {
			Account struct {
				UID types.UID `json:"uid"`
			} `json:"serviceaccount"`
		} `json:"kubernetes.io"`
		LastingUID types.UID `json:"kubernetes.io/serviceaccount/service-account.uid"`
	}
	data, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(data, &payload) != nil {
		return Claims{}, false
	}
	account, isAccount := strings.CutPrefix(payload.Subject, "system:serviceaccount:")
	namespace, name, isWhole := strings.Cut(account, ":")
	if !isAccount || !isWhole {
		return Claims{}, false
	}
	claims := Claims{Account: types.NamespacedName{Namespace: namespace, Name: name}, AccountUID: cmp.Or(payload.Bound.Account.UID, payload.LastingUID)}
	if payload.Expires != 0 {
		claims.Expires = time.Unix(payload.Expires, 0).UTC()
		claims.Lifetime = claims.Expires.Sub(time.Unix(payload.Issued, 0))
	}
	return claims, true
}
