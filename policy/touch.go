package policy

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"hookpin/internal/fspath"
	"hookpin/internal/jsonv"
	"hookpin/internal/shell"
	"hookpin/internal/weburl"
	"hookpin/internal/wild"
)

// A touch is a path that a call reads, writes or lists.
type touch struct {
	shell.File
	unreadable string // why the value is no path
	at         fspath.Location
}

func (c *subject) locate(f shell.File) touch {
	switch {
	case f.Unknown:
		return touch{File: f}
	case strings.ContainsRune(f.Path, 0):
		return touch{File: f, unreadable: "it holds a NUL character"}
	}
	if name, ok := fileURLPath(f.Path); ok {
		f.Path = name
	}
	f.Path = c.files().Abs(f.Path, c.cwd())
	if f.Entry {
		// Removing or replacing a link leaves its target alone.
		if at, isLink := c.files().LocateLink(f.Path); isLink {
			f.Tree = false
			return touch{File: f, at: at}
		}
	}
	return touch{File: f, at: c.files().Locate(f.Path)}
}

// fileURLPath returns the path that a file: URL names.
func fileURLPath(s string) (string, bool) {
	s = strings.TrimPrefix(s, "view-source:")
	if len(s) < 6 || !strings.EqualFold(s[:5], "file:") || s[5] != '/' && s[5] != '\\' {
		return "", false
	}
	s = strings.ReplaceAll(s[5:], `\`, "/")
	if i := strings.IndexAny(s, "?#"); i >= 0 {
		s = s[:i]
	}
	if unescaped, err := url.PathUnescape(s); err == nil {
		s = unescaped
	}
	if rest, ok := strings.CutPrefix(s, "//"); ok {
		if machine, name, _ := strings.Cut(rest, "/"); machine == "" || strings.EqualFold(machine, "localhost") || machine == "127.0.0.1" {
			return "/" + name, true
		}
	}
	return s, true
}

// touches returns every path of the call, for a rule without args.
func (c *subject) touches() []touch {
	return c.touched.get(func() (all []touch) {
		switch {
		case c.IsMCP():
			return c.mcpTouches()
		case c.isShell():
			for _, f := range c.analysis().Files {
				all = append(all, c.locate(f))
			}
			return all
		}
		return c.toolTouches()
	})
}

func (c *subject) readsFiles() bool {
	return slices.ContainsFunc(c.touches(), func(t touch) bool { return t.Access&shell.Read != 0 && !t.Named })
}

// toolTouches knows Claude Code's own tools.
func (c *subject) toolTouches() []touch {
	switch c.Tool {
	case "Read":
		return c.field("file_path", shell.File{Access: shell.Read})
	case "Write", "Edit", "MultiEdit":
		return c.field("file_path", shell.File{Access: shell.Write})
	case "NotebookEdit":
		return c.field("notebook_path", shell.File{Access: shell.Write})
	case "LSP":
		return c.field("filePath", shell.File{Access: shell.Read})
	case "Workflow":
		return c.field("scriptPath", shell.File{Access: shell.Use})
	case "Glob":
		return c.globTouches()
	case "Grep":
		return c.grepTouches()
	case "WebFetch", "ReadMcpResourceTool", "ReadMcpResourceDirTool", "SendUserFile", "Artifact":
		all := c.mcpTouches()
		for i := range all {
			all[i].Access = shell.Read
		}
		return all
	}
	return nil
}

// field returns the path in one argument, touched as f is.
func (c *subject) field(key string, f shell.File) []touch {
	if c.fields[key].IsEmpty() {
		return nil
	}
	return []touch{c.locateValue(c.fields[key], f)}
}

func (c *subject) locateValue(n jsonv.Value, f shell.File) touch {
	if f.Path = strings.TrimSpace(n.Text()); !n.IsString() {
		return touch{File: f, unreadable: "it is not text"}
	}
	return c.locate(f)
}

// searched returns the folder or file that Glob or Grep starts from.
func (c *subject) searched(f shell.File) touch {
	if found := c.field("path", f); found != nil {
		return found[0]
	}
	f.Path = "."
	return c.locate(f)
}

func (c *subject) globTouches() []touch {
	start := c.searched(shell.File{Access: shell.List})
	patterns, err := wild.Alternatives(c.fields["pattern"].Str())
	if start.unreadable != "" || err != nil {
		return []touch{start}
	}
	var all []touch
	for _, pattern := range patterns {
		// An absolute pattern, or one with "..", leaves the folder.
		all = append(all, c.locate(shell.File{Path: c.files().Abs(pattern, start.Path), Access: shell.List}))
	}
	return all
}

func (c *subject) grepTouches() []touch {
	f := shell.File{Access: shell.Read, Tree: true, ExcludeHint: `glob "!%s"`}
	for field := range strings.FieldsSeq(c.fields["glob"].Str()) {
		globs := []string{field}
		if !strings.Contains(field, "{") {
			globs = strings.Split(field, ",")
		}
		for _, g := range globs {
			if excluded, ok := strings.CutPrefix(g, "!"); ok {
				f.Exclude = append(f.Exclude, excluded)
			} else if g != "" {
				f.Include = append(f.Include, g)
			}
		}
	}
	if kind := c.fields["type"].Str(); kind != "" && f.Include == nil {
		f.Include = []string{"*." + kind}
	}
	return []touch{c.searched(f)}
}

// NamesPath reports whether an argument of this name is taken for a path.
func NamesPath(name string) bool {
	switch lastWord(name) {
	case "path", "paths", "file", "files", "filename", "filenames", "filepath", "filepaths", "pathname", "dir", "dirs", "dirname", "dirpath",
		"directory", "directories", "folder", "folders", "cwd", "workdir", "root", "source", "sources", "src", "destination", "dest", "dst",
		"target", "attachment", "attachments", "output", "outfile":
		return true
	case "name", "names":
		first := words(name)
		return len(first) > 1 && first[len(first)-2] == "file"
	}
	return false
}

// mcpTouches finds the arguments that are named like paths, and file: URLs.
func (c *subject) mcpTouches() (all []touch) {
	namesPath := remembering(NamesPath)
	for n := range jsonv.Walk(c.Input) {
		if n.IsKey || !n.IsString() || n.IsEmpty() {
			continue
		}
		if !namesPath(n.Key()) && !strings.Contains(strings.ToLower(n.Head(32)), "file:") {
			continue
		}
		value := strings.TrimSpace(n.Text())
		if _, isFileURL := fileURLPath(value); isFileURL || namesPath(n.Key()) && !c.isRemote(value) {
			all = append(all, c.mcpTouch(n)...)
		}
	}
	return all
}

// isRemote reports whether a value names a place on a server's side, such as /blog.
func (c *subject) isRemote(value string) bool {
	if scheme, _ := weburl.SplitScheme(value); scheme != "" && !strings.Contains(value, "..") {
		return true
	}
	space := c.files()
	if !strings.HasPrefix(value, "/") {
		return false
	}
	top, _, _ := strings.Cut(path.Clean(space.Abs(value, "/"))[1:], "/")
	if top == "" {
		// The root of a hosted repository, as GitHub's and GitLab's tools name it.
		return c.fields["repo"].IsString() || !c.fields["project_id"].IsEmpty()
	}
	written, _, _ := strings.Cut(strings.TrimLeft(value, "/"), "/")
	return space.Kind("/"+top) == Missing && space.Kind("/"+written) == Missing
}

// mcpTouch takes an MCP tool to read and write its path, and all under it if its name says so.
func (c *subject) mcpTouch(n *jsonv.Node) []touch {
	t := c.locateValue(n.Value, shell.File{Access: shell.Read | shell.Write})
	tree := t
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
	if tree.Access == 0 || t.unreadable != "" {
		return []touch{t}
	}
	return []touch{t, tree}
}

// selectedTouches reads an argument that a rule's args name as a path.
func (c *subject) selectedTouches(n *jsonv.Node) []touch {
	if scheme, _ := weburl.SplitScheme(n.Text()); scheme != "" && scheme != "file" {
		return []touch{{File: shell.File{Path: n.Text(), Access: shell.Read | shell.Write}, unreadable: "it is a URL"}}
	}
	if own := c.touches(); !c.IsMCP() && !c.isShell() && len(own) > 0 {
		f := own[0].File // one of Claude Code's tools, which says how it touches
		return []touch{c.locateValue(n.Value, f)}
	}
	return c.mcpTouch(n)
}
