#!/bin/sh
# The hookpin launcher. "hookpin init" writes this file; commit it.
#
# It runs a hookpin binary kept beside it, or else an installed one. Without one
# it exits 2, so that Claude Code blocks what hookpin would have checked.
# Claude Code's shell reads it on every tool call, so it starts no other process.

hookpin_version='VERSION'

case $0 in
/*/hookpin | ?:*/hookpin) hookpin_dir=${0%/*} ;;
*/hookpin) hookpin_dir=$PWD/${0%/*} ;;
*) hookpin_dir=${f%/*} ;; # the registered command reads it as: . "$f"
esac

# The copy that git ignores is missing from a linked work tree, so that uses the main checkout's.
hookpin_copies=$hookpin_dir/hookpin-local
if [ ! -d "$hookpin_copies" ] && [ -f "$hookpin_dir/../../.git" ]; then
	read -r _ hookpin_record <"$hookpin_dir/../../.git"
	case $hookpin_record in
	.*) hookpin_record=$hookpin_dir/../../$hookpin_record ;;
	esac
	hookpin_copies=${hookpin_record%/.git/worktrees/*}/.claude/hooks/hookpin-local
fi

if [ -d "$hookpin_dir/hookpin-bin" ] || [ -d "$hookpin_copies" ]; then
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
	[Ll]inux*) hookpin_os=linux hookpin_exe= ;;
	[Dd]arwin*) hookpin_os=darwin hookpin_exe= ;;
	msys* | cygwin* | MINGW* | MSYS*) hookpin_os=windows hookpin_exe=.exe ;;
	*) hookpin_os=other hookpin_exe= ;;
	esac

	hookpin_file=$hookpin_dir/hookpin-bin/hookpin-$hookpin_os-$hookpin_arch$hookpin_exe
	# A commit made on Windows, or a zip file, loses the run bit.
	if [ -f "$hookpin_file" ] && { [ -x "$hookpin_file" ] || chmod +x "$hookpin_file"; }; then
		exec "$hookpin_file" "$@"
	fi
	hookpin_also=" .claude/hooks has no binary for $hookpin_os-$hookpin_arch."

	# A container or a shared folder can bring another platform's copy, and a failed
	# exec ends the shell. So a copy is tried once on each platform, and marked.
	hookpin_file=$hookpin_copies/hookpin$hookpin_exe
	hookpin_mark=$hookpin_copies/ran-on-$hookpin_os-$hookpin_arch
	if [ -x "$hookpin_file" ] && [ -s "$hookpin_file" ]; then
		if [ -f "$hookpin_mark" ] && [ ! "$hookpin_file" -nt "$hookpin_mark" ]; then
			exec "$hookpin_file" "$@"
		fi
		if "$hookpin_file" version </dev/null >/dev/null 2>&1; then
			echo 2>/dev/null >"$hookpin_mark"
			exec "$hookpin_file" "$@"
		fi
	fi
fi

# A desktop app has a short PATH, so the usual folders follow it.
IFS=:
for hookpin_file in $PATH "$HOME/.local/bin" "$HOME/go/bin" "$HOME/bin" "$HOME/.nix-profile/bin" \
	/opt/homebrew/bin /usr/local/bin /home/linuxbrew/.linuxbrew/bin /usr/bin "$HOME/.claude/hooks/hookpin-local"; do
	case $hookpin_file in
	*/.claude/hooks | */.claude/hooks/) ;;
	# A relative folder on PATH would run a file that the agent wrote.
	/*) [ -x "$hookpin_file/hookpin" ] && [ -f "$hookpin_file/hookpin" ] && exec "$hookpin_file/hookpin" "$@" ;;
	esac
done

hookpin_problem="hookpin is not installed. Version $hookpin_version set this project up, and Claude Code can do nothing here without it."
hookpin_hint="hint: put a release binary of that version or a later one in ~/.local/bin,"
hookpin_hint="$hookpin_hint or run 'go install ./cmd/hookpin' in a clone of its source.${hookpin_also-}"
# Claude Code shows a reason alone, but stderr only after the whole registered command.
if [ "${1-}" = hook ]; then
	printf '{"decision":"block","reason":"%s\\n%s"}\n' "$hookpin_problem" "$hookpin_hint"
fi
printf '%s\n' "$hookpin_problem" "$hookpin_hint" >&2
exit 2
