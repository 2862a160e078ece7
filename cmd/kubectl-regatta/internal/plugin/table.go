package plugin

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"
)

// table is an answer as people read it.
type table struct {
	headers []string
	// wide is how many of the last columns only -o wide shows.
	wide int
	rows [][]string
	// names is what -o name prints.
	names []string
}

// grid aligns rows. It remembers its widths, so that a watch's later rows line up with the first.
type grid struct {
	widths []int
}

// write prints rows, with every cell made [printable] and an empty one as <none>.
func (g *grid) write(w io.Writer, rows [][]string) error {
	shown := func(cell string) string { return cmp.Or(printable(cell), "<none>") }
	for _, row := range rows {
		for i, cell := range row {
			if i == len(g.widths) {
				g.widths = append(g.widths, 0)
			}
			g.widths[i] = max(g.widths[i], utf8.RuneCountInString(shown(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = shown(cell)
			line.WriteString(cell + strings.Repeat(" ", g.widths[i]-utf8.RuneCountInString(cell)+3))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// printable returns text on one line, with whatever a terminal would obey spelled out.
// That includes the marks that reverse the direction of writing.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t':
			safe.WriteByte(' ')
		case unicode.IsGraphic(r):
			safe.WriteRune(r)
		default:
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

// age is the time since then, as kubectl shows it. It is empty for no time.
func age(then, now time.Time) string {
	if then.IsZero() {
		return ""
	}
	// The hub's clock may be ahead of this one.
	return duration.HumanDuration(max(0, now.Sub(then)))
}
