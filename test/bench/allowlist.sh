#!/bin/bash
# The kind of hook that hookpin replaces: an MCP tool must be on a list.
tool=$(jq -r .tool_name)
[[ $tool != mcp__* ]] || grep -qxF "$tool" "$CLAUDE_PROJECT_DIR/approved-tools.txt" ||
	echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"not approved"}}'
