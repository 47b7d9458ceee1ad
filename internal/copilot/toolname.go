package copilot

import (
	"strings"

	"golang.org/x/net/idna"
)

// Copilot names an MCP tool SERVER-TOOL, and cuts that at maxName. The name cannot be split again:
// the tool b-c of the server a and the tool c of the server a-b are spelled alike.
const (
	separator = "-"
	maxName   = 64
)

// GitHubServer is the MCP server that is built into Copilot. No file shows it.
const GitHubServer = "github-mcp-server"

// IsMCP reports whether a tool is an MCP server's. None of Copilot's own has a dash in its name.
func IsMCP(name string) bool { return strings.Contains(name, separator) || len(name) >= maxName }

// Fits reports whether Copilot may have given this name to a server's tool.
func Fits(name, server, tool string) bool {
	whole := spell(server) + separator + spell(tool)
	return name == whole || isCutFrom(name, whole)
}

// ToolOf reports whether a name may be that of one of a server's tools, and returns what it shows of the tool.
func ToolOf(name, server string) (tool string, fits bool) {
	prefix := spell(server) + separator
	if tool, fits := strings.CutPrefix(name, prefix); fits {
		return tool, true
	}
	return "", isCutFrom(name, prefix)
}

// Servers returns every server that a name could start with.
func Servers(name string) (servers []string) {
	for i := 1; i < min(len(name), maxName); i++ {
		if strings.HasPrefix(name[i:], separator) {
			servers = append(servers, name[:i])
		}
	}
	if len(servers) == 0 {
		return []string{name}
	}
	return servers
}

// isCutFrom allows for the number that Copilot puts at the end of the second and later names that are cut alike.
func isCutFrom(name, whole string) bool {
	isCut := len(name) == maxName && len(whole) >= maxName
	return isCut && strings.HasPrefix(whole, strings.TrimRight(name, "0123456789"))
}

// spell writes a name in Punycode, and replaces each character that a tool's name cannot hold.
func spell(name string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	if ascii, err := idna.Punycode.ToASCII(name); err == nil {
		name = ascii
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(allowed, r) {
			return r
		}
		return '-'
	}, name)
}
