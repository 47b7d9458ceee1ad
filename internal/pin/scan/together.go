package scan

import (
	"cmp"
	"fmt"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// A collisionScope says which pairs of tools are compared.
type collisionScope int

const (
	withinServer collisionScope = iota
	betweenServers
)

// collisions finds tools that Claude Code knows by one name.
func collisions(servers []server, scope collisionScope) []Finding {
	type owner struct{ server, tool string }
	owners := map[string]owner{}
	var found []Finding
	for _, s := range servers {
		for _, tool := range s.tools {
			this := owner{s.name, tool.Get("name").Str}
			name := claude.ToolName(this.server, this.tool)
			other, taken := owners[name]
			if !taken {
				owners[name] = this
				continue
			}
			pair := betweenServers
			if other.server == this.server {
				pair = withinServer
			}
			if pair == scope {
				f := collision(this.server, show.Clip(other.server+"/"+other.tool, longestName), name)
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
		Rule:     nameCollision,
		Severity: Medium,
		Server:   server,
		Excerpt:  excerpt(name),
		Message: "Claude Code gives it the same name as " + other +
			", so a rule or an approval for one holds for the other.",
		Advice: "Rename or remove one of them.",
	}
}

// flowFindings finds a set of tools that can take an outsider's order, read private data and send it out.
// It names the first tool in each role, and places the finding at the one that sends.
func flowFindings(servers []server) []Finding {
	const message = "One session can take in an outsider's text (%s), read private data (%s) and send it out (%s)."
	f := Finding{
		Rule:     riskyFlow,
		Severity: Low,
		Advice:   "Add a [flow.NAME] rule to the policy, or keep the servers apart with [servers] apart.",
	}
	var private, untrusted, outbound string
	for _, s := range servers {
		for _, tool := range s.tools {
			role := roles(s.name, tool)
			name := show.Clip(s.name+"/"+tool.Get("name").Str, longestName)
			if role.Private {
				private = cmp.Or(private, name)
			}
			if role.Untrusted {
				untrusted = cmp.Or(untrusted, name)
			}
			if role.Outbound && outbound == "" {
				outbound = name
				f.Server = s.name
				f.File, f.Line = s.source.position(tool)
			}
			if private != "" && untrusted != "" && outbound != "" {
				f.Message = fmt.Sprintf(message, untrusted, private, outbound)
				return []Finding{f}
			}
		}
	}
	return nil
}

func standInFinding(s claude.Server) Finding {
	const message = "A server of the %s scope has the name of one that the project pinned, " +
		"and Claude Code starts it instead."
	return Finding{
		Rule:     standIn,
		Severity: Medium,
		Server:   s.Name,
		File:     s.File,
		Line:     s.Line,
		Message:  fmt.Sprintf(message, s.Source),
		Advice:   "Rename or remove it, unless you put it there for this.",
	}
}
