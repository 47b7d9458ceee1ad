package review

import (
	"slices"
	"strings"

	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// worthReading returns those fields of a whole item that a person should read: what the model
// reads, but for boilerplate, and of the rest only the top-level keys that hold one of the item's findings.
func worthReading(edits []edit, found []scan.Finding) (kept []edit) {
	for _, e := range edits {
		// The name of a parameter is text too, so boilerplate stays if nothing else would show that name.
		isNameShown := len(kept) > 0 && kept[len(kept)-1].object == e.object
		nameIsNotNeeded := isNameShown || e.object == inputObject
		switch {
		case !e.modelReads && !holdsFinding(e.field, found):
		case e.modelReads && isBoilerplate(e.field) && nameIsNotNeeded:
		default:
			kept = append(kept, e)
		}
	}
	return kept
}

// splitByFindings returns the groups that hold a finding, and the top-level keys, escaped, that the others are about.
func splitByFindings(groups []group, pending pendingFindings) (withFindings []group, otherKeys []string) {
	for _, g := range groups {
		var found []scan.Finding
		for _, c := range g.changes {
			found = append(found, pending[idOf(c.Item())]...)
		}
		if slices.ContainsFunc(g.edits, func(e edit) bool { return holdsFinding(e.field, found) }) {
			withFindings = append(withFindings, g)
			continue
		}
		for _, e := range g.edits {
			otherKeys = append(otherKeys, escapeWord(e.topKey))
		}
	}
	slices.Sort(otherKeys)
	return withFindings, slices.Compact(otherKeys)
}

func holdsFinding(f field, found []scan.Finding) bool {
	key := show.Clip(f.topKey, scan.LongestStep)
	return slices.ContainsFunc(found, func(finding scan.Finding) bool { return strings.HasPrefix(finding.Place, key) })
}

// isBoilerplate reports whether schema generators write this very field, so that it can carry no word of the server's.
func isBoilerplate(f field) bool {
	switch f.key + ": " + f.value {
	case "$schema: http://json-schema.org/draft-07/schema#",
		"$schema: https://json-schema.org/draft/2020-12/schema",
		"additionalProperties: false", "additionalProperties: {}", "properties: {}", "required: []",
		"minimum: -9007199254740991", "maximum: 9007199254740991":
		return true
	case "type: object":
		return f.object == inputObject
	}
	return false
}
