package configuration

import (
	"path/filepath"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

func completeHistory(history *config.History) {
	if !history.Enabled {
		return
	}
	orDefault(&history.SQLiteFile, "/var/lib/regatta/history.db")
	orDefault(&history.Migrate, new(true))
	orDefault(&history.LogLines, new(int32(50)))
	orDefault(&history.Pruning.Enabled, new(true))
	orDefault(&history.Pruning.MaxAge.Duration, 42*24*time.Hour)
	orDefault(&history.Pruning.Schedule, "@hourly")
	orDefault(&history.Pruning.BatchSize, 1000)
	orDefault(&history.Pruning.Timeout.Duration, 30*time.Minute)
}

func (p *problems) checkHistory(path *field.Path, history config.History) {
	if !history.Enabled {
		return
	}
	p.require(filepath.IsAbs(history.SQLiteFile), path.Child("sqliteFile"), history.SQLiteFile, "must be an absolute path")
	// What is here by mistake is most likely the URL, which must not be logged.
	p.require(history.PostgreSQLURLFile == "" || filepath.IsAbs(history.PostgreSQLURLFile), path.Child("postgresqlURLFile"), field.OmitValueType{},
		"must be the absolute path of a file that holds the URL")
	p.require(*history.LogLines >= 0 && *history.LogLines <= 1000, path.Child("logLines"), *history.LogLines, "must be from 0 to 1000")

	path, pruning := path.Child("pruning"), history.Pruning
	p.duration(path.Child("maxAge"), &pruning.MaxAge)
	p.duration(path.Child("timeout"), &pruning.Timeout)
	p.notNegative(path.Child("batchSize"), &pruning.BatchSize)
	_, err := PruningSchedule(pruning)
	p.require(err == nil, path.Child("schedule"), pruning.Schedule, `must be like "30 2 * * *", "@hourly" or "@every 10m", in UTC`)
}

// PruningSchedule returns the times at which to prune.
func PruningSchedule(pruning config.Pruning) (cron.Schedule, error) {
	return cron.ParseStandard("CRON_TZ=UTC " + pruning.Schedule)
}
