//go:build extended

package store

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/regatta-fleet/regatta/internal/sandbox/postgres"
)

func TestExtendedPostgreSQL(t *testing.T) {
	server := postgres.New(t)
	runSuite(t, func(*testing.T) *Store { return PostgreSQL(server.Database(rand.Text())) })

	t.Run("replicas migrate together", func(t *testing.T) {
		file := server.Database("shared")
		var replicas errgroup.Group
		for range 3 {
			replicas.Go(func() error {
				s := PostgreSQL(file)
				defer s.Close()
				return s.Prepare(t.Context(), true)
			})
		}
		if err := replicas.Wait(); err != nil {
			t.Error(err)
		}
	})

	t.Run("a corrected URL needs no restart", func(t *testing.T) {
		file := server.Database("rotated")
		r := rig{t, PostgreSQL(file)}
		defer r.Close()
		for url, want := range map[string]string{
			strings.Replace(server.URL("rotated"), server.Password, "sesame", 1): "refused the login",
			server.URL("sesame"): "no database",
		} {
			r.must(os.WriteFile(file, []byte(url), 0o600))
			if err := r.Prepare(t.Context(), true); err == nil || strings.Contains(err.Error(), "sesame") || !strings.Contains(err.Error(), want) {
				t.Errorf("It gave %v, want it to say %q", err, want)
			}
		}
		r.must(os.WriteFile(file, []byte(server.URL("rotated")), 0o600))
		r.must(r.Prepare(t.Context(), true))
	})
}

func BenchmarkPostgreSQL(b *testing.B) {
	s := PostgreSQL(postgres.New(b).Database("benchmark"))
	benchmark(b, s, "VACUUM ANALYZE")
}
