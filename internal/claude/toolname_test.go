package claude

import "testing"

func TestToolName(t *testing.T) {
	for _, tc := range []struct{ server, tool, want string }{
		{"my.srv", "t", "mcp__my_srv__t"},
		{"m", "é😀x", "mcp__m_____x"},
		{"x__b", "T-1", "mcp__x__b__T-1"},
		{"plugin:guard:db.x", "t", "mcp__plugin_guard_db_x__t"},
		{"claude.ai Fake  One", "t", "mcp__claude_ai_Fake_One__t"},
	} {
		if got := ToolName(tc.server, tc.tool); got != tc.want {
			t.Errorf("got %s, want %s", got, tc.want)
		}
	}
}

func TestSplitToolName(t *testing.T) {
	for _, c := range []struct {
		name, server, tool string
		isMCP              bool
	}{
		{name: "mcp__mail__send", server: "mail", tool: "send", isMCP: true},
		{name: "mcp__a__b__c", server: "a", tool: "b__c", isMCP: true},
		{name: "mcp__mail", server: "mail", isMCP: true},
		{name: "Read__x"},
	} {
		server, tool, isMCP := SplitToolName(c.name)
		if server != c.server || tool != c.tool || isMCP != c.isMCP {
			t.Errorf("%s: got %q, %q, %v", c.name, server, tool, isMCP)
		}
	}
}
