package claude

import "testing"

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
