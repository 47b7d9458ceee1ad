package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
)

// approve works out which servers the person, or the repository, has turned on or off.
func (l *loader) approve() {
	var own, committed choices
	for _, file := range l.config.Settings.Files {
		if file.Source == Project {
			committed.add(file.root)
		} else {
			own.add(file.root)
		}
	}
	var switchedOff []string
	trusted := false // the person told the client to honour this folder's settings
	for _, p := range l.entries {
		trusted = trusted || field(p.value, "hasTrustDialogAccepted").Bool()
		own.add(p.value)
		switchedOff = append(switchedOff, stringsOf(field(p.value, "disabledMcpServers"))...)
	}
	attended := l.machine.Env.Get("CLAUDE_CODE_SESSION_ATTENDED") // older clients do not set it
	headless := attended == "0" || attended == "" && strings.HasPrefix(l.machine.Env.Get("CLAUDE_CODE_ENTRYPOINT"), "sdk")
	env := l.config.Settings.Env(l.machine)
	for i := range l.found {
		s := &l.found[i]
		s.env = env
		refused := s.Source == Project && (own.refuses(s.Name) || committed.refuses(s.Name))
		s.Disabled = s.Disabled || refused || slices.Contains(switchedOff, s.Name)
		s.Approved = !s.Disabled && (s.Source != Project || own.enables(s.Name) || trusted && committed.enables(s.Name))
		s.Starts = s.Approved || !s.Disabled && (headless || committed.enables(s.Name))
	}
}

// choices are the answers to the client's question about the servers of .mcp.json.
type choices struct {
	all               bool
	enabled, disabled []string
}

func (c *choices) add(settings gjson.Result) {
	if all := field(settings, "enableAllProjectMcpServers"); all.IsBool() {
		c.all = all.Bool()
	}
	c.enabled = append(c.enabled, stringsOf(field(settings, "enabledMcpjsonServers"))...)
	c.disabled = append(c.disabled, stringsOf(field(settings, "disabledMcpjsonServers"))...)
}

func (c *choices) enables(name string) bool { return c.all || slices.Contains(c.enabled, name) }
func (c *choices) refuses(name string) bool { return slices.Contains(c.disabled, name) }

// A projectEntry is one member of "projects" in ~/.claude.json.
type projectEntry struct {
	key   string
	value gjson.Result
}

// findProjectEntries finds what the client keeps for this project. It files
// that under the repository's root, or under the start folder outside one.
func (l *loader) findProjectEntries(personal *document) {
	projects := field(personal.root, "projects")
	if !projects.Exists() {
		return
	}
	var keys []string
	for _, dir := range []string{l.machine.Start, l.machine.GitRoot, mainWorktree(l.machine.GitRoot)} {
		if dir == "" {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			keys = append(keys, filepath.ToSlash(resolved))
		}
		keys = append(keys, filepath.ToSlash(dir))
	}
	values := make([]projectEntry, len(keys))
	for key, value := range members(projects) {
		if i := slices.Index(keys, filepath.ToSlash(key.Str)); i >= 0 {
			values[i] = projectEntry{key.Str, value}
		}
	}
	l.entries = slices.DeleteFunc(values, func(p projectEntry) bool { return p.key == "" })
}

// mainWorktree returns the checkout that a linked git worktree belongs to, or "".
func mainWorktree(gitRoot string) string {
	if gitRoot == "" {
		return ""
	}
	link, err := files.Read(filepath.Join(gitRoot, ".git"), 4096)
	if err != nil {
		return ""
	}
	gitDir := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	main, _, linked := strings.Cut(filepath.ToSlash(gitDir), "/.git/worktrees/")
	switch {
	case !linked:
		return ""
	case filepath.IsAbs(gitDir):
		return filepath.Clean(main)
	}
	return filepath.Join(gitRoot, main)
}
