//go:build linux

package sandbox

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// Copilot runs GitHub Copilot CLI in a trusted project for one prompt, in which the model takes steps.
// It is told that the Model is its provider, and offers the tools that it has for the model of this name.
func (b *Box) Copilot(model string, steps ...Step) Result {
	b.t.Helper()
	b.Write("~/.copilot/config.json", JSON(Args{"trustedFolders": []string{b.Project}}))
	b.Script(steps...)
	const urlPrefix = "ANTHROPIC_BASE_URL="
	i := slices.IndexFunc(b.Env, func(variable string) bool { return strings.HasPrefix(variable, urlPrefix) })
	result := b.Run(
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL="+model, "COPILOT_PROVIDER_TYPE=anthropic",
		"COPILOT_PROVIDER_BASE_URL="+strings.TrimPrefix(b.Env[i], urlPrefix), "COPILOT_PROVIDER_API_KEY=dummy",
		"copilot", "--prompt", "go", "--allow-all",
	)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, call := range b.calls {
		// Copilot marks no result as an error.
		failed := spelling.HasPrefix(call.Result, "Denied by", "Tool '", "MCP server '", "Failed to", "Invalid")
		call.Ran = call.Ran && !failed
	}
	return result
}

// Patch returns a call of Copilot's apply_patch.
func Patch(lines ...string) *Call {
	return Tool("apply_patch", Args{"input": "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"})
}
