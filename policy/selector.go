package policy

import (
	"errors"
	"iter"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
)

// A selector is one entry of args, such as "message.to" or "**.path".
type selector struct {
	text string
	keys glob.Path
}

// foldKey gives the spelling in which keys are compared. A dot in a key counts
// as nesting, since some servers unflatten their arguments.
func foldKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.ToUpper(keyEnd(key))), ".", "/")
}

// keyEnd bounds the work on a key, which is repeated for every value under it.
// No server has a longer name for an argument.
func keyEnd(key string) string { return key[max(0, len(key)-256):] }

func compileSelectors(args []string) ([]selector, error) {
	selectors := make([]selector, len(args))
	for i, arg := range args {
		keys, err := glob.CompilePath(foldKey(arg))
		switch {
		case strings.Contains(arg, "[") || strings.HasPrefix(arg, "$."):
			err = errors.New(`name keys only, as in "attendees.email"; arrays are walked through`)
		case arg[0] == '!':
			err = errors.New("args has no exceptions")
		case len(keys) != strings.Count(foldKey(arg), "/")+1 && err == nil:
			err = errors.New("it has an empty name")
		}
		if err != nil {
			return nil, badEntry("args", arg, err)
		}
		selectors[i] = selector{arg, keys}
	}
	return selectors, nil
}

// selects reports whether the selector names the argument that keys lead to.
func (s selector) selects(keys []string) bool {
	if len(keys) == 0 {
		return false
	}
	// Most arguments are told apart by their own name, without joining the rest.
	name := foldKey(keys[len(keys)-1])
	if last := s.keys[len(s.keys)-1:]; !last.Match(name[strings.LastIndexByte(name, '/')+1:]) {
		return false
	}
	folded := make([]string, len(keys))
	for i, key := range keys {
		folded[i] = foldKey(key)
	}
	return s.keys.Match(strings.Join(folded, "/"))
}

// Selects reports whether arg, an entry of args, names the argument that keys lead to.
func Selects(arg string, keys []string) bool {
	selectors, err := compileSelectors([]string{arg})
	return err == nil && selectors[0].selects(keys)
}

// selected yields the values that the rule's args name, duplicates included,
// with arrays walked through unless whole is set. An argument that is required
// and gives no value is reported as unlisted.
func (q inquiry) selected(whole bool) iter.Seq[strictjson.Node] {
	return func(yield func(strictjson.Node) bool) {
		found := make([]bool, len(q.args))
		for n := range strictjson.Walk(gjson.Parse(q.Input)) {
			if n.IsKey || n.IsEmpty() || whole && n.Element || !whole && n.IsArray() {
				continue
			}
			wanted := false
			for i, s := range q.args {
				if s.selects(n.Keys) {
					wanted = true
					found[i] = found[i] || strings.Trim(n.Text(), " \t\r\n,;") != ""
				}
			}
			if wanted && !yield(n) {
				return
			}
		}
		for i, s := range q.args {
			q.require(found[i], s.text)
		}
	}
}

// require reports an argument that must give a value and did not.
func (q inquiry) require(found bool, name string) {
	if r := q.rule; !found && r.Required != nil && *r.Required {
		effect := max(r.Unlisted, r.Effect)
		if effect == 0 {
			effect = Deny
		}
		q.say(outcome{effect: effect, key: "required", problem: "is required, and is missing or empty"}, "the argument", name).Instead = "Give it a value."
	}
}

// words splits an argument's name, such as savePath or file_paths, into lower-case words.
func words(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range keyEnd(name) {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		previous = r
	}
	return strings.Fields(b.String())
}

// remembering returns test, which it does not repeat for each element under one key.
func remembering[T any](test func(key string) T) func(key string) T {
	last, answer := "", test("")
	return func(key string) T {
		if key != last {
			last, answer = key, test(key)
		}
		return answer
	}
}

// lastWord returns the word of a name that says what it holds.
func lastWord(name string) string {
	all := words(name)
	if n := len(all); n > 1 && (all[n-1] == "list" || all[n-1] == "array") {
		return all[n-2]
	} else if n > 0 {
		return all[n-1]
	}
	return ""
}
