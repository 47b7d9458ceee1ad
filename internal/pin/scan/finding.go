package scan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/show"
)

// A Severity says how sure and how grave a finding is.
type Severity int

// The severities.
const (
	unrated Severity = iota // no finding
	Low                     // worth knowing
	Medium                  // worth reading before the server is accepted
	High                    // has no honest reason; fails the command
)

func (s Severity) String() string {
	return [...]string{unrated: "unrated", Low: "low", Medium: "medium", High: "high"}[s]
}

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// A Finding is one thing that a person should look at.
//
// Every field may hold a server's text, so each format escapes it.
// Keeping secrets out of a finding is up to whoever makes it.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Server   string   `json:"server"`
	Tool     string   `json:"tool"`
	Prompt   string   `json:"prompt,omitempty"`
	Message  string   `json:"message"`
	Place    string   `json:"place,omitempty"` // in the definition or entry, such as annotations.title
	Excerpt  string   `json:"excerpt,omitempty"`
	Detail   string   `json:"detail,omitempty"` // lines that are shown as they are, such as a difference
	Advice   string   `json:"advice,omitempty"`
	File     string   `json:"file,omitempty"` // from the project root, if it is inside
	Line     int      `json:"line,omitempty"`

	// Text is all the text that was judged, if that is more than Excerpt.
	Text string `json:"-"`
	// NamePinned says that a person has accepted the name in Tool or Prompt.
	NamePinned bool `json:"-"`
}

// WithoutText returns the finding with nothing in it that a server wrote and nobody accepted.
func (f Finding) WithoutText() Finding {
	if f.Excerpt != "" || f.Detail != "" {
		f.Detail = show.Withheld
	}
	f.Excerpt = ""
	f.Place = "" // it is made of the server's keys
	if !f.NamePinned {
		f.Tool = ""
		f.Prompt = ""
	}
	if f.Rule == nameCollision || f.Rule == riskyFlow { // their messages name tools
		f.Message = "A terminal shows which tools this is about."
	}
	return f
}

// Key identifies a finding on one server for as long as its text stays the
// same. A pin keeps the keys of the findings that a person accepted.
func (f Finding) Key() string {
	sum := sha256.New()
	for _, part := range []string{f.Tool, f.Prompt, f.Place, cmp.Or(f.Text, f.Excerpt, f.Message)} {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	const keyBytes = 16
	return fmt.Sprintf("%s:%x", f.Rule, sum.Sum(nil)[:keyBytes])
}

// Without returns the findings whose keys are not among accepted.
func Without(findings []Finding, accepted []string) []Finding {
	accepted = slices.Sorted(slices.Values(accepted))
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return isAccepted(f, accepted) })
}

func isAccepted(f Finding, sortedKeys []string) bool {
	if len(sortedKeys) == 0 {
		return false // and no key need be made
	}
	_, ok := slices.BinarySearch(sortedKeys, f.Key())
	return ok
}

// Worst returns the highest severity among findings, or 0 if there are none.
func Worst(findings []Finding) (worst Severity) {
	for _, f := range findings {
		worst = max(worst, f.Severity)
	}
	return worst
}

// Sort puts the gravest findings first, and otherwise keeps their order.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
}

// Tally returns "no findings" or "3 findings (1 high, 2 low)".
func Tally(findings []Finding) string {
	if len(findings) == 0 {
		return "no findings"
	}
	var counts [High + 1]int
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for severity := High; severity >= Low; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return show.Count(len(findings), "finding") + " (" + strings.Join(parts, ", ") + ")"
}

// subject returns what a finding is about, such as "mail/send".
func (f Finding) subject() string {
	name := f.Tool
	if f.Prompt != "" {
		name = "prompt " + f.Prompt
	}
	const longest = 100
	return join("/", show.Clip(f.Server, longest), show.Clip(name, longest))
}

// position returns "file:line", or as much of it as is known.
func (f Finding) position() string {
	if f.File != "" && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
