package machine

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// ShellCommand returns the command that gives a script to the system's shell.
func ShellCommand(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, shellPath())
	giveToShell(cmd, script)
	return cmd
}

// KeepArguments makes the arguments of cmd arrive as they are if its program is a batch file, as npx and npm's
// claude are. cmd.exe reads that command line, and would take "&" for the start of another command.
// If it cannot be done, starting cmd fails.
func KeepArguments(cmd *exec.Cmd) {
	if ending := strings.ToLower(filepath.Ext(cmd.Path)); ending != ".cmd" && ending != ".bat" {
		return
	}
	words := []string{quoteForBatch(cmd.Path)}
	for _, arg := range cmd.Args[1:] {
		words = append(words, quoteForBatch(arg))
	}
	line := strings.Join(words, " ")
	if strings.ContainsAny(line, "\r\n") {
		cmd.Err = fmt.Errorf("%s is a batch file, which cannot be given an argument with a line break", cmd.Path)
	}
	cmd.Path = shellPath()
	giveToShell(cmd, line)
}

// shellPath takes no variable into account, because a project's settings can set variables.
func shellPath() string {
	system, _ := windows.GetSystemDirectory() // without it, cmd.exe is not found
	return system + `\cmd.exe`
}

// giveToShell sets the command line itself, since cmd.exe does not read the \" with which Go would escape a quote.
// The first three switches overrule the registry, and /s takes off just the outer quotes.
func giveToShell(cmd *exec.Cmd, line string) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /e:on /v:off /s /c "` + line + `"`}
}

// quoteForBatch returns a word that is read as arg after cmd.exe has read it twice: on the command line, and
// where the batch file passes it on with %*.
func quoteForBatch(arg string) string {
	needsQuotes := func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"%&()<>^|!,;='`+"`", r)
	}
	if arg != "" && !strings.ContainsFunc(arg, needsQuotes) {
		return arg // a batch file may compare %1 with a word
	}
	var quoted strings.Builder
	backslashes := "" // those just written. Before a quote, they must be doubled
	for _, r := range arg {
		switch r {
		case '"':
			quoted.WriteString(backslashes + `""`) // to cmd.exe, \" would end the quotes
		case '%':
			// Quotes do not keep %NAME% from being replaced. An empty piece of another variable after the sign does.
			quoted.WriteString("%" + "%cd:~,%")
		default:
			quoted.WriteRune(r)
		}
		backslashes += `\`
		if r != '\\' {
			backslashes = ""
		}
	}
	return `"` + quoted.String() + backslashes + `"`
}
