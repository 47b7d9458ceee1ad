package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hookpin/internal/claude"
	"hookpin/internal/parse/jsonedit"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// A settingsFile is one that a plan is editing.
type settingsFile struct {
	*jsonedit.Doc
	path   string
	before []byte // nil if there is no file
}

// openSettings returns a settings file to edit, or fails the plan and returns nil.
func (p *plan) openSettings(path string) *settingsFile {
	file := &settingsFile{path: path, before: p.planned(path)}
	src := string(file.before)
	if isBlank := strings.Trim(strings.TrimPrefix(src, "\ufeff"), " \t\r\n") == ""; isBlank {
		file.Doc = jsonedit.New(src)
		return file
	}
	doc, err := jsonedit.Parse(src)
	if err != nil {
		if !utf8.ValidString(src) {
			err = errors.New("it is in UTF-16, which hookpin does not edit") // if Claude Code finds no fault in it
		}
		cause := cmp.Or(claude.ParseSettings("", path, file.before).Invalid(), err.Error())
		p.failIn(path, errors.New(cause), "make it plain JSON in UTF-8, and run this again")
		return nil
	}
	file.Doc = doc
	return file
}

// openValidSettings is openSettings for a file that Claude Code must also be willing to load.
func (p *plan) openValidSettings(path string) *settingsFile {
	file := p.openSettings(path)
	if file == nil {
		return nil
	}
	isThisFile := func(f claude.SettingsFile) bool { return f.Path == path }
	if at := slices.IndexFunc(p.dropped, isThisFile); at >= 0 {
		const hint = "repair that first: Claude Code would ignore the whole file, with what hookpin adds"
		p.failIn(path, errors.New(p.dropped[at].Invalid()), hint)
		return nil
	}
	return file
}

// parsed returns the file, with the edits so far, as Claude Code would read it.
func (f *settingsFile) parsed() claude.SettingsFile {
	return claude.ParseSettings("", f.path, []byte(f.String()))
}

// change returns the edits so far, with the lines that describe them.
func (f *settingsFile) change(lines []string) change {
	after := f.String()
	if wasEmpty := f.before != nil && len(f.before) == 0; wasEmpty {
		after += "\n" // for contentBeforeInit
	}
	return change{path: f.path, before: f.before, after: []byte(after), mode: plainMode, lines: lines}
}

// contentBeforeInit returns what a file held before hookpin wrote its whole object: white space, or
// nil if there was no file. An empty file and a missing one are told apart by a blank last line.
func contentBeforeInit(content string) []byte {
	lead, _, _ := strings.Cut(content, "{")
	if lead == "" && !strings.HasSuffix(content, "\n\n") {
		return nil
	}
	return []byte(lead)
}

// always returns the handlers of a registration that has the same one for every event.
func always(handler claude.Handler) func(event string) claude.Handler {
	return func(string) claude.Handler { return handler }
}

// register plans a handler for every event, in place of any other registration of hookpin in the file.
// runs tells the person what the handler runs.
func (p *plan) register(path string, handlerFor func(event string) claude.Handler, runs string) {
	file := p.openValidSettings(path)
	if file == nil {
		return
	}
	var replaced, added []string
	for _, event := range claude.Events() {
		handler := handlerFor(event)
		want := claude.Registration{Event: event, Command: handler.Command, Args: handler.Args}
		isWanted := func(r claude.Registration) bool { return r.SameCommand(want) && r.Narrow == "" && r.Weak == "" }
		earlier := slices.DeleteFunc(file.parsed().Registrations(), func(r claude.Registration) bool {
			return r.Event != event
		})
		if len(earlier) == 1 && isWanted(earlier[0]) {
			continue
		}
		if len(earlier) > 0 {
			removeRegistrations(file.Doc, earlier)
			replaced = []string{"take out the earlier registration of hookpin"}
		}
		if err := addItem(file.Doc, `{"hooks":[`+handler.JSON()+`]}`, "hooks", event); err != nil {
			p.failIn(path, err, "repair that, and run this again")
		}
		added = append(added, event)
	}
	if added != nil {
		p.add(file.change(append(replaced, "on "+show.Count(len(added), "hook event")+", run "+runs)))
	}
}

// addItem appends raw to the array at path, adding the array and the objects on the way if they are missing.
func addItem(doc *jsonedit.Doc, raw string, path ...string) error {
	if doc.Get(path...).IsArray() {
		doc.Add("", raw, path...)
		return nil
	}
	if addMember(doc, "["+raw+"]", path...) != nil {
		return errors.New(strings.Join(path, ".") + " must be a list, inside an object")
	}
	return nil
}

// setMember is addMember, but replaces a value that is there.
func setMember(doc *jsonedit.Doc, raw string, path ...string) error {
	if !doc.Get(path...).Exists() {
		return addMember(doc, raw, path...)
	}
	doc.Replace(raw, path...)
	return nil
}

// addMember puts raw at path, where there is nothing yet, adding the objects on the way if they are missing.
func addMember(doc *jsonedit.Doc, raw string, path ...string) error {
	// Go up the path, wrapping raw in each missing object, to the first one that is there.
	for n := len(path) - 1; n >= 0 && !doc.Get(path[:n+1]...).Exists(); n-- {
		if doc.Get(path[:n]...).IsObject() {
			doc.Add(path[n], raw, path[:n]...)
			return nil
		}
		raw = "{" + strictjson.Quote(path[n]) + ":" + raw + "}"
	}
	return errors.New(strings.Join(path, ".") + " must be inside an object")
}

// unregister plans the removal of hookpin's registrations and its variable from a settings file.
func (p *plan) unregister(path string) {
	if !p.mentions(path, "hookpin") {
		return // whatever else is wrong with the file is not in the way
	}
	file := p.openSettings(path)
	if file == nil {
		return
	}
	registrations := file.parsed().Registrations()
	variable := []string{"env", claude.RelayVariable}
	if registrations == nil && !file.Get(variable...).Exists() {
		return
	}
	nothingLeft := removeRegistrations(file.Doc, registrations)
	if file.Get(variable...).Exists() {
		nothingLeft = removeWithContainers(file.Doc, variable)
	}
	c := file.change([]string{"take out hookpin's hooks"})
	if nothingLeft {
		c.after = contentBeforeInit(file.String())
	}
	p.add(c)
}

// removeRegistrations removes them, and the containers that were added for
// them. It reports whether those include the file's outermost object.
func removeRegistrations(doc *jsonedit.Doc, registrations []claude.Registration) (nothingLeft bool) {
	// From the end, so that the indexes in the remaining paths stay true.
	for _, r := range slices.Backward(registrations) {
		// The path is hooks, EVENT, GROUP, hooks, HANDLER.
		handlers, group := r.Path[:4], r.Path[:3]
		if len(doc.Get(handlers...).Array()) > 1 {
			doc.Remove(r.Path...)
		} else {
			nothingLeft = removeWithContainers(doc, group)
		}
	}
	return nothingLeft
}

// removeWithContainers removes the value at path, and then each container above it that was
// added for it and is now empty. It reports whether the outermost object is such a container.
func removeWithContainers(doc *jsonedit.Doc, path []string) bool {
	for n := len(path); n > 0; n-- {
		containerCanGo := doc.Remove(path[:n]...)
		if !containerCanGo {
			return false
		}
	}
	return true
}

// switchOff plans to turn the project's servers, and whole plugins, off in the person's own settings.
func (p *plan) switchOff(path string, servers, plugins []string) {
	file := p.openValidSettings(path)
	if file == nil {
		return
	}
	const described = "add %q to disabledMcpjsonServers: without a pin it would hold every prompt"
	var lines []string
	for _, name := range servers {
		p.fail(addItem(file.Doc, strictjson.Quote(name), "disabledMcpjsonServers"))
		lines = append(lines, fmt.Sprintf(described, name))
	}
	for _, id := range plugins {
		p.fail(setMember(file.Doc, "false", "enabledPlugins", id))
		lines = append(lines, fmt.Sprintf("turn %q off in enabledPlugins: its server would hold every prompt", id))
	}
	p.add(file.change(lines))
}
