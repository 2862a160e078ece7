package programs

import (
	"errors"
	"os/exec"
	"path/filepath"
)

// FindPostgreSQL returns a directory that holds initdb and postgres: that of the one on PATH, or else Debian's.
func FindPostgreSQL() (string, error) {
	dirs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if path, err := exec.LookPath("initdb"); err == nil {
		dirs = append([]string{filepath.Dir(path)}, dirs...)
	}
	for _, dir := range dirs {
		if len(missing(dir, []string{"initdb", "postgres"})) == 0 {
			return dir, nil
		}
	}
	return "", errors.New(`PostgreSQL's server is not installed; run "apt-get install postgresql", ` +
		`or "micromamba create -p DIR -c conda-forge postgresql" and put DIR/bin on PATH`)
}
