package migration

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/regatta-fleet/regatta/internal/phrase"
)

// Print writes the plan for a person. [Cluster.Apply] names the steps itself.
func (p *Plan) Print(out io.Writer, withSteps bool) {
	var steps, obstacles []string
	for _, step := range p.Steps {
		steps = append(steps, step.Summary)
	}
	for _, obstacle := range p.Obstacles {
		if obstacle.Forcible {
			obstacle.Text += " (--force accepts this)"
		}
		obstacles = append(obstacles, obstacle.Text)
	}
	if withSteps {
		section(out, "Steps", steps)
	}
	section(out, "Differences", p.Notes)
	section(out, "Obstacles", obstacles)
}

func section(out io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s:\n", title)
	}
	for _, line := range lines {
		// An owner's kind and name are whatever a user wrote.
		fmt.Fprintln(out, "  -", strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }), " "))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// tally says how many objects there are of each kind.
func tally[T runtime.Object](objects []T) string {
	kinds := map[string]int{}
	for _, object := range objects {
		kinds[strings.Replace(object.GetObjectKind().GroupVersionKind().Kind, "CustomResourceDefinition", "CRD", 1)]++
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		counts = append(counts, count(kinds[kind], kind))
	}
	return strings.Join(counts, ", ")
}

// some lists the first few names.
func some(names []string) string {
	return phrase.Some(names, 5)
}
