package credential

import (
	"fmt"
	"regexp"
	"strings"
)

// Flatten is the advice for a kubeconfig that depends on other files.
const Flatten = "`kubectl config view --minify --flatten` prints a kubeconfig that stands alone."

// These go by an error's text, since client-go's loader does not wrap its causes.
var (
	lineNumber = regexp.MustCompile(`yaml: line (\d+):`)
	// loadFailure captures the file, and the system call if it was one that failed.
	loadFailure = regexp.MustCompile(`error loading config file "(.*?)": (open |read )?`)
)

// Redact returns an error from client-go's loading rules in a form that is fit to show.
// As it comes, one about a file's content can quote every credential in that file.
func Redact(err error) error {
	for _, failure := range loadFailure.FindAllStringSubmatch(err.Error(), -1) {
		if file, systemCall := failure[1], failure[2]; systemCall == "" {
			return fmt.Errorf("%s cannot be read as a kubeconfig: %s", file, Unreadable(err))
		}
	}
	return err
}

// Unreadable says what it safely can of a parser's error.
func Unreadable(err error) string {
	text := err.Error()
	switch line := lineNumber.FindStringSubmatch(text); {
	case line != nil:
		return fmt.Sprintf("it is not valid YAML or JSON near line %s. Correct it, or save it again.", line[1])
	case strings.Contains(text, "yaml: "):
		return "it is not valid YAML or JSON. Remove any text around the kubeconfig, or save it again."
	case strings.Contains(text, "is registered for"):
		return `it does not say "apiVersion: v1" and "kind: Config". Check that it is the kubeconfig itself, and correct those lines.`
	case strings.Contains(text, "illegal base64"):
		return "a field that ends in -data is not base64. " + Flatten
	case strings.Contains(text, "duplicate name"):
		return "two of its clusters, users or contexts have the same name. Remove or rename one."
	}
	return "it does not have the form of a kubeconfig. Check that it is the right file, and not encoded in base64 once too often."
}
