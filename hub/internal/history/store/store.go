// Package store keeps the history in SQLite or PostgreSQL, with one set of queries.
//
// Start at [Store.Write] and [Store.Jobs]. Callers can rely on three things:
//   - Writing a [Batch] twice, or after a newer one, changes nothing.
//   - No text that a job holds can make a write fail.
//   - No error has the database's password in it.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	_ "modernc.org/sqlite" // It registers the driver.
)

//go:embed migrations/*.sql
var migrations embed.FS

// maxConnections leaves the writer a connection while several slow views are read.
const (
	maxConnections = 8
	maxReaders     = maxConnections - 3
)

// Store is one database. It connects when it is used, and again after a failure.
type Store struct {
	db      *sql.DB
	dialect goose.Dialect
	// readers and writers hold the turns. SQLite's own lock is not fair, and pruning would keep it.
	readers, writers chan struct{}
}

// SQLite returns the store in that file, which is created if its directory exists.
func SQLite(path string) (*Store, error) {
	options := url.Values{
		// With a write-ahead log, no reader holds up the writer, and a killed process loses no commit.
		"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(NORMAL)", "journal_size_limit(67108864)", "cache_size(-8192)"},
		"_txlock": {"immediate"},
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	return newStore(db, goose.DialectSQLite3), nil
}

// PostgreSQL returns the store whose URL is in that file. Each new connection reads it again.
func PostgreSQL(urlFile string) *Store {
	return newStore(sql.OpenDB(connector{urlFile}), goose.DialectPostgres)
}

func newStore(db *sql.DB, dialect goose.Dialect) *Store {
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return &Store{db: db, dialect: dialect, readers: make(chan struct{}, maxReaders), writers: make(chan struct{}, 1)}
}

// Close ends the connections.
func (s *Store) Close() error { return s.db.Close() }

// ErrOutdated means that the tables are missing or are those of an earlier release.
var ErrOutdated = errors.New("its tables are not those of this release; set regatta.history.migrate (the chart value history.migrate) to true for one rollout")

// Prepare makes sure that the tables are this release's. It changes them only if it may migrate.
func (s *Store) Prepare(ctx context.Context, migrate bool) error {
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	provider, err := s.migrator()
	if err != nil {
		return err
	}
	switch pending, err := provider.HasPending(ctx); {
	case err != nil:
		return fmt.Errorf("reading the version of its tables: %w", err)
	case !pending:
		return nil
	case !migrate:
		return ErrOutdated
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating its tables: %w", err)
	}
	return nil
}

func (s *Store) migrator() (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithDisableGlobalRegistry(true), goose.WithTableName("migrations")}
	if s.dialect == goose.DialectPostgres {
		// Replicas start together.
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
		if err != nil {
			return nil, err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	return goose.NewProvider(s.dialect, s.db, files, options...)
}

// Tune refreshes the statistics by which SQLite chooses an index. PostgreSQL does that by itself.
func (s *Store) Tune(ctx context.Context) error {
	if s.dialect != goose.DialectSQLite3 {
		return nil
	}
	_, err := s.db.ExecContext(ctx, "PRAGMA optimize = 0x10002")
	return err
}

// each runs a query, and calls scan for each row.
func (s *Store) each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// read is each for a view, which waits its turn.
func (s *Store) read(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	select {
	case s.readers <- struct{}{}:
		defer func() { <-s.readers }()
		return s.each(ctx, query, args, scan)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// The most bytes kept of a name, which must fit in an index, and of a message.
const (
	nameLimit    = 512
	messageLimit = 2048
)

// storable makes text fit PostgreSQL, which refuses NUL and broken UTF-8.
func storable(text string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), limit)], "\x00", ""), "\uFFFD")
}

func name[T ~string](text T) string { return storable(string(text), nameLimit) }

func message(text string) string { return storable(text, messageLimit) }
