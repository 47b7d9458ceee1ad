package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// A naming says how surely an argument's name makes it a path.
type naming uint8

const (
	notPath   naming = iota
	maybePath        // such as "target", which may as well be a selector or a branch
	surelyPath
)

func pathNaming(name string) naming {
	word, all := lastWord(name), words(name)
	stem := strings.TrimSuffix(word, "s")
	switch {
	case hasWord("source src target output root", stem):
		return maybePath
	case hasWord("filename pathname dirname directory directorie folder cwd destination dest dst attachment", stem),
		slices.ContainsFunc([]string{"path", "file", "dir"}, func(end string) bool { return strings.HasSuffix(stem, end) }) && !hasWord("profile xpath jsonpath", stem),
		stem == "name" && len(all) > 1 && all[len(all)-2] == "file":
		return surelyPath
	}
	return notPath
}

// NamesPath reports whether an argument of this name is taken for a path.
func NamesPath(name string) bool { return pathNaming(name) != notPath }

// mcpTouches finds the arguments that are named like paths, and file: URLs.
func (c *subject) mcpTouches() (all []touch) {
	namingOf := remembering(pathNaming)
	var folder, name string
	for n := range strictjson.Walk(gjson.Parse(c.Input)) {
		if n.IsKey || !n.IsString() || n.IsEmpty() {
			continue
		}
		naming := namingOf(n.Key())
		if naming == notPath && len(n.Keys) > 1 && strings.EqualFold(n.Keys[len(n.Keys)-2], "path") {
			naming = maybePath
		}
		if _, isFileURL := weburl.FilePath(strings.TrimSpace(n.Str), true); naming == notPath && !isFileURL {
			continue
		}
		value := strings.TrimSpace(n.Text())
		if file, ok := weburl.FilePath(value, namesURL(lastWord(n.Key()))); ok {
			all = append(all, c.mcpTouch(file)...)
		}
		if naming == notPath || !c.isLocal(value, naming) {
			continue
		}
		all = append(all, c.mcpTouch(value)...)
		if len(n.Keys) == 1 && strings.HasSuffix(strings.ToLower(n.Key()), "filename") {
			name = value
		} else if len(n.Keys) == 1 {
			folder = value
		}
	}
	if folder != "" && name != "" {
		all = append(all, c.guess(folder+"/"+name, c.cwd()))
	}
	return all
}

// isLocal tells a path on this machine from a place on a server's side, such as /blog, and from other text.
func (c *subject) isLocal(value string, naming naming) bool {
	space, climbs := c.files(), strings.Contains(value, "..")
	if scheme, _ := weburl.SplitScheme(value); scheme != "" || strings.HasSuffix(value, "/.*") {
		return climbs
	}
	abs := space.Abs(value, c.cwd())
	if !strings.HasPrefix(value, "/") {
		spelledOut := strings.ContainsAny(value, `/\`) && !strings.ContainsAny(value, " >[")
		return naming == surelyPath || spelledOut || space.Kind(abs) != Missing && value != ".."
	}
	if strings.Trim(value, "/") == "" {
		// A hosted repository, a web site and a cookie have a root too.
		return !slices.ContainsFunc([]string{"repo", "project_id", "url", "domain", "method", "value"}, func(key string) bool { return !strictjson.IsEmpty(c.fields[key]) })
	}
	for _, form := range []string{abs, path.Clean(abs)} {
		if top, _, _ := strings.Cut(strings.TrimLeft(form, "/"), "/"); top != "" && space.Kind("/"+top) != Missing {
			return true
		}
	}
	return false
}

// mcpTouch takes an MCP tool to read and write its path, and all under it if its name says so.
func (c *subject) mcpTouch(name string) []touch {
	if first, rest, _ := strings.Cut(name, "/"); first == "$HOME" || first == "${HOME}" {
		name = "~/" + rest // as some servers take it
	}
	both := shell.File{Path: name, Access: shell.Read | shell.Write}
	if user, _, nested := strings.Cut(name, "/"); nested && len(user) > 1 && user[0] == '~' {
		return []touch{{File: both, unreadable: "it may be in another user's home folder"}}
	}
	all := []touch{c.locate(both)}
	if all[0].unreadable != "" {
		return all
	}
	// A server runs where Claude Code started, wherever the shell has gone since.
	if start := c.facts.Places.Start; start != "" && start != c.cwd() {
		all = append(all, c.guess(name, start))
	}
	tree := all[0]
	tree.Tree, tree.Access = true, 0
	for _, word := range words(c.Tool[strings.LastIndex(c.Tool, "__")+1:]) {
		switch word {
		case "move", "rename":
			tree.Access |= shell.Read | shell.Write
		case "delete", "remove", "rm":
			tree.Access |= shell.Write
		case "copy", "zip", "tar", "archive", "compress", "grep":
			tree.Access |= shell.Read
		}
	}
	if tree.Access != 0 {
		all = append(all, tree)
	}
	return all
}

func (c *subject) guess(name, from string) touch {
	t := c.locate(shell.File{Path: c.files().Abs(name, from), Access: shell.Read | shell.Write})
	t.guess = true
	return t
}

// selectedTouches reads an argument that a rule's args name as a path.
func (c *subject) selectedTouches(n strictjson.Node) []touch {
	value := strings.TrimSpace(n.Text())
	f := shell.File{Path: value, Access: shell.Read | shell.Write}
	file, isFileURL := weburl.FilePath(value, false)
	switch scheme, _ := weburl.SplitScheme(value); {
	case !c.IsMCP() && !c.isShell() && len(c.touches()) > 0:
		// One of Claude Code's tools, which says how it touches.
		return []touch{c.locateValue(n.Result, c.touches()[0].File)}
	case !n.IsString():
		return []touch{{File: f, unreadable: "it is not text"}}
	case isFileURL:
		// A server may take it for a URL, or for a relative path.
		return append(c.mcpTouch(file), c.guess(value, c.cwd()))
	case scheme != "":
		return []touch{{File: f, unreadable: "it is a URL"}}
	}
	return c.mcpTouch(value)
}
