package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// History has a hub remember its jobs in a database. A worker does not read it.
type History struct {
	Enabled bool `json:"enabled,omitempty"`

	// SQLiteFile holds the history, unless PostgreSQLURLFile is set. Its directory must exist.
	SQLiteFile string `json:"sqliteFile,omitempty"`

	// PostgreSQLURLFile holds the URL of a database, which several replicas can share.
	// The URL is not a setting itself, since it has the password in it.
	PostgreSQLURLFile string `json:"postgresqlURLFile,omitempty"`

	// Migrate, which is on by default, creates and upgrades the tables.
	Migrate *bool `json:"migrate,omitempty"`

	// LogLines is how many of each run's last lines are kept. Zero keeps only its exit code.
	LogLines *int32 `json:"logLines,omitempty"`

	Pruning Pruning `json:"pruning,omitzero"`
}

// Pruning deletes what is old from the history.
type Pruning struct {
	// Enabled is on by default.
	Enabled *bool `json:"enabled,omitempty"`

	// MaxAge is how long a job is kept after it has ended.
	MaxAge metav1.Duration `json:"maxAge,omitzero"`

	// Schedule is in cron's format, in UTC.
	Schedule string `json:"schedule,omitempty"`

	// BatchSize is how many jobs one transaction deletes.
	BatchSize int32 `json:"batchSize,omitempty"`

	// Timeout ends a pass, and leaves the rest to the next.
	Timeout metav1.Duration `json:"timeout,omitzero"`
}
