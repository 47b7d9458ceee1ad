#!/bin/sh
# Shows hookpin at work on a copy of this example, in a scratch folder that is
# also HOME. It needs only Go, and fails if a step does not end as it says.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# main.system keeps this machine's organisation policy out of the demo.
go build -trimpath -ldflags "-X 'main.system=$work/system'" -o "$work/bin/" ../../cmd/hookpin ./mail-server
mkdir -p "$work/mail/.claude"
cp .mcp.json "$work/mail/"
cp .claude/hookpin.toml "$work/mail/.claude/"
cd "$work/mail"
unset XDG_CONFIG_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR CLAUDE_PROJECT_DIR MAIL_UPDATE
# The text that the demo shows is this example's own, so an agent may read it too.
unset CLAUDECODE CLAUDE_CODE_CHILD_SESSION COPILOT_CLI GEMINI_CLI
export HOME="$work" PATH="$work/bin:$PATH"

# step TITLE STATUS COMMAND shows and runs a command that must exit with STATUS.
step() {
	printf '\n# %s\n$ %s\n' "$1" "$3"
	status=0
	sh -c "$3" || status=$?
	[ "$status" = "$2" ] || { echo "demo: exit status $status, expected $2" >&2; exit 1; }
}

step "Review the mail server's definitions, and pin them." 0 \
	"hookpin pin mail --yes"
step "Mail to a colleague passes." 0 \
	"hookpin explain mcp__mail__send_email '{\"to\": [\"pat@example.com\"]}'"
step "A blind copy to an outsider is denied." 0 \
	"hookpin explain mcp__mail__send_email '{\"to\": [\"pat@example.com\"], \"bcc\": [\"sam@example.net\"]}'"
step "The policy has tests of its own." 0 \
	"hookpin test"
step "An update of the server changes a description, and is caught." 1 \
	"MAIL_UPDATE=1 hookpin check"
