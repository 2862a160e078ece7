// Package frameworks holds the kinds of job that come with Regatta, under the names by
// which Kueue's integrations.frameworks switches them on.
//
// Most are JobKinds like any that a user may write: see the folder definitions.
package frameworks

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/jobs/declared"
	"github.com/regatta-fleet/regatta/internal/jobs/trainjob"
)

// Deployment is the framework that has each Pod of a Deployment queued by itself.
const Deployment = "deployment"

//go:embed definitions/*.yaml
var definitions embed.FS

// builtIn compiles a definition only when its framework is switched on.
var builtIn = sync.OnceValue(func() map[string]func() jobs.Kind {
	kinds := map[string]func() jobs.Kind{
		"batch/job":        func() jobs.Kind { return jobs.Batch },
		"pod":              func() jobs.Kind { return jobs.Pod },
		trainjob.Framework: trainjob.Kind,
		Deployment:         func() jobs.Kind { return jobs.Pod },
	}
	files, _ := fs.Glob(definitions, "definitions/*.yaml")
	for _, file := range files {
		var definition regatta.JobKind
		text, _ := definitions.ReadFile(file)
		if err := yaml.UnmarshalStrict(text, &definition); err != nil {
			panic(fmt.Sprintf("%s: %v", file, err))
		}
		name := schema.ParseGroupResource(definition.Name).Group + "/" + strings.ToLower(definition.Spec.Kind)
		kinds[name] = sync.OnceValue(func() jobs.Kind {
			kind, faults := declared.Compile(&definition)
			if len(faults) > 0 {
				panic(fmt.Sprintf("%s: %v", file, faults))
			}
			return kind
		})
	}
	return kinds
})

// Names returns those of all the frameworks.
func Names() []string { return slices.Sorted(maps.Keys(builtIn())) }

// Supports reports whether Regatta has a framework of this name.
func Supports(framework string) bool { return builtIn()[framework] != nil }

// Kind returns the kind of that framework, or nil.
func Kind(framework string) jobs.Kind {
	if !Supports(framework) {
		return nil
	}
	return builtIn()[framework]()
}

// Enabled returns the kinds that cfg switches on, each once.
func Enabled(cfg *config.Configuration) (kinds []jobs.Kind) {
	add := func(kind jobs.Kind) {
		if kind != nil && !slices.ContainsFunc(kinds, func(other jobs.Kind) bool { return other.GVK().GroupKind() == kind.GVK().GroupKind() }) {
			kinds = append(kinds, kind)
		}
	}
	for _, framework := range cfg.Integrations.Frameworks {
		add(Kind(framework))
	}
	for _, framework := range cfg.MultiKueue.ExternalFrameworks {
		if gvk, _ := schema.ParseKindArg(framework.Name); gvk != nil {
			add(declared.External(*gvk))
		}
	}
	return kinds
}

// Registry returns a registry in which all that cfg switches on is taken to be served.
func Registry(cfg *config.Configuration) *jobs.Registry {
	return jobs.NewRegistry(cfg.Integrations.ExternalFrameworks, Enabled(cfg)...)
}
