#!/bin/sh
# Usage: try.sh HOOKPIN COLLECTOR
# Ships a real audit log through collector.yaml, in a scratch folder, and checks
# that each line arrives once: also across a rotation and a restart of the collector.
set -eu
hookpin=$1 collector=$2 config=$(dirname "$0")/collector.yaml
work=$(mktemp -d)
pid=
trap '[ -z "$pid" ] || kill "$pid"; rm -rf "$work"' EXIT
export HOME="$work" XDG_CONFIG_HOME="$work/config" XDG_STATE_HOME="$work/state" CLAUDE_PROJECT_DIR="$work/project"
export HOOKPIN_STATE="$work/state/hookpin" OTEL_DATA="$work/otel"
mkdir "$CLAUDE_PROJECT_DIR" "$OTEL_DATA"
shipped=$OTEL_DATA/shipped.jsonl

fail() {
	cat "$work/collector.log" >&2
	echo "try.sh: $1" >&2
	exit 1
}

# read_file ID FILE asks the hook about reading a file of the project.
read_file() {
	printf '{"hook_event_name":"PreToolUse","session_id":"example","cwd":"%s","tool_use_id":"%s","tool_name":"Read","tool_input":{"file_path":"%s"}}' \
		"$CLAUDE_PROJECT_DIR" "$1" "$CLAUDE_PROJECT_DIR/$2" | "$hookpin" hook >/dev/null
}

start() {
	"$collector" --config "$config" 2>>"$work/collector.log" &
	pid=$!
}

stop() {
	kill "$pid"
	wait "$pid"
	pid=
}

# times_shipped ID prints how many records have that call id.
times_shipped() { grep -so "\"stringValue\":\"$1\"" "$shipped" | wc -l; }

await() {
	for _ in $(seq 300); do
		[ "$(times_shipped "$1")" -eq 0 ] || return 0
		sleep 0.2
	done
	fail "$1 was not shipped"
}

read_file call-1 README.md
start
read_file call-2 .env
await call-2
stop

read_file call-3 README.md
printf '{"version":1,"ti' >>"$HOOKPIN_STATE/audit.jsonl" # as a full disk leaves it
read_file call-4 README.md
mv "$HOOKPIN_STATE/audit.jsonl" "$HOOKPIN_STATE/audit.1.jsonl" # as a rotation does
read_file call-5 README.md
start
await call-4
await call-5
stop

for id in call-1 call-2 call-3 call-4 call-5; do
	[ "$(times_shipped $id)" -eq 1 ] || fail "$id was shipped $(times_shipped $id) times"
done
grep -q '"severityNumber":13,"severityText":"deny"' "$shipped" || fail "the denial is not a warning"
echo "The collector shipped each of 5 lines once, across a restart and a rotation."
