package views

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Field is what jobs can be sorted or grouped by.
type Field string

// The fields of a job.
const (
	BySubmitted Field = "submitted"
	ByName      Field = "name"
	ByPriority  Field = "priority"
	ByNamespace Field = "namespace"
	ByQueue     Field = "queue"
	ByState     Field = "state"
	ByCluster   Field = "cluster"
	ByUser      Field = "user"
)

var groupable = []Field{ByNamespace, ByQueue, ByState, ByCluster, ByUser}

// Sortable lists the fields that jobs can be sorted by.
var Sortable = append([]Field{BySubmitted, ByName, ByPriority}, groupable...)

// Query selects, orders and pages jobs. Its zero value is all of them, newest first.
type Query struct {
	// Kind is as in Job.batch, and Name is that object's. Search is a part of the name.
	Kind, Name, Search   string
	Queue, Cluster, User string
	States               []State
	// After and Before bound the time of submission.
	After, Before time.Time

	Sort      Field
	Ascending bool
	// GroupBy, if set, asks for counts and not for jobs.
	GroupBy Field
	// Limit 0 leaves the size of the page to the server.
	Offset, Limit int
}

// JobList answers a [Query].
type JobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items  []Job   `json:"items"`
	Groups []Group `json:"groups,omitempty"`
	// More says that further pages follow.
	More bool `json:"more,omitempty"`
}

// Group counts the jobs that have one value in the field that they are grouped by.
type Group struct {
	Value  string        `json:"value"`
	States map[State]int `json:"states"`
}

func (q *Query) texts() map[string]*string {
	return map[string]*string{
		"kind": &q.Kind, "name": &q.Name, "search": &q.Search, "queue": &q.Queue, "cluster": &q.Cluster, "user": &q.User,
		"sort": (*string)(&q.Sort), "groupBy": (*string)(&q.GroupBy),
	}
}

func (q *Query) times() map[string]*time.Time {
	return map[string]*time.Time{"after": &q.After, "before": &q.Before}
}

func (q *Query) counts() map[string]*int {
	return map[string]*int{"offset": &q.Offset, "limit": &q.Limit}
}

// Values returns q as a URL's parameters.
func (q Query) Values() url.Values {
	values := url.Values{}
	for key, text := range q.texts() {
		if *text != "" {
			values.Set(key, *text)
		}
	}
	for key, at := range q.times() {
		if !at.IsZero() {
			values.Set(key, at.UTC().Format(time.RFC3339))
		}
	}
	for key, count := range q.counts() {
		if *count != 0 {
			values.Set(key, strconv.Itoa(*count))
		}
	}
	for _, state := range q.States {
		values.Add("state", string(state))
	}
	if q.Ascending {
		values.Set("order", "ascending")
	}
	return values
}

// ParseQuery is the reverse of [Query.Values].
func ParseQuery(values url.Values) (q Query, err error) {
	for key, text := range q.texts() {
		*text = values.Get(key)
	}
	for key, at := range q.times() {
		if *at, err = time.Parse(time.RFC3339, values.Get(key)); err != nil && values.Has(key) {
			return q, fmt.Errorf("%s is %q; give a time such as 2030-01-31T18:00:00Z", key, values.Get(key))
		}
	}
	for key, count := range q.counts() {
		if *count, err = Count(values, key, 0); err != nil {
			return q, err
		}
	}
	for _, state := range values["state"] {
		if q.States = append(q.States, State(state)); !slices.Contains(States, State(state)) {
			return q, fmt.Errorf("there is no state %q; choose from %v", state, States)
		}
	}
	order := values.Get("order")
	switch q.Ascending = order == "ascending"; {
	case !q.Ascending && order != "" && order != "descending":
		return q, fmt.Errorf("order is %q; choose ascending or descending", order)
	case q.Sort != "" && !slices.Contains(Sortable, q.Sort):
		return q, fmt.Errorf("jobs cannot be sorted by %q; choose from %v", q.Sort, Sortable)
	case q.GroupBy != "" && !slices.Contains(groupable, q.GroupBy):
		return q, fmt.Errorf("jobs cannot be grouped by %q; choose from %v", q.GroupBy, groupable)
	}
	return q, nil
}

// Count reads a parameter that is a whole number of 0 or more.
func Count(values url.Values, key string, unset int) (int, error) {
	if !values.Has(key) {
		return unset, nil
	}
	count, err := strconv.ParseUint(values.Get(key), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; give a whole number of 0 or more", key, values.Get(key))
	}
	return int(count), nil
}
