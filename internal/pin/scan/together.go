package scan

import (
	"cmp"
	"fmt"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// collisions finds tools that Claude Code knows by one name: within each
// server, or else only between servers.
func collisions(servers []server, within bool) (found []Finding) {
	type owner struct{ server, tool string }
	owners := map[string]owner{}
	for _, s := range servers {
		for _, tool := range s.tools {
			this := owner{s.name, tool.Get("name").Str}
			name := claude.ToolName(this.server, this.tool)
			other, taken := owners[name]
			if !taken {
				owners[name] = this
			} else if (other.server == this.server) == within {
				f := collision(this.server, show.Clip(other.server+"/"+other.tool, 200), name)
				f.Tool = this.tool
				f.File, f.Line = s.source.position(tool)
				found = append(found, f)
			}
		}
	}
	return found
}

// serverCollisions finds servers whose tools get one prefix.
func serverCollisions(servers []claude.Server) (found []Finding) {
	owners := map[string]string{}
	for _, s := range servers {
		prefix := claude.ToolName(s.Name, "")
		if other, taken := owners[prefix]; taken {
			f := collision(s.Name, "the server "+other, prefix+"*")
			f.File, f.Line = s.File, s.Line
			found = append(found, f)
		}
		owners[prefix] = s.Name
	}
	return found
}

func collision(server, other, name string) Finding {
	return Finding{
		Rule: nameCollision, Severity: medium, Server: server, Excerpt: excerpt(name),
		Message: fmt.Sprintf("Claude Code gives it the same name as %s, so a rule or an approval for one holds for the other.", other),
		Advice:  "Rename or remove one of them.",
	}
}

// flow finds a set of tools that can take an outsider's order, read private data and send it out.
func flow(servers []server) []Finding {
	var private, untrusted, outbound string
	f := Finding{
		Rule: riskyFlow, Severity: low,
		Advice: "Add a [flow.NAME] rule to the policy, or keep the servers apart with [servers] apart.",
	}
	for _, s := range servers {
		for _, tool := range s.tools {
			if private != "" && untrusted != "" && outbound != "" {
				break
			}
			role, name := roles(s.name, tool), show.Clip(s.name+"/"+tool.Get("name").Str, 200)
			if role.Private {
				private = cmp.Or(private, name)
			}
			if role.Untrusted {
				untrusted = cmp.Or(untrusted, name)
			}
			if role.Outbound && outbound == "" {
				outbound, f.Server = name, s.name
				f.File, f.Line = s.source.position(tool)
			}
		}
	}
	if private == "" || untrusted == "" || outbound == "" {
		return nil
	}
	f.Message = fmt.Sprintf("One session can take in an outsider's text (%s), read private data (%s) and send it out (%s).", untrusted, private, outbound)
	return []Finding{f}
}

func standInFinding(s claude.Server) Finding {
	return Finding{
		Rule: standIn, Severity: medium, Server: s.Name, File: s.File, Line: s.Line,
		Message: fmt.Sprintf("A server of the %s scope has the name of one that the project pinned, and Claude Code starts it instead.", s.Source),
		Advice:  "Rename or remove it, unless you put it there for this.",
	}
}
