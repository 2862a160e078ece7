package migration

import (
	"fmt"
	"io"
	"strings"
	"unicode"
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
