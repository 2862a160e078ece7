package configuration

import (
	"strings"
	"testing"
)

func TestFaultsOfTheHistoryNameTheirKeyAndNoPassword(t *testing.T) {
	for settings, key := range map[string]string{
		"sqliteFile: history.db":                       "sqliteFile",
		"postgresqlURLFile: 'postgres://me:sesame@db'": "postgresqlURLFile",
		"logLines: 1001":                               "logLines",
		"pruning: {maxAge: -1h}":                       "pruning.maxAge",
		"pruning: {batchSize: -1}":                     "pruning.batchSize",
		"pruning: {schedule: nightly}":                 "pruning.schedule",
	} {
		_, _, err := Overlay(fixedDefaults(), []byte("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nregatta: {history: {enabled: true, "+settings+"}}"))
		if err == nil || !strings.Contains(err.Error(), "regatta.history."+key) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v", settings, err)
		}
	}
}
