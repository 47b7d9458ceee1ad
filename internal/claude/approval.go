package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// applyApprovals works out which servers the person, or the repository, has turned on or off.
func (l *loader) applyApprovals() {
	var own choices       // the person's and their organisation's
	var committed choices // the repository's
	for _, file := range l.config.Settings.Files {
		if file.Source == Project {
			committed.add(file.root)
		} else {
			own.add(file.root)
		}
	}
	var switchedOff []string
	trusted := false // the person told the client to honour this folder's settings
	for _, project := range l.projects {
		trusted = trusted || field(project.value, "hasTrustDialogAccepted").Bool()
		own.add(project.value)
		switchedOff = append(switchedOff, stringsOf(field(project.value, "disabledMcpServers"))...)
	}
	headless := isHeadless(l.machine.Env)
	// A project's plugins load only once it is trusted. Outside a repository, a folder above it may have been.
	leavesOutPlugins := headless && !trusted && l.machine.GitRoot != ""
	for i := range l.found {
		s := &l.found[i]
		if s.Shipped && s.Source == Plugin && leavesOutPlugins {
			s.Ignored = true
		}
		refused := own.refuses(s.Name) || committed.refuses(s.Name)
		trustedChoice := trusted && committed.enables(s.Name)
		switch {
		case s.Disabled, slices.Contains(switchedOff, s.Name), s.needsApproval && refused:
			s.Disabled = true
		case !s.needsApproval, own.enables(s.Name), trustedChoice:
			s.Approved = true
			s.Starts = true
		default:
			s.Starts = headless || committed.enables(s.Name)
		}
	}
}

// isHeadless reports whether the session has nobody to ask, as under "claude -p".
func isHeadless(env machine.Env) bool {
	if attended := env.Get("CLAUDE_CODE_SESSION_ATTENDED"); attended != "" {
		return attended == "0"
	}
	return strings.HasPrefix(env.Get("CLAUDE_CODE_ENTRYPOINT"), "sdk") // an older client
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

// findProjectEntries returns what the client keeps for this project, the nearest folder's first.
// It files that under the repository's root, or under the start folder outside a repository.
func findProjectEntries(m *machine.Machine, personal *document) []projectEntry {
	projects := field(personal.root, "projects")
	if !projects.Exists() {
		return nil
	}
	var keys []string
	for _, dir := range []string{m.Start, m.GitRoot, m.MainWorktree()} {
		if dir == "" {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			keys = append(keys, filepath.ToSlash(resolved))
		}
		keys = append(keys, filepath.ToSlash(dir))
	}
	entries := make([]projectEntry, len(keys)) // in the order of keys
	for key, value := range members(projects) {
		if i := slices.Index(keys, filepath.ToSlash(key.Str)); i >= 0 {
			entries[i] = projectEntry{key.Str, value}
		}
	}
	return slices.DeleteFunc(entries, func(p projectEntry) bool { return p.key == "" })
}
