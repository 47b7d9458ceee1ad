package hook_test

import (
	"fmt"
	"testing"

	"hookpin/hook"
	"hookpin/policy"
)

func TestReplyOutlivesTheInput(t *testing.T) {
	w := newWorld(t, "[tools]\ndeny = [\"Skill\"]")
	for name, input := range map[string]string{
		"a denial":        `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{}}`,
		"a failure":       `{"hook_event_name":"PreToolUse","tool_name":"Skill"}`,
		"a duplicate key": `{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","a":1,"a":2}`,
		"a new result":    `{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","tool_response":"a\u001b[8mb"}`,
	} {
		data := []byte(input)
		reply, err := hook.Handle(data, w.options)
		if reply.JSON() == nil {
			t.Errorf("%s: the reply says nothing", name)
		}
		before := fmt.Sprintf("%+v %s %v", reply, reply.JSON(), err)
		clear(data)
		if after := fmt.Sprintf("%+v %s %v", reply, reply.JSON(), err); after != before {
			t.Errorf("%s changed with the caller's buffer:\n%q\n%q", name, before, after)
		}
	}
}

func TestOptionsWithoutEnvGrantNothing(t *testing.T) {
	for _, event := range []string{"PreToolUse", "PostToolUse", "UserPromptSubmit", "ConfigChange"} {
		input := fmt.Appendf(nil, `{"hook_event_name":%q,"tool_name":"Skill","tool_input":{}}`, event)
		reply, err := hook.Handle(input, hook.Options{})
		if err == nil || reply.Decision != policy.Deny {
			t.Errorf("%s: got %+v, %v", event, reply, err)
		}
	}
}
