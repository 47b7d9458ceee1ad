package policy

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// A touch is a path that a call reads, writes or lists.
type touch struct {
	shell.File
	unreadable string // why the value is no path
	at         fspath.Location
	guess      bool // another reading of a value: lists can object to it, but it is never unlisted
}

func (c *subject) locate(f shell.File) touch {
	switch {
	case f.Unknown:
		return touch{File: f}
	case strings.ContainsRune(f.Path, 0):
		return touch{File: f, unreadable: "it holds a NUL character"}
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
	case "Write":
		return c.field("file_path", shell.File{Access: shell.Write})
	case "Edit", "MultiEdit": // the result shows the lines around the change
		return c.field("file_path", shell.File{Access: shell.Read | shell.Write})
	case "NotebookEdit":
		return c.field("notebook_path", shell.File{Access: shell.Write})
	case "LSP":
		return c.field("filePath", shell.File{Access: shell.Read})
	case "Workflow":
		return c.field("scriptPath", shell.File{Access: shell.Read})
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
	if strictjson.IsEmpty(c.fields[key]) {
		return nil
	}
	return []touch{c.locateValue(c.fields[key], f)}
}

func (c *subject) locateValue(n gjson.Result, f shell.File) touch {
	if f.Path = strings.TrimSpace(strictjson.Text(n)); n.Type != gjson.String {
		return touch{File: f, unreadable: "it is not text"}
	}
	if name, ok := weburl.FilePath(f.Path, false); ok {
		f.Path = name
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
	patterns, err := glob.Alternatives(c.fields["pattern"].Str)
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
	var globs []string
	for field := range strings.FieldsSeq(c.fields["glob"].Str) {
		if strings.Contains(field, "{") {
			globs = append(globs, field)
		} else {
			globs = append(globs, strings.FieldsFunc(field, func(r rune) bool { return r == ',' })...)
		}
	}
	f.AddSearchFilters(globs, strings.Fields(c.fields["type"].Str))
	return []touch{c.searched(f)}
}
