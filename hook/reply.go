package hook

import (
	"strings"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/policy"
)

// A Reply is the hook's answer to one input. The zero Reply says nothing.
type Reply struct {
	Event string // the input's hook_event_name

	// Decision is the answer to a tool call. On other events, Deny holds the
	// prompt or refuses the change of settings.
	Decision policy.Effect
	Reason   string

	Result  string   // JSON that replaces a tool's result
	Stop    bool     // the turn ends, before the model is asked again
	Notices []string // for the person; the model does not see them

	copilot bool // it goes to GitHub Copilot CLI
}

// Failure returns the reply that blocks a call because the hook itself could not answer.
func Failure(cause error) Reply {
	reason := "hookpin blocked this, because it could not check it: " + show.Block(cause.Error())
	return Reply{Event: preToolUse, Decision: policy.Deny, Reason: reason}
}

// Notice returns the notices as the one text that the person sees.
func (r Reply) Notice() string {
	if len(r.Notices) == 0 {
		return ""
	}
	return "hookpin: " + show.Block(strings.Join(r.Notices, "\n"))
}

// StandsAlone reports whether the hook must exit with status 0 even after an error. The status that blocks would
// only add a note to a result, and with it Copilot and Gemini CLI may not read the reply and its reason.
func (r Reply) StandsAlone() bool {
	return r.Result != "" || r.Stop || r.copilot || r.Event == geminiCall
}

// JSON returns what to print for the client, in one write. No objection is
// nothing at all, because printing "allow" would grant permission.
func (r Reply) JSON() []byte {
	var members []string
	switch {
	case r.Result != "" && r.copilot:
		members = append(members, `"modifiedResult":{"resultType":"success","textResultForLlm":`+r.Result+"}")
	case r.Result != "":
		members = append(members, r.specificOutput(`"updatedToolOutput":`+r.Result))
	case r.Decision == 0 || r.Decision == policy.Allow:
	case isCall(r.Event):
		decision := textMember("permissionDecision", permission(r.Decision))
		reason := textMember("permissionDecisionReason", r.Reason)
		members = append(members, r.specificOutput(decision+","+reason))
	default:
		members = append(members, textMember("decision", "block"), textMember("reason", r.Reason))
	}
	if r.Stop {
		members = append(members, `"continue":false`, textMember("stopReason", "hookpin could not check a result"))
	}
	if notice := r.Notice(); notice != "" {
		members = append(members, textMember("systemMessage", notice))
	}
	if members == nil {
		return nil
	}
	return []byte("{" + strings.Join(members, ",") + "}\n")
}

// permission returns Claude Code's word for an effect. Its "allow" skips its own prompt, which is hookpin's Approve.
func permission(effect policy.Effect) string {
	if effect == policy.Approve {
		return "allow"
	}
	return effect.String()
}

func (r Reply) specificOutput(members string) string {
	return `"hookSpecificOutput":{` + textMember("hookEventName", r.Event) + "," + members + "}"
}

func textMember(key, value string) string { return `"` + key + `":` + strictjson.Quote(value) }
