// Package postgres runs a PostgreSQL server on loopback for one test.
//
// Start at [New]. The server and its data go with the test.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/regatta-fleet/regatta/internal/sandbox/loopback"
	"github.com/regatta-fleet/regatta/internal/sandbox/process"
	"github.com/regatta-fleet/regatta/internal/sandbox/programs"
)

// nobody runs the server where the tests run as root, which PostgreSQL refuses.
const nobody = 65534

// Server ends with its test. What fails here fails that test.
type Server struct {
	// Password is that of its one user.
	Password string

	t       testing.TB
	port    *loopback.Port
	spec    process.Spec
	process *process.Process
}

// New starts a server with no data.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, Password: rand.Text()}
	bin, err := programs.FindPostgreSQL()
	s.must(err)
	s.port, err = loopback.Reserve()
	s.must(err)
	t.Cleanup(s.port.Release)
	// Another user cannot enter a test's own directory.
	dir, err := os.MkdirTemp("", "regatta-postgres-")
	s.must(err)
	t.Cleanup(func() { os.RemoveAll(dir) })

	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	s.must(os.WriteFile(passwordFile, []byte(s.Password), 0o600))
	s.spec = process.Spec{Name: "postgres", Path: filepath.Join(bin, "postgres"), Log: filepath.Join(dir, "log"), Args: []string{
		"-D", data, "-h", loopback.Host, "-p", strconv.Itoa(s.port.Number), "-k", "", "-c", "fsync=off",
	}}
	if os.Geteuid() == 0 {
		s.spec.User = &syscall.Credential{Uid: nobody, Gid: nobody}
		s.must(errors.Join(os.Chown(dir, nobody, nobody), os.Chown(passwordFile, nobody, nobody)))
	}
	initdb := exec.Command(filepath.Join(bin, "initdb"), "--pgdata", data, "--username", "regatta", "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale", "--no-sync")
	initdb.Dir, initdb.SysProcAttr = dir, &syscall.SysProcAttr{Credential: s.spec.User}
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb failed (%v): %s", err, output)
	}
	s.Start()
	t.Cleanup(s.Kill)
	return s
}

// Start starts the server again after [Server.Kill], and returns when it answers.
func (s *Server) Start() {
	s.t.Helper()
	var last error
	// It refuses to start until the children of the one that was killed have noticed.
	err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		if s.process, last = process.Start(s.spec); last != nil {
			return false, last
		}
		last = s.process.Await(ctx, func(ctx context.Context) error { return s.Exec(ctx, "postgres", "SELECT 1") })
		return last == nil, nil
	})
	if err != nil {
		s.must(last)
	}
}

// Kill sends the server SIGKILL.
func (s *Server) Kill() { s.process.Kill() }

// URL returns that of a database.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://regatta:%s@%s/%s?sslmode=disable", s.Password, s.port.Address(), database)
}

// Database creates one, and returns a file that holds its URL.
func (s *Server) Database(name string) (urlFile string) {
	s.t.Helper()
	s.must(s.Exec(context.Background(), "postgres", "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()))
	urlFile = filepath.Join(s.t.TempDir(), "url")
	s.must(os.WriteFile(urlFile, []byte(s.URL(name)+"\n"), 0o600))
	return urlFile
}

// Exec runs a statement in a database.
func (s *Server) Exec(ctx context.Context, database, statement string) error {
	conn, err := pgx.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("Running PostgreSQL: %v", err)
	}
}
