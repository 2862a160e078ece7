// Package jobkinds keeps the registry of kinds in line with the configuration, the
// JobKinds, the cluster's CRDs and Regatta's permissions.
//
// Start at [Setup]. Others can rely on three things:
//   - The registry is complete before any controller runs, and is kept so on every replica.
//   - The webhooks hold a kind's jobs from when it is defined, even before its CRD exists.
//   - A JobKind that is deleted stays until its last job has finished.
package jobkinds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/declared"
	"github.com/regatta-fleet/regatta/internal/jobs/frameworks"
	"github.com/regatta-fleet/regatta/internal/jobstore"
)

// surveyInterval is how soon a CRD or a permission is noticed. Neither has a watch that is cheap.
const surveyInterval = 3 * time.Second

// Setup fills the store's registry, and adds to mgr what keeps it so.
func Setup(ctx context.Context, mgr manager.Manager, cfg *config.Configuration, store *jobstore.Store, isHub bool) error {
	survey, err := newSurveyor(mgr, isHub)
	if err != nil {
		return err
	}
	c := &catalog{
		cache: mgr.GetCache(), store: store, survey: survey,
		builtIn: slices.DeleteFunc(frameworks.Enabled(cfg), func(kind jobs.Kind) bool { return kind.Traits().External && !isHub }),
	}
	if err := c.refresh(ctx, mgr.GetAPIReader()); err != nil {
		return fmt.Errorf("finding the kinds of job: %w", err)
	}
	rules := &webhookRules{
		kinds: store.Kinds(), writer: survey.server, deployments: slices.Contains(cfg.Integrations.Frameworks, frameworks.Deployment),
	}
	// A job may be submitted the moment that this process is ready, which is before it leads.
	if err := rules.install(ctx, mgr.GetAPIReader()); err != nil {
		return err
	}
	return errors.Join(mgr.Add(c), setupReports(mgr, c, rules))
}

// catalog fills the registry.
type catalog struct {
	cache   cache.Cache
	store   *jobstore.Store
	survey  *surveyor
	builtIn []jobs.Kind

	mu sync.Mutex
	// known has each kind's last standing, also that of one which lost its name to another.
	known       map[jobs.Kind]jobs.Entry
	definitions map[string]definition
}

// definition is one version of a JobKind, compiled.
type definition struct {
	uid        types.UID
	generation int64

	kind   jobs.Kind
	faults field.ErrorList
}

// NeedLeaderElection is false, since every replica serves the webhooks.
func (*catalog) NeedLeaderElection() bool { return false }

func (c *catalog) Start(ctx context.Context) error {
	informer, err := c.cache.GetInformer(ctx, &regatta.JobKind{})
	if err != nil {
		return err
	}
	changed := make(chan struct{}, 1)
	if _, err := informer.AddEventHandler(jobstore.Handler(func(client.Object, bool) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})); err != nil {
		return err
	}
	for due, failing := time.Tick(surveyInterval), false; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-due:
		}
		err := c.refresh(ctx, c.cache)
		if err != nil && !failing && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot tell whether the kinds of job have changed")
		}
		failing = err != nil
	}
}

// refresh looks at every kind again. One that cannot be surveyed stays as it was, and holds up no other.
func (c *catalog) refresh(ctx context.Context, reader client.Reader) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list regatta.JobKindList
	if err := reader.List(ctx, &list); err != nil {
		return err
	}
	kinds := append(slices.Clone(c.builtIn), c.compile(list.Items)...)

	var errs []error
	known, look := map[jobs.Kind]jobs.Entry{}, c.survey.begin()
	for _, kind := range kinds {
		before, wasKnown := c.known[kind]
		entry, err := look.at(ctx, kind, wasKnown && before.State == jobs.Served && !c.store.Failing(kind.GVK().GroupKind()))
		switch {
		case err != nil && wasKnown:
			entry, errs = before, append(errs, err)
		case err != nil:
			entry = blocked(entry, regatta.JobKindReasonUnavailable, "The API server cannot say whether it has the kind: %v. See kubectl get apiservices.", err)
		}
		if entry != before && (wasKnown || entry.State != jobs.Served) {
			log.FromContext(ctx).Info("A kind of job has changed", "kind", kind.GVK().GroupKind(), "served", entry.State == jobs.Served, "cause", entry.Why)
		}
		known[kind] = entry
	}
	c.known = known
	c.store.Kinds().Replace(prevailing(kinds, known))
	return errors.Join(errs...)
}

// compile returns the kinds of the valid ones among all.
func (c *catalog) compile(all []regatta.JobKind) (kinds []jobs.Kind) {
	compiled := map[string]definition{}
	for i := range all {
		stored, d := &all[i], c.definitions[all[i].Name]
		if !d.isOf(stored) {
			d = definition{uid: stored.UID, generation: stored.Generation}
			d.kind, d.faults = declared.Compile(stored)
		}
		compiled[stored.Name] = d
		if d.kind != nil {
			kinds = append(kinds, d.kind)
		}
	}
	c.definitions = compiled
	return kinds
}

func (d definition) isOf(stored *regatta.JobKind) bool {
	return d.uid == stored.UID && d.generation == stored.Generation
}

// prevailing returns one entry for each name. A JobKind replaces a built-in kind, unless only that one is served.
func prevailing(kinds []jobs.Kind, known map[jobs.Kind]jobs.Entry) (entries []jobs.Entry) {
	for _, kind := range kinds {
		entry := known[kind]
		switch i := slices.IndexFunc(entries, func(e jobs.Entry) bool { return e.Kind.GVK().GroupKind() == kind.GVK().GroupKind() }); {
		case i < 0:
			entries = append(entries, entry)
		case entry.State == jobs.Served || entries[i].State == jobs.Absent:
			entries[i] = entry
		}
	}
	return entries
}

// standing returns how that version of a JobKind stands, and false if it has not been looked at yet.
func (c *catalog) standing(stored *regatta.JobKind) (jobs.Entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := c.definitions[stored.Name]
	if d.isOf(stored) && d.kind == nil {
		return jobs.Entry{State: jobs.Blocked, Reason: regatta.JobKindReasonInvalid, Why: d.faults.ToAggregate().Error()}, true
	}
	entry, known := c.known[d.kind]
	return entry, known && d.isOf(stored)
}
