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
		readList := func(string) (string, error) { return files.Decode(p.read(in.approvedListPath())) }
		_, err := policy.Parse(machine.PolicyName, source, readList)
		p.fail(err)
		p.createPolicy(path, source)
		return
	}
	if in.skip != nil {
		p.appendToPolicy(path, before, "\n"+skipTable(in.skip, nil))
	}
	isUsable := func(t tool) bool { return in.layers.ToolEffect(t.name) != policy.Deny }
	for _, o := range in.outcomes {
		if o.State == review.Accepted && !slices.ContainsFunc(toolsOf(o), isUsable) {
			p.note("the policy denies every tool of %s; to use it, add %q to allow under [tools]",
				show.Line(o.Server.Name), everyTool(o.Server.Name))
		}
	}
}

func (p *plan) createPolicy(path, source string) {
	p.add(change{path: path, after: []byte(source), mode: plainMode, lines: linesOf(source)})
}

// appendToPolicy plans text at the end of a policy, with the line ends that the file has.
func (p *plan) appendToPolicy(path string, before []byte, text string) {
	// Decoding UTF-8 at most drops a byte order mark from the start.
	if decoded, _ := files.Decode(before); !strings.HasSuffix(string(before), decoded) {
		err := fmt.Errorf("%s is not in UTF-8", p.machine.Short(path))
		p.fail(show.Hint(err, "save it as UTF-8, and run this again"))
	}
	lines := linesOf("add:" + text)
	if strings.Contains(string(before), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	p.add(change{path: path, before: before, after: slices.Concat(before, []byte(text)), lines: lines})
}

func linesOf(source string) []string { return strings.Split(strings.TrimSuffix(source, "\n"), "\n") }

func (in *installer) approvedListPath() string { return filepath.Join(in.machine.Root, approvedList) }

// draft gathers what the project's first policy is drafted from.
func (in *installer) draft(p *plan, settings claude.Settings) draft {
	d := draft{
		skip:            in.skip,
		unlisted:        in.unlisted(),
		folders:         p.foldersToOpen(settings),
		hasApprovedList: files.Exists(in.approvedListPath()),
	}
	for _, o := range in.outcomes {
		if tools := toolsOf(o); tools != nil {
			d.servers = append(d.servers, tools)
		}
	}
	if d.hasApprovedList {
		p.note("the policy reads %s, so the hook that used to read it can go", approvedList)
	}
	return d
}

// foldersToOpen returns the project's additionalDirectories in which the draft
// allows writes without asking the person. It notes those that stay closed.
func (p *plan) foldersToOpen(settings claude.Settings) (folders []string) {
	for _, file := range settings.Files {
		if file.Source != claude.Project {
			continue
		}
		for _, entry := range file.Get("permissions", "additionalDirectories").Array() {
			folder := filepath.ToSlash(filepath.Clean(entry.Str))
			isOutside := !filepath.IsLocal(folder) || strings.HasPrefix(folder, "~")
			switch {
			case isNeighbour(folder):
				folders = append(folders, folder)
			case isOutside:
				p.note("writes to the additional directory %s are asked about once a session, "+
					"until you add it to allow under [path.writes]", show.Line(entry.Str))
			}
		}
	}
	return folders
}

// isNeighbour reports whether a clean path is like ../docs: not further up, not hidden, and no glob.
func isNeighbour(folder string) bool {
	name, isBeside := strings.CutPrefix(folder, "../")
	return isBeside && !strings.HasPrefix(name, ".") && !strings.ContainsAny(name, `*?[]{}\`)
}
