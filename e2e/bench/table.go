package main

import (
	"fmt"
	"io"
	"slices"
)

// subject is who a figure is of, and its column.
type subject int

const (
	regatta subject = iota
	kueue
	theLimit
	subjects
)

// table holds every run's figures, in the order in which they first came.
type table []row

type row struct {
	what    string
	figures [subjects][]float64
}

func (t *table) add(what string, of subject, value float64) {
	i := slices.IndexFunc(*t, func(r row) bool { return r.what == what })
	if i < 0 {
		i, *t = len(*t), append(*t, row{what: what})
	}
	(*t)[i].figures[of] = append((*t)[i].figures[of], value)
}

// print writes t in Markdown.
func (t table) print(out io.Writer) {
	fmt.Fprintln(out, "| Median (lowest-highest) | Regatta | Kueue | The limit |\n|---|---|---|---|")
	for _, r := range t {
		fmt.Fprintf(out, "| %s | %s | %s | %s |\n", r.what, spread(r.figures[regatta]), spread(r.figures[kueue]), spread(r.figures[theLimit]))
	}
}

func spread(figures []float64) string {
	sorted, n := slices.Sorted(slices.Values(figures)), len(figures)
	switch n {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%.1f", sorted[0])
	}
	return fmt.Sprintf("%.1f (%.1f-%.1f)", (sorted[(n-1)/2]+sorted[n/2])/2, sorted[0], sorted[n-1])
}
