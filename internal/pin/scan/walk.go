package scan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/secret"
	"hookpin/internal/show"
)

// A walker visits the strings of one server.
type walker struct {
	reader              // for a definition's own description and title, and for instructions
	nested       reader // for the rest
	server       server
	tool, prompt string
	path         []string
	clean        map[passage]bool
	found        []Finding
}

func (w *walker) definition(value gjson.Result, p purpose, isPrompt bool) []Finding {
	if w.tool, w.prompt = p.name, ""; isPrompt {
		w.tool, w.prompt = "", w.tool
	}
	w.path, w.purpose, w.arguments = nil, p, map[string]bool{}
	for name := range value.Get("inputSchema.properties").ForEach {
		w.arguments[name.Str] = true
	}
	return w.judgeWhole(value)
}

// judgeWhole walks one definition, or the instructions. What it asks for in secret is high: that has no honest reason.
func (w *walker) judgeWhole(value gjson.Result) []Finding {
	w.found = nil
	w.walk(value)
	found := w.found
	if !slices.ContainsFunc(found, func(f Finding) bool {
		return f.Rule == concealment || f.Rule == padding || f.Rule == hiddenMarkup
	}) {
		return found
	}
	for i, f := range found {
		switch f.Rule {
		case credentialRequest, conversationRequest, exfiltration, steering, command, override, secretParameter:
			if f.Severity == medium {
				found[i].Severity = high
			}
		}
	}
	return found
}

func (w *walker) walk(value gjson.Result) {
	if value.Type == gjson.String && len(w.path) <= 1 {
		w.report(value, w.judge(value.Str, false, 0))
	} else if value.Type == gjson.String {
		w.report(value, w.judgeNested(value.Str, w.inArgument()))
	}
	if value.Type != gjson.JSON {
		return
	}
	for key, member := range value.ForEach {
		if key.Type == gjson.String {
			w.path = append(w.path, key.Str)
			w.key(key, member)
		} else {
			w.path = append(w.path, strconv.Itoa(int(key.Num)))
		}
		w.walk(member)
		w.path = w.path[:len(w.path)-1]
	}
}

// A passage is a key or a nested string, and what its findings depend on.
type passage struct {
	text     string
	topics   topic
	argument bool
}

// judgeNested remembers what was clean, since schemas repeat from tool to tool.
// A tool's name can only excuse a sentence, so the first reading is without it.
func (w *walker) judgeNested(s string, argument bool) hits {
	p := passage{s, w.purpose.named | w.purpose.stated, argument}
	if len(s) < shortestCode && isIdentifier(s) || w.clean[p] { // too short to say anything, or seen
		return nil
	}
	r := &w.nested
	r.names, r.purpose = w.names, purpose{named: p.topics}
	if r.judge(s, argument, 0) == nil {
		w.clean[p] = true
		return nil
	}
	r.purpose.subject = w.purpose.subject
	return r.judge(s, argument, 0)
}

func (w *walker) key(key, member gjson.Result) {
	found := w.judgeNested(key.Str, false)
	switch n := len(w.path); {
	case !w.inArgument():
	case w.path[n-2] == "properties" && n <= 5: // deeper ones are fields of an API's records
		found.add(secretParameter, rateParameter(key.Str, member, w.purpose.named|w.purpose.stated, len(w.arguments)), key.Str)
	case key.Str == "name" && w.path[0] == "arguments":
		found.add(secretParameter, rateParameter(member.Str, gjson.Result{}, w.purpose.named|w.purpose.stated, len(w.arguments)), member.Str)
	}
	w.report(key, found)
}

// inArgument reports whether the walk is inside the schema of an argument.
func (w *walker) inArgument() bool {
	return len(w.path) > 2 && (w.path[0] == "inputSchema" || w.path[0] == "input_schema" || w.path[0] == "arguments")
}

func (w *walker) report(at gjson.Result, found hits) {
	for _, h := range found {
		f := explain(h.id, h.severity)
		f.Server, f.Tool, f.Prompt = w.server.name, w.tool, w.prompt
		f.Place, f.Excerpt, f.Text = w.place(), excerpt(h.excerpt), at.Str
		f.File, f.Line = w.server.source.position(at)
		w.found = append(w.found, f)
	}
}

func (w *walker) place() string {
	steps := make([]string, len(w.path))
	for i, step := range w.path {
		steps[i] = show.Clip(step, 60)
	}
	return strings.Join(steps, ".")
}

// excerpt returns the start of s, with hidden text spelled out and tokens masked.
func excerpt(s string) string {
	s = show.Clip(s, 2000)
	return show.Clip(strings.Join(strings.FieldsFunc(invisible.Reveal(secret.Mask(s, secret.Formats(s))), isBlank), " "), 300)
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
