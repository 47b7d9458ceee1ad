package doctor

import (
	"os/exec"
	"path/filepath"
	"runtime"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// prefixVariable names a program to which the client hands every script, a hook's too.
const prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"

// throughShell returns the words with which the client runs a hook's script.
func throughShell(script string, env machine.Env) []string {
	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		shell = gitBash(env)
	}
	if shell == "" {
		return []string{powerShell(env), "-NoProfile", "-NonInteractive", "-Command", script}
	}
	if prefix := env.Get(prefixVariable); prefix != "" {
		script = prefix + " " + show.ShellWords(script)
	}
	return []string{shell, "-c", script}
}

// gitBash returns the bash that the client finds on Windows, or "". A bash on PATH may be WSL's, and does not count.
func gitBash(env machine.Env) string {
	places := []string{
		env.Get("CLAUDE_CODE_GIT_BASH_PATH"),
		`C:\Program Files\Git\bin\bash.exe`,
		`C:\Program Files (x86)\Git\bin\bash.exe`,
	}
	if git := firstProgram(onPath(env, "git")...); git != "" {
		places = append(places, filepath.Join(git, "..", "..", "bin", "bash.exe"))
	}
	return firstProgram(places...)
}

// powerShell returns PowerShell 7 if there is one, and otherwise the one that comes with Windows.
func powerShell(env machine.Env) string {
	if path := firstProgram(append(onPath(env, "pwsh"), `C:\Program Files\PowerShell\7\pwsh.exe`)...); path != "" {
		return path
	}
	return "powershell"
}

// onPath returns the places in which PATH has a program looked for.
func onPath(env machine.Env, name string) (places []string) {
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		places = append(places, filepath.Join(dir, name))
	}
	return places
}

// firstProgram returns the first of the absolute paths that can be run, or "".
func firstProgram(paths ...string) string {
	for _, path := range paths {
		if program, err := exec.LookPath(path); err == nil && filepath.IsAbs(path) {
			return program
		}
	}
	return ""
}
