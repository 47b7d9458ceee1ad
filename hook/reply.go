package hook

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/show"
	"hookpin/policy"
)

// A Reply is the hook's answer to one input. The zero Reply says nothing.
type Reply struct {
	Event string

	// Decision is the answer to a tool call. On other events, Deny holds the
	// prompt or refuses the change of settings.
	Decision policy.Effect
	Reason   string

	Result  string   // JSON that replaces a tool's result
	Notices []string // for the person; the model does not see them
}

// Failure returns the reply that blocks because the hook itself could not answer.
func Failure(cause error) Reply {
	return Reply{Event: preToolUse, Decision: policy.Deny, Reason: "hookpin blocked this, because it could not check it: " + show.Block(cause.Error())}
}

// Notice returns the notices as the one text that the person sees.
func (r Reply) Notice() string {
	if len(r.Notices) == 0 {
		return ""
	}
	return "hookpin: " + show.Block(strings.Join(r.Notices, "\n"))
}

// JSON returns what to print for Claude Code, in one write. No objection is
// nothing at all, because printing "allow" would grant permission.
func (r Reply) JSON() []byte {
	var members []string
	specific := func(rest string) {
		members = append(members, `"hookSpecificOutput":{"hookEventName":`+quote(r.Event)+","+rest+"}")
	}
	switch {
	case r.Result != "":
		specific(`"updatedToolOutput":` + r.Result)
	case r.Decision == 0 || r.Decision == policy.Allow:
	case r.Event == preToolUse:
		decision := r.Decision.String()
		if r.Decision == policy.Approve {
			decision = "allow"
		}
		specific(`"permissionDecision":"` + decision + `","permissionDecisionReason":` + quote(r.Reason))
	default:
		members = append(members, `"decision":"block","reason":`+quote(r.Reason))
	}
	if notice := r.Notice(); notice != "" {
		members = append(members, `"systemMessage":`+quote(notice))
	}
	if members == nil {
		return nil
	}
	return []byte("{" + strings.Join(members, ",") + "}\n")
}

func quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }
