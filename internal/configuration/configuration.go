// Package configuration reads the file that configures a hub or a worker.
//
// Start at [Load]. Callers can rely on three things:
//   - The result is in the current version, valid, and has its defaults filled in.
//   - A key that neither Kueue nor Regatta knows is an error that names it.
//   - A setting that Regatta does not act on comes back as a warning.
package configuration

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	config "github.com/regatta-fleet/regatta/api/config/v1beta2"
)

// maxSize is the most that a ConfigMap can hold.
const maxSize = 1 << 20

// podNamespaceFile exists in every Pod that has a ServiceAccount's token.
const podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// Load reads the file at path, or gives the defaults if path is empty. In a Pod,
// the default namespace is the Pod's.
func Load(path string) (cfg *config.Configuration, warnings []string, err error) {
	base := fixedDefaults()
	if namespace, err := os.ReadFile(podNamespaceFile); err == nil {
		base.Namespace = strings.TrimSpace(string(namespace))
	}
	if path == "" {
		return Overlay(base, nil)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the configuration: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, nil, fmt.Errorf("reading the configuration: %w", err)
	}
	if len(data) == 0 {
		// More likely a failed copy than a wish for the defaults.
		return nil, nil, fmt.Errorf("configuration %s is empty; fill it in, or leave out --config", path)
	}
	if cfg, warnings, err = Overlay(base, data); err != nil {
		return nil, nil, fmt.Errorf("configuration %s: %w", path, err)
	}
	return cfg, warnings, nil
}

// Overlay reads a Configuration of either version, in YAML or JSON, over base. It leaves base unchanged.
func Overlay(base *config.Configuration, data []byte) (cfg *config.Configuration, warnings []string, err error) {
	if len(data) > maxSize {
		return nil, nil, errors.New("it is larger than the limit of 1 MiB; check that this is the right file")
	}
	if cfg, err = clone(base); err != nil {
		return nil, nil, err
	}
	if len(data) > 0 {
		// A selector is replaced whole. Merged with another, it would select less than it says.
		inherited := cfg.ManagedJobsNamespaceSelector
		cfg.ManagedJobsNamespaceSelector = nil
		if warnings, err = decode(data, cfg); err != nil {
			return nil, nil, err
		}
		cfg.ManagedJobsNamespaceSelector = cmp.Or(cfg.ManagedJobsNamespaceSelector, inherited)
	}
	complete(cfg)
	if err := validate(cfg); err != nil {
		return nil, nil, err
	}
	return cfg, append(warnings, ignored(cfg)...), nil
}

func clone(cfg *config.Configuration) (*config.Configuration, error) {
	data, err := json.Marshal(cfg)
	if err != nil {
		return nil, fmt.Errorf("copying the defaults: %w", err)
	}
	copied := new(config.Configuration)
	return copied, json.Unmarshal(data, copied)
}
