package v1alpha1

// Marks that "kubectl regatta join" leaves, by which it and "leave" know their own objects.
const (
	// WorkerAnnotation, on a MultiKueueCluster and its Secret, holds the identity of
	// the worker: the UID of its kube-system namespace.
	WorkerAnnotation = Group + "/worker"

	// JoinedAnnotationPrefix is followed by a hub's identity. It marks an object that was
	// created for that hub's sake, and holds the name by which the hub knows the worker.
	JoinedAnnotationPrefix = "joined." + Group + "/"
)

// Marks on a Secret whose kubeconfig has a ServiceAccount's token that the hub renews.
const (
	// RenewLabel, set to "true", lets the hub change the Secret.
	RenewLabel = Group + "/renew"

	// TokenLifetimeAnnotation is the lifetime to ask for, such as 720h.
	TokenLifetimeAnnotation = Group + "/token-lifetime"

	// RenewAtAnnotation is when to renew next, in RFC 3339. Without it, that is now.
	RenewAtAnnotation = Group + "/renew-at"
)

// ClusterRenewalFailing is a MultiKueueCluster's condition while its token is due and cannot be renewed.
const ClusterRenewalFailing = Group + "/RenewalFailing"
