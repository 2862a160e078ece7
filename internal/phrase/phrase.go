// Package phrase words the lists in messages.
package phrase

import (
	"fmt"
	"strings"
)

// Some lists the first names, as in "a, b and 3 more".
func Some(names []string, most int) string {
	if more := len(names) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), more)
	}
	return strings.Join(names, ", ")
}
