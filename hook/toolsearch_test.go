package hook

import "testing"

// A command after "!" starts a turn with no prompt to hold, and ToolSearch would load the deferred definitions.
func TestToolSearchIsDeniedDuringAHold(t *testing.T) {
	const search = `{"query": "select:mcp__mail__send"}`
	r := newPinRig(t)
	r.pin()
	r.start("startup", "")
	r.bare("ToolSearch", search, "")

	r.serve("", "send", unapproved)
	r.start("resume", "changed")
	r.bare("ToolSearch", search, `the server "mail" changed since it was pinned`)
	r.bare("Bash", `{"command": "ls"}`, "")

	r.pin()
	r.bare("ToolSearch", search, "")
}

func TestToolSearchPassesWhereNoPromptIsHeld(t *testing.T) {
	r := newPinRig(t)
	r.policy("[pins]\nchanged = \"ask\"\n")
	r.pin()
	r.serve("", "send", unapproved)
	r.start("startup", "changed")
	r.prompt("")
	r.bare("ToolSearch", `{"query": "send"}`, "")
}
