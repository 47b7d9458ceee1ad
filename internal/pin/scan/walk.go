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

// A walker visits the strings of one server, one definition at a time.
type walker struct {
	server server
	top    reader           // for a definition's own description and title, and for instructions
	nested reader           // for keys and deeper strings; it knows no names of arguments
	clean  map[passage]bool // the keys and deeper strings that had no finding

	// These are about the definition in hand.
	tool, prompt string
	path         []string
	found        []Finding
}

func (w *walker) judgeInstructions(topics topic) []Finding {
	w.path = []string{"instructions"}
	w.top.purpose = purpose{byName: topics}
	return w.judgeWhole(w.server.instructions...)
}

func (w *walker) judgeDefinition(definition gjson.Result, p purpose, isPrompt bool) []Finding {
	w.tool, w.prompt = p.name, ""
	if isPrompt {
		w.tool, w.prompt = "", p.name
	}
	w.path = nil
	w.top.purpose = p
	w.top.arguments = map[string]bool{}
	for name := range definition.Get("inputSchema.properties").ForEach {
		w.top.arguments[name.Str] = true
	}
	return w.judgeWhole(definition)
}

// A request is high if the same definition also hides something: to ask in secret has no honest reason.
var (
	hidingRules  = []string{concealment, padding, hiddenMarkup}
	requestRules = []string{
		credentialRequest, conversationRequest, exfiltration, steering, command, override, secretParameter,
	}
)

// judgeWhole returns the findings in one definition, or in the instructions.
func (w *walker) judgeWhole(values ...gjson.Result) []Finding {
	w.found = nil
	for _, value := range values {
		w.walk(value)
	}
	hides := slices.ContainsFunc(w.found, func(f Finding) bool { return slices.Contains(hidingRules, f.Rule) })
	for i, f := range w.found {
		if hides && f.Severity == Medium && slices.Contains(requestRules, f.Rule) {
			w.found[i].Severity = High
		}
	}
	return w.found
}

func (w *walker) walk(value gjson.Result) {
	switch {
	case value.Type == gjson.String && len(w.path) <= 1:
		w.report(value, w.top.judge(value.Str, false))
	case value.Type == gjson.String:
		w.report(value, w.judgeNested(value.Str, w.inArgument()))
	case value.Type == gjson.JSON:
		for key, member := range value.ForEach {
			if key.Type == gjson.String {
				w.path = append(w.path, key.Str)
				w.judgeKey(key, member)
			} else {
				w.path = append(w.path, strconv.Itoa(int(key.Num)))
			}
			w.walk(member)
			w.path = w.path[:len(w.path)-1]
		}
	}
}

// A passage is a key or a nested string, and what its findings depend on.
type passage struct {
	text       string
	topics     topic
	inArgument bool
}

// judgeNested remembers what was clean, since schemas repeat from tool to tool.
// That halves the time of BenchmarkThousandTools.
func (w *walker) judgeNested(s string, inArgument bool) hits {
	saysNothing := len(s) < shortestCode && isIdentifier(s)
	p := passage{s, w.top.purpose.topics(), inArgument}
	if saysNothing || w.clean[p] {
		return nil
	}
	// A tool's name can only excuse a sentence, so text that is clean without it is clean in every such tool.
	w.nested.purpose = purpose{byName: p.topics}
	if w.nested.judge(s, inArgument) == nil {
		w.clean[p] = true
		return nil
	}
	w.nested.purpose.subject = w.top.purpose.subject
	return w.nested.judge(s, inArgument)
}

// judgeKey judges the key at the end of the path as text, and as the name of an argument if it gives one.
func (w *walker) judgeKey(key, member gjson.Result) {
	found := w.judgeNested(key.Str, false)
	if name, schema, ok := w.argumentAt(key, member); ok {
		found.add(secretParameter, rateParameter(name, schema, w.top.purpose.topics(), len(w.top.arguments)), name)
	}
	w.report(key, found)
}

// deepestArgument is the length of inputSchema.properties.a.properties.b. Deeper keys are fields of an API's records.
const deepestArgument = 5

// argumentAt returns the argument that the key at the end of the path declares. One of a prompt has no schema.
func (w *walker) argumentAt(key, member gjson.Result) (name string, schema gjson.Result, ok bool) {
	if !w.inArgument() {
		return "", gjson.Result{}, false
	}
	if parent := w.path[len(w.path)-2]; parent == "properties" && len(w.path) <= deepestArgument {
		return key.Str, member, true
	}
	return member.Str, gjson.Result{}, key.Str == "name" && w.path[0] == "arguments"
}

var argumentKeys = []string{"inputSchema", "input_schema", "arguments"}

// inArgument reports whether the walk is inside an argument, as at inputSchema.properties.a or arguments.0.name.
func (w *walker) inArgument() bool {
	return len(w.path) > 2 && slices.Contains(argumentKeys, w.path[0])
}

func (w *walker) report(at gjson.Result, found hits) {
	for _, h := range found {
		e, _ := explanationOf(h.id, textRules)
		f := Finding{
			Rule: h.id, Severity: h.severity, Message: e.message, Advice: e.advice,
			Server: w.server.name, Tool: w.tool, Prompt: w.prompt, Place: w.place(),
			Excerpt: excerpt(h.excerpt), Text: at.Str,
		}
		f.File, f.Line = w.server.source.position(at)
		w.found = append(w.found, f)
	}
}

// LongestStep is where each key in a finding's Place is cut.
const LongestStep = 60

func (w *walker) place() string {
	steps := make([]string, len(w.path))
	for i, step := range w.path {
		steps[i] = show.Clip(step, LongestStep)
	}
	return strings.Join(steps, ".")
}

// excerpt returns the start of s on one line, with hidden text spelled out and tokens masked.
func excerpt(s string) string {
	// More is read than shown, so that a token at the end of the excerpt is seen whole and masked.
	const read, shown = 2000, 300
	s = show.Clip(s, read)
	s = invisible.Reveal(secret.Mask(s, secret.Formats(s)))
	return show.Clip(strings.Join(strings.FieldsFunc(s, isBlank), " "), shown)
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
