package plugin

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/regatta-fleet/regatta/internal/views"
)

func TestCSVHoldsNoFormula(t *testing.T) {
	sums := []views.Usage{{Value: "ann@example.com", Runs: 2, Hours: map[corev1.ResourceName]float64{"cpu": 1.5, "memory": 3}}}
	for _, user := range []string{"", `=HYPERLINK("x","y")`, "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", "a\r\n=1"} {
		sums = append(sums, views.Usage{Value: user, Runs: 1, Hours: map[corev1.ResourceName]float64{"nvidia.com/gpu": 8}})
	}
	var got strings.Builder
	if err := writeCSV(&got, usageTable("user", sums, 1), true); err != nil {
		t.Fatal(err)
	}
	want := "USER,RUNS,CPU-HOURS,MEMORY-GIB-HOURS,NVIDIA.COM/GPU-HOURS\nann@example.com,2,1.5,3.0,0.0\n"
	for _, cell := range []string{"", `"'=HYPERLINK(""x"",""y"")"`, "'+1", "'-1", "'@SUM(A1)", "' =1", "a;'=1", `a\r =1`} {
		want += cell + ",1,0.0,0.0,8.0\n"
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestPeriodOfUsage(t *testing.T) {
	now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
	for flags, want := range map[[3]string]string{
		{"queue", "", ""}:   "groupBy=queue",
		{"user", "36h", ""}: "after=2030-02-28T00:00:00Z&groupBy=user",
		{"user", "2030-01-01", "2030-02-01T01:00:00+01:00"}: "after=2030-01-01T00:00:00Z&before=2030-02-01T00:00:00Z&groupBy=user",
		{"state", "", ""}:    `cannot be summed by "state"`,
		{"user", "-1h", ""}:  `--since is "-1h"`,
		{"user", "1h", "2h"}: "swap --since and --until",
	} {
		q, err := usageQuery(flags[0], flags[1], flags[2], now)
		got := strings.ReplaceAll(q.Values().Encode(), "%3A", ":")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %s and %v, want %s", flags, got, err, want)
		}
	}
}
