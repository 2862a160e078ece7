// Package build says what this program was built from.
package build

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Version is the module's, which Go derives from the tag or commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

// Describe returns what a program's version command prints.
func Describe(program string) string {
	return fmt.Sprintf("%s %s %s %s/%s", program, Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
