package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin/review"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// planPolicy drafts a policy if there is none. One that people wrote only ever gains a [pins] table.
func (in *installer) planPolicy(p *plan, settings claude.Settings) {
	path := filepath.Join(in.machine.ProjectDir, machine.PolicyName)
	before := p.read(path)
	if before == nil {
		source := in.draft(p, settings).String()
		_, err := policy.Parse(machine.PolicyName, source, func(string) (string, error) { return files.Decode(p.read(filepath.Join(in.machine.Root, oldList))) })
		p.fail(err)
		p.add(change{path: path, after: []byte(source), mode: 0o644, lines: linesOf(source)})
		return
	}
	if in.skip != nil {
		table := "\n" + skipTable(in.skip, nil)
		after := slices.Concat(before, []byte(table))
		if strings.Contains(string(before), "\r\n") {
			after = slices.Concat(before, []byte(strings.ReplaceAll(table, "\n", "\r\n")))
		}
		if decoded, _ := files.Decode(before); !strings.HasSuffix(string(before), decoded) {
			p.fail(show.Hint(fmt.Errorf("%s is not in UTF-8", in.machine.Short(path)), "save it as UTF-8, and run this again"))
		}
		p.add(change{path: path, before: before, after: after, lines: linesOf("add:" + table)})
	}
	for _, o := range in.outcomes {
		if o.State == review.Approved && !slices.ContainsFunc(toolsOf(o), func(t tool) bool { return in.layers.ToolEffect(t.name) != policy.Deny }) {
			p.note("the policy denies every tool of %s; to use it, add %q to allow under [tools]", show.Line(o.Server.Name), everyTool(o.Server.Name))
		}
	}
}

func linesOf(source string) []string { return strings.Split(strings.TrimSuffix(source, "\n"), "\n") }

func (in *installer) draft(p *plan, settings claude.Settings) draft {
	d := draft{skip: in.skip, unlisted: in.unlisted(), oldList: files.Exists(filepath.Join(in.machine.Root, oldList))}
	for _, o := range in.outcomes {
		if tools := toolsOf(o); tools != nil {
			d.servers = append(d.servers, tools)
		}
	}
	for _, file := range settings.Files {
		if file.Source != claude.Project {
			continue
		}
		for _, entry := range file.Get("permissions", "additionalDirectories").Array() {
			// Only a neighbour of the project is opened unasked.
			folder := filepath.ToSlash(filepath.Clean(entry.Str))
			if name, beside := strings.CutPrefix(folder, "../"); beside && !strings.ContainsAny(name, `*?[]{}\`) && !strings.HasPrefix(name, ".") {
				d.folders = append(d.folders, folder)
			} else if !filepath.IsLocal(folder) || strings.HasPrefix(folder, "~") {
				p.note("writes to the additional directory %s are denied until you add it to allow under [path.writes]", show.Line(entry.Str))
			}
		}
	}
	if d.oldList {
		p.note("the policy reads %s, so the hook that used to read it can go", oldList)
	}
	return d
}
