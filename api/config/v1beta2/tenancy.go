package v1beta2

// Tenancy switches on, on a hub, the APIs of other systems. Each needs its CRD.
type Tenancy struct {
	Armada    Armada    `json:"armada,omitzero"`
	MCAD      MCAD      `json:"mcad,omitzero"`
	KubeSlice KubeSlice `json:"kubeslice,omitzero"`
}

// Armada serves core.armadaproject.io Queues.
type Armada struct {
	Enabled bool `json:"enabled,omitempty"`

	// ExemptUsers are the accounts of controllers that act on jobs for their owners, and
	// so need no Queue's permissions. Those of Kubernetes and Regatta are always exempt.
	ExemptUsers []string `json:"exemptUsers,omitempty"`
}

// MCAD serves quota.codeflare.dev QuotaSubtrees.
type MCAD struct {
	Enabled bool `json:"enabled,omitempty"`

	// Namespaces are the only ones that they are read from, since a tree binds every
	// job. By default they are kube-system and Regatta's own.
	Namespaces []string `json:"namespaces,omitempty"`
}

// KubeSlice serves controller.kubeslice.io SliceResourceQuotaConfigs.
type KubeSlice struct {
	Enabled bool `json:"enabled,omitempty"`
}
