package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/regatta-fleet/regatta/internal/views"
)

// Scope is the jobs that a reader may see. Its zero value is all of them.
type Scope struct {
	// Namespace is empty for all.
	Namespace string

	// Guarded hides the jobs of every Armada Queue but those in Guards.
	Guarded bool
	Guards  []string
}

// This hops from one value of the index to the next, where DISTINCT would read it all.
const distinctGuards = `
WITH RECURSIVE found (guard) AS (
	SELECT MIN(guard) FROM jobs WHERE guard > ''
	UNION ALL
	SELECT (SELECT MIN(guard) FROM jobs WHERE guard > found.guard) FROM found WHERE found.guard IS NOT NULL
)
SELECT guard FROM found WHERE guard IS NOT NULL`

// Guards returns the Armada Queues that have jobs in the history, as namespace/name.
func (s *Store) Guards(ctx context.Context) (guards []string, err error) {
	err = s.read(ctx, distinctGuards, nil, func(rows *sql.Rows) error {
		guards = append(guards, "")
		return rows.Scan(&guards[len(guards)-1])
	})
	return guards, err
}

// filter builds a WHERE clause. Values only ever reach a query as its arguments.
type filter struct {
	conditions []string
	args       []any
}

// arg returns the placeholder of a new argument.
func (f *filter) arg(value any) string {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

func (f *filter) add(condition string) { f.conditions = append(f.conditions, condition) }

func (f *filter) equal(column, value string) {
	if value != "" {
		f.add(column + " = " + f.arg(name(value)))
	}
}

func oneOf[T ~string](f *filter, column string, values []T) {
	var placeholders []string
	for _, value := range values {
		placeholders = append(placeholders, f.arg(name(value)))
	}
	f.add(column + " IN (" + strings.Join(placeholders, ", ") + ")")
}

func (f *filter) where() string {
	if len(f.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(f.conditions, " AND ")
}

func (s Scope) filter() *filter {
	f := &filter{}
	f.equal("jobs.namespace", s.Namespace)
	if s.Guarded {
		// As an expression it rules out the index on guard, which could not give a page its order.
		oneOf(f, "jobs.guard || ''", append([]string{""}, s.Guards...))
	}
	return f
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (f *filter) match(q views.Query) {
	f.equal("group_kind", q.Kind)
	f.equal("name", q.Name)
	f.equal("queue", q.Queue)
	f.equal("cluster", q.Cluster)
	f.equal("submitter", q.User)
	if q.Search != "" {
		// Names are in lower case. Only SQLite's LIKE would ignore the difference.
		text := name(strings.ToLower(q.Search))
		if escaped := likeEscapes.Replace(text); escaped != text {
			f.add("name LIKE " + f.arg("%"+escaped+"%") + ` ESCAPE '\'`)
		} else {
			// SQLite would read the escape character again for each row.
			f.add("name LIKE " + f.arg("%"+text+"%"))
		}
	}
	if len(q.States) > 0 {
		oneOf(f, "state", q.States)
	}
	if !q.After.IsZero() {
		f.add("submitted >= " + f.arg(q.After.Unix()))
	}
	if !q.Before.IsZero() {
		f.add("submitted < " + f.arg(q.Before.Unix()))
	}
}
