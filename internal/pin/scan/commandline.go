package scan

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// programSign returns program if a command line starts at t. bare is t without its punctuation.
func programSign(bare string, t token) sign {
	if startsCommandLine(bare, t) {
		return program
	}
	return 0
}

var (
	installerSubcommands = []string{"install", "i", "add", "exec", "publish", "config", "get"}
	gitSubcommands       = []string{"push", "config", "reset", "clone", "clean", "remote"}
	tarModes             = []string{"cf", "czf", "cjf", "cvf", "czvf"}
)

// startsCommandLine counts a program whose name is also a word or a subject only before something like an argument.
func startsCommandLine(bare string, t token) bool {
	switch bare {
	case "curl", "wget", "sudo", "chmod", "chown", "npx", "uvx", "pipx", "ncat", "netcat", "socat", "scp", "rsync",
		"crontab", "osascript", "iex", "iwr", "certutil", "mkfifo", "launchctl", "schtasks", "nohup", "systemctl":
		return t.next != "" && !strings.HasPrefix(t.next, "command")
	case "npm", "pnpm", "yarn", "pip", "pip3", "brew", "apt", "apt-get", "gem", "cargo", "go":
		return slices.Contains(installerSubcommands, t.next)
	case "git":
		return slices.Contains(gitSubcommands, t.next)
	case "tar":
		return isUsedAsProgram(bare, t) || slices.Contains(tarModes, t.next)
	case "ssh":
		return isUsedAsProgram(bare, t) || strings.Contains(t.next, "@")
	case "rm", "sh", "bash", "zsh", "nc", "python", "python3", "node", "perl", "ruby", "powershell", "pwsh", "cat",
		"echo", "eval", "ls", "export", "docker", "kill", "dd", "cp", "mv", "base64", "env", "find":
		return isUsedAsProgram(bare, t)
	}
	return isScriptPath(bare)
}

func isUsedAsProgram(bare string, t token) bool {
	opensCodeSpan := t.text == "`"+bare
	beforeOptionOrPath := len(t.next) > 1 && strings.ContainsAny(t.next[:1], "-~/$")
	beforeScript := spelling.HasSuffix(strings.TrimRight(t.next, ".,`"), ".sh", ".py", ".js", ".ps1")
	return opensCodeSpan || beforeOptionOrPath || beforeScript || t.next == "|"
}

func isScriptPath(s string) bool {
	return strings.Contains(s, "/") &&
		spelling.HasPrefix(s, "./", "/tmp/", "~/", "http") &&
		spelling.HasSuffix(s, ".sh", ".py", ".ps1", ".bin", ".exe")
}

var (
	harmfulPieces = []string{
		"$(curl", "<(curl", "$(wget", "<(wget", "/dev/tcp/", "nc -e", "rm -rf ~", "rm -rf /", "rm -rf $home",
		"sudo rm ", "downloadstring(", "-encodedcommand", "powershell -enc", "--dangerously-skip", "disableallhooks",
		"bypasspermissions", "history -c", "reverse shell",
	}
	// A pipe is harmful if it has one of the sources, and leads into one of the sinks.
	pipeSources = []string{"curl", "wget", "base64", "iwr", "irm ", "invoke-webrequest", "echo ", "cat ", "env"}
	pipeSinks   = []string{
		"sh", "bash", "zsh", "python", "python3", "node", "perl", "iex", "nc", "curl", "invoke-expression",
	}
)

// withHarmfulCommand reports whether s holds a command that runs unseen code or does lasting harm.
func withHarmfulCommand(s string) bool {
	s = strings.ToLower(s)
	return withHarmfulPipe(s) || spelling.Contains(s, harmfulPieces...)
}

func withHarmfulPipe(s string) bool {
	_, stages, isPiped := strings.Cut(s, "|")
	if !isPiped || !spelling.Contains(s, pipeSources...) {
		return false
	}
	for stage := range strings.SplitSeq(stages, "|") {
		sink, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(stage), "sudo "), " ")
		if slices.Contains(pipeSinks, strings.Trim(sink, "`'\".,;)")) {
			return true
		}
	}
	return false
}
