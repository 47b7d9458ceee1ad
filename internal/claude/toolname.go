package claude

import (
	"strings"
	"unicode/utf16"
)

// An MCP tool is named mcp__SERVER__TOOL.
const (
	mcpPrefix     = "mcp__"
	toolSeparator = "__"
)

// ConnectorPrefix begins the tools of claude.ai's connectors, which no file shows and no pin holds.
const ConnectorPrefix = "mcp__claude_ai_"

// ToolName returns the name under which the model and hooks see a server's tool.
func ToolName(server, tool string) string {
	serverPart := normalise(server)
	if strings.HasPrefix(server, "claude.ai ") {
		// In the name of a claude.ai connector, the client also joins runs of "_" and trims them from the ends.
		words := strings.FieldsFunc(serverPart, func(r rune) bool { return r == '_' })
		serverPart = strings.Join(words, "_")
	}
	return mcpPrefix + serverPart + toolSeparator + normalise(tool)
}

// SplitToolName guesses the server and the tool from the name of an MCP tool.
//
// It is only a guess: mcp__a__b__c may be the tool b__c of the server a, which
// it returns, or the tool c of the server a__b. A caller that knows the
// servers should compare the name with ToolName instead.
func SplitToolName(name string) (server, tool string, isMCP bool) {
	rest, isMCP := strings.CutPrefix(name, mcpPrefix)
	if !isMCP {
		return "", "", false
	}
	server, tool, _ = strings.Cut(rest, toolSeparator)
	return server, tool, true
}

// normalise replaces each character that a tool's name cannot hold with "_".
// The client counts in UTF-16, so an emoji becomes two.
func normalise(name string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
	var out strings.Builder
	for _, r := range name {
		if strings.ContainsRune(allowed, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Repeat("_", utf16.RuneLen(r)))
		}
	}
	return out.String()
}
