package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/jsonedit"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// editSettings plans what edit does to a settings file. edit returns the lines
// that describe it, and whether hookpin's entries were all that the file held.
func (p *plan) editSettings(path string, edit func(*jsonedit.Doc) (lines []string, vacant bool)) {
	before := p.read(path)
	doc, err := jsonedit.Parse(string(before))
	if strings.Trim(strings.TrimPrefix(string(before), "\ufeff"), " \t\r\n") == "" {
		doc = jsonedit.New(string(before))
	} else if err != nil {
		cause := cmp.Or(claude.ParseSettings("", path, before).Invalid(), err.Error())
		p.fail(show.Hint(fmt.Errorf("%s: %s", p.machine.Short(path), cause), "make it plain JSON in UTF-8, and run this again"))
		return
	}
	lines, vacant := edit(doc)
	if lines == nil {
		return
	}
	after := doc.String()
	if before != nil && len(before) == 0 {
		after += "\n" // A blank last line tells a file that was empty from one that was not there.
	}
	c := change{path: path, before: before, after: []byte(after), mode: 0o644, lines: lines}
	if vacant {
		if c.after = c.after[:strings.IndexByte(after, '{')]; len(c.after) == 0 && !strings.HasSuffix(after, "\n\n") {
			c.after = nil
		}
	}
	p.add(c)
}

// loads reports whether Claude Code would load doc, and fails the plan if not.
func (p *plan) loads(path string, doc *jsonedit.Doc) bool {
	cause := claude.ParseSettings("", path, []byte(doc.String())).Invalid()
	if cause != "" {
		p.fail(show.Hint(fmt.Errorf("%s: %s", p.machine.Short(path), cause), "repair that first: Claude Code would ignore the whole file, with what hookpin adds"))
	}
	return cause == ""
}

func registrations(doc *jsonedit.Doc) []claude.Registration {
	return claude.ParseSettings("", "", []byte(doc.String())).Registrations()
}

// register plans handler for every event, in place of any other registration of hookpin in the file.
func (p *plan) register(path string, handler claude.Handler) {
	p.editSettings(path, func(doc *jsonedit.Doc) (lines []string, _ bool) {
		if !p.loads(path, doc) {
			return nil, false
		}
		var events []string
		for _, event := range claude.Events() {
			want := claude.Registration{Event: event, Command: handler.Command, Args: handler.Args}
			isWanted := func(r claude.Registration) bool { return r.SameCommand(want) && r.Narrow == "" && r.Weak == "" }
			if slices.ContainsFunc(registrations(doc), isWanted) {
				continue
			}
			if removed, _ := removeRegistrations(doc, event); removed {
				lines = append(lines, "take out the earlier registration of hookpin for "+event)
			}
			if err := addItem(doc, `{"hooks":[`+handler.JSON()+`]}`, "hooks", event); err != nil {
				p.fail(show.Hint(fmt.Errorf("%s: %w", p.machine.Short(path), err), "repair that, and run this again"))
			}
			events = append(events, event)
		}
		if events != nil {
			lines = append(lines, "add this hook for "+strings.Join(events, ", ")+":", handler.JSON())
		}
		return lines, false
	})
}

// addItem appends raw to the array at path, adding the array and the objects on the way if they are missing.
func addItem(doc *jsonedit.Doc, raw string, path ...string) error {
	if doc.Get(path...).IsArray() {
		doc.Add("", raw, path...)
		return nil
	}
	raw = "[" + raw + "]"
	for n := len(path) - 1; !doc.Get(path[:n+1]...).Exists(); n-- {
		if doc.Get(path[:n]...).IsObject() {
			doc.Add(path[n], raw, path[:n]...)
			return nil
		}
		raw = "{" + strictjson.Quote(path[n]) + ":" + raw + "}"
	}
	return errors.New(strings.Join(path, ".") + " must be a list, inside an object")
}

// unregister plans the removal of hookpin's registrations from a settings file.
func (p *plan) unregister(path string) {
	if !strings.Contains(string(p.read(path)), "hookpin") {
		return // whatever else is wrong with the file is not in the way
	}
	p.editSettings(path, func(doc *jsonedit.Doc) ([]string, bool) {
		removed, vacant := removeRegistrations(doc, "")
		if !removed {
			return nil, false
		}
		return []string{"take out hookpin's hooks"}, vacant
	})
}

// removeRegistrations removes those for one event, or for all if it is "", and the containers that were added for them.
func removeRegistrations(doc *jsonedit.Doc, event string) (removed, vacant bool) {
	// From the end, so that the remaining paths stay true.
	for _, r := range slices.Backward(registrations(doc)) {
		if event != "" && r.Event != event {
			continue
		}
		removed = true
		group := r.Path[:3]
		switch {
		case len(doc.Get(r.Path[:4]...).Array()) > 1:
			doc.Remove(r.Path...)
		case doc.Remove(group...) && doc.Remove(group[:2]...) && doc.Remove(group[:1]...):
			vacant = true
		}
	}
	return removed, vacant
}

// switchOff plans to turn project servers off in the person's own settings.
func (p *plan) switchOff(path string, names []string) {
	p.editSettings(path, func(doc *jsonedit.Doc) (lines []string, _ bool) {
		if !p.loads(path, doc) {
			return nil, false
		}
		for _, name := range names {
			p.fail(addItem(doc, strictjson.Quote(name), "disabledMcpjsonServers"))
			lines = append(lines, fmt.Sprintf("add %q to disabledMcpjsonServers: without a pin it would hold every prompt", name))
		}
		return lines, false
	})
}
