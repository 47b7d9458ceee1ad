package explain

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/policy"
)

// builtinTools are Claude Code's own tools that rules commonly name.
var builtinTools = []string{
	"Agent", "Bash", "Edit", "Glob", "Grep", "Monitor", "NotebookEdit", "PowerShell", "Read", "Skill",
	"ToolSearch", "WebFetch", "WebSearch", "Write",
}

// Check returns an error for a call that Claude Code would never make, and that every rule would therefore pass.
func Check(call policy.Call) error {
	if strings.ContainsAny(call.Tool, " /") {
		return show.Hint(fmt.Errorf("%.80q is not a tool's name", call.Tool),
			"for a shell command, use: hookpin explain -- 'COMMAND'")
	}
	nearest, _ := spelling.Nearest(call.Tool, builtinTools)
	if nearest != call.Tool && strings.EqualFold(nearest, call.Tool) {
		return show.Hint(fmt.Errorf("there is no tool %q", call.Tool), didYouMean(nearest))
	}
	argument := footprint.MainArgument(call.Tool)
	input := gjson.Parse(call.Input)
	if argument != "" && !strictjson.IsEmpty(input) && !input.Get(argument).Exists() {
		return show.Hint(fmt.Errorf("the input of %s has no %s", call.Tool, argument),
			"that is the argument which Claude Code sends, and rules read")
	}
	return nil
}

func didYouMean(name string) string { return fmt.Sprintf("did you mean %q?", name) }
