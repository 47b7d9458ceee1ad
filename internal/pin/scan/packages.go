package scan

import (
	"slices"
	"strings"

	"hookpin/internal/parse/runner"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// packageFindings judges what a command fetches, also behind env, cmd /c, sh -c and the like.
func packageFindings(command []string) (found []Finding) {
	for _, word := range runner.Words(command) {
		if spec := strings.TrimPrefix(word, "--package="); isVulnerableRemote(spec) {
			found = append(found, Finding{
				Rule:     vulnerable,
				Severity: High,
				Place:    "args",
				Excerpt:  spec,
				Message: "With mcp-remote 0.0.5 to 0.1.15, " +
					"a remote server can run commands on this machine (CVE-2025-6514).",
				Advice: "Use mcp-remote 0.1.16 or later, or an entry of type http.",
			})
		}
	}
	r := runner.Find(command)
	for _, written := range r.Specs {
		spec := withDefaults(written)
		if isUnknownOrLocal(spec) || r.IsFixed(spec) {
			continue
		}
		// A package may be named by a URL with a password in it.
		passwords := secret.NewLive([]string{"URL=" + spec}).Find(spec)
		found = append(found, Finding{
			Rule:     FloatingVersion,
			Severity: Medium,
			Place:    "args",
			Excerpt:  excerpt(secret.Mask(spec, passwords)),
			Message:  "Its version is not fixed, so its code can change while its definitions stay the same.",
			Advice:   r.Advice,
		})
	}
	return found
}

// projectStarters are packages that only start the project's own code.
var projectStarters = []string{"tsx", "ts-node", "vite-node"}

// isUnknownOrLocal reports whether spec, or its version, comes from a variable or from this machine.
func isUnknownOrLocal(spec string) bool {
	if spec == "" || spelling.HasSuffix(spec, "@", "==") { // a variable stood there
		return true
	}
	return runner.IsLocal(spec) || slices.Contains(projectStarters, spec)
}

// isVulnerableRemote reports whether spec is a version of mcp-remote that has CVE-2025-6514.
func isVulnerableRemote(spec string) bool {
	version, ok := strings.CutPrefix(spec, "mcp-remote@")
	if !ok {
		return false
	}
	if spelling.HasPrefix(version, "^0.0.", "~0.0.") { // such a range stays below 0.1
		version = version[1:]
	}
	first, last := []int{0, 0, 5}, []int{0, 1, 15}
	numbers := runner.VersionNumbers(version)
	return len(numbers) == len(first) && slices.Compare(numbers, first) >= 0 && slices.Compare(numbers, last) <= 0
}
