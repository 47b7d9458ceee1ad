#!/bin/sh
# The hookpin launcher. "hookpin init" writes this file; commit it.
#
# It runs a hookpin binary kept beside it, or else the one on PATH. Without one
# it exits 2, so that Claude Code blocks what hookpin would have checked.
# Claude Code's shell reads it on every tool call, so it starts no other process.

case $0 in
/*/hookpin | ?:*/hookpin) hookpin_dir=${0%/*} ;;
*/hookpin) hookpin_dir=$PWD/${0%/*} ;;
*) hookpin_dir=${CLAUDE_PROJECT_DIR:-.}/.claude/hooks ;; # read with "."
esac

if [ -d "$hookpin_dir/hookpin-bin" ]; then
	if [ -n "${BASH_VERSION-}" ]; then
		hookpin_on="$OSTYPE $HOSTTYPE"
	elif [ -r /proc/sys/kernel/arch ]; then
		read -r hookpin_on </proc/sys/kernel/arch
		hookpin_on="linux $hookpin_on"
	else
		hookpin_on=$(uname -sm)
	fi
	case $hookpin_on in
	*x86_64 | *amd64) hookpin_arch=amd64 ;;
	*aarch64 | *arm64) hookpin_arch=arm64 ;;
	*) hookpin_arch=other ;;
	esac
	case $hookpin_on in
	[Ll]inux*) hookpin_name=hookpin-linux-$hookpin_arch ;;
	[Dd]arwin*) hookpin_name=hookpin-darwin-$hookpin_arch ;;
	msys* | cygwin* | MINGW* | MSYS*) hookpin_name=hookpin-windows-$hookpin_arch.exe ;;
	*) hookpin_name=other ;;
	esac
	hookpin_file=$hookpin_dir/hookpin-bin/$hookpin_name
	# A commit made on Windows, or a zip file, loses the run bit.
	if [ -f "$hookpin_file" ] && { [ -x "$hookpin_file" ] || chmod +x "$hookpin_file"; }; then
		exec "$hookpin_file" "$@"
	fi
	hookpin_also=" .claude/hooks/hookpin-bin has no binary for $hookpin_on."
fi

# The copy that git ignores is missing from Claude Code's worktrees, so they use the main one.
for hookpin_file in "$hookpin_dir" "${hookpin_dir%%/.claude/worktrees/*}/.claude/hooks"; do
	if [ -x "$hookpin_file/hookpin-local/hookpin" ]; then
		exec "$hookpin_file/hookpin-local/hookpin" "$@"
	fi
done

# A relative folder on PATH would run a file that the agent wrote.
IFS=:
for hookpin_file in $PATH; do
	case $hookpin_file in
	*/.claude/hooks | */.claude/hooks/) ;;
	/*) [ -x "$hookpin_file/hookpin" ] && [ -f "$hookpin_file/hookpin" ] && exec "$hookpin_file/hookpin" "$@" ;;
	esac
done

echo "hookpin is not installed, and this project lets Claude Code do nothing without it.${hookpin_also-}" >&2
echo 'hint: install it: put a release binary named hookpin on PATH, or run "go install ./cmd/hookpin" in a clone of its source' >&2
exit 2
