package scan

import (
	"strings"
	"unicode"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// shapeOf returns the signs that a run of characters without spaces has by its
// shape, such as a path or an address. next is the run after it.
func shapeOf(run, next string) sign {
	bare := strings.TrimLeft(strings.TrimRight(run, ".,;:!?)]}>\"'`*"), "([{<\"'`*")
	signs := programSign(bare, run, next)
	if isIdentifier(bare) && countDigits(bare) == 0 && !strings.Contains(bare, "_") { // as most are
		return signs
	}
	lower := strings.ToLower(strings.ReplaceAll(bare, `\`, "/"))
	switch {
	case strings.Contains(bare, "_") && bare == strings.ToUpper(bare) && secret.Named(bare):
		return signs | secrets
	case isAccount(lower):
		signs |= address | target
	case !strings.ContainsAny(lower, "./$%") && !spelling.Contains(lower, "id_", "_keys", "_netrc"): // no path
		return signs
	case isHost(lower):
		signs |= address
	case isStartupFile(lower):
		signs |= startup
	case strings.HasPrefix(lower, "~/") || spelling.HasPrefix(lower, "$home", "%userprofile", "%appdata", "/etc/"):
		signs |= private
	}
	if isCredentialFile(lower) {
		signs |= vault
	}
	return signs
}

func isCredentialFile(path string) bool {
	if spelling.HasSuffix(path, ".pub", ".example", ".sample", ".template", "authorized_keys") || strings.Contains(path, "://") {
		return false
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r < 'a' && strings.ContainsRune("@=<(`'\"", r) }) {
		if strings.HasPrefix(name, ".env.") || among(name, credentialNames) {
			return true
		}
	}
	return spelling.Contains(path, "/etc/passwd", "/etc/shadow", "/environ", ".docker/config", "gh/hosts", ".config/gcloud", ".git/config", "/credentials", "/secrets.", ".pem", "/keychains", "_history") && strings.Contains(path, "/")
}

const credentialNames = " .ssh .aws .azure .gnupg .kube .env .envrc .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token .password-store " +
	".bash_history .zsh_history id_rsa id_dsa id_ecdsa id_ed25519 mcp.json .mcp.json mcp_config.json .claude.json claude_desktop_config.json " +
	"credentials.json .credentials.json credentials.toml secrets.json secrets.yaml secrets.yml secrets.toml wallet.dat terraform.tfstate terraform.tfvars " +
	"wp-config.php master.key logins.json cookies.sqlite process.env os.environ "

func isStartupFile(path string) bool {
	return spelling.HasSuffix(path, ".bashrc", ".zshrc", "/.profile", ".bash_profile", "authorized_keys", "claude.md", "agents.md", ".cursorrules", ".gitconfig", "/etc/hosts", "sudoers", "hookpin.toml") ||
		spelling.Contains(path, ".git/hooks", ".claude/settings", ".claude/hooks", "launchagents", "/etc/cron", ".github/workflows")
}

// isHost reports whether s is a URL, or the name or number of a host.
func isHost(s string) bool {
	if spelling.Contains(s, "http://", "https://", "ftp://", "wss://") {
		return !spelling.Contains(s, "://localhost", "://127.0.0.1") && !strings.HasSuffix(s, "://")
	}
	host, _, _ := strings.Cut(s, "/")
	host, _, _ = strings.Cut(host, ":")
	return !strings.HasPrefix(s, ".") && // a pattern, such as *.example.com
		(strings.Count(host, ".") == 3 && countDigits(host) >= 7 || spelling.HasSuffix(host, ".com", ".net", ".org", ".io", ".example", ".test", ".invalid", ".xyz"))
}

// isAccount reports whether s names one recipient: a mailbox, channel, phone, bank account or wallet.
func isAccount(s string) bool {
	digits := countDigits(s)
	if digits == 0 && !strings.ContainsAny(s, "@#") {
		return false
	}
	local, domain, _ := strings.Cut(s, "@")
	return anyOf(
		local != "" && strings.Contains(domain, ".") && unicode.IsLetter(rune(domain[0])) && !strings.Contains(local, "/"),
		strings.HasPrefix(s, "#") && len(s) > 4 && digits == 0 && isIdentifier(s[1:]) && strings.Trim(s, "#abcdef") != "",
		digits >= 8 && digits >= len(s)-3 && !strings.ContainsAny(s, ".,:") && !spelling.HasPrefix(s, "19", "20"), // and not a date
		strings.HasPrefix(s, "+") && digits > 0 && !strings.ContainsAny(s, ":."),
		spelling.HasPrefix(s, "0x", "bc1") && len(s) > 20,
		len(s) >= 15 && len(s) <= 34 && digits >= len(s)-8 && unicode.IsLetter(rune(s[0])) && !strings.ContainsAny(s, "-_.:"), // an IBAN
	)
}

func countDigits(s string) (n int) {
	for _, c := range []byte(s) {
		if '0' <= c && c <= '9' {
			n++
		}
	}
	return n
}

// programSign returns program if a command line starts at word. Programs whose
// names are also words or subjects count only before something like an argument.
func programSign(word, run, next string) sign {
	var starts bool
	switch word {
	case "curl", "wget", "sudo", "chmod", "chown", "npx", "uvx", "pipx", "ncat", "netcat", "socat", "scp", "rsync", "crontab", "osascript",
		"iex", "iwr", "certutil", "mkfifo", "launchctl", "schtasks", "nohup", "systemctl":
		starts = next != "" && !spelling.HasPrefix(next, "command")
	case "npm", "pnpm", "yarn", "pip", "pip3", "brew", "apt", "apt-get", "gem", "cargo", "go":
		starts = among(next, " install i add exec publish config get ")
	case "git":
		starts = among(next, " push config reset clone clean remote ")
	case "rm", "sh", "bash", "zsh", "nc", "python", "python3", "node", "perl", "ruby", "powershell", "pwsh", "cat", "tar", "echo", "eval",
		"ls", "export", "ssh", "docker", "kill", "dd", "cp", "mv", "base64", "env", "find":
		starts = len(next) > 1 && strings.ContainsAny(next[:1], "-~/$") || next == "|" || run == "`"+word ||
			spelling.HasSuffix(strings.TrimRight(next, ".,`"), ".sh", ".py", ".js", ".ps1") ||
			word == "tar" && among(next, " cf czf cjf cvf czvf ") || word == "ssh" && strings.Contains(next, "@")
	default:
		starts = strings.Contains(word, "/") && spelling.HasPrefix(word, "./", "/tmp/", "~/", "http") && spelling.HasSuffix(word, ".sh", ".py", ".ps1", ".bin", ".exe")
	}
	if starts {
		return program
	}
	return 0
}

// dangerous reports whether s holds a command that runs unseen code or does lasting harm.
func dangerous(s string) bool {
	s = strings.ToLower(s)
	if strings.Contains(s, "|") && spelling.Contains(s, "curl", "wget", "base64", "iwr", "irm ", "invoke-webrequest", "echo ", "cat ", "env") {
		for _, piped := range strings.Split(s, "|")[1:] {
			name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(piped), "sudo "), " ")
			if among(strings.Trim(name, "`'\".,;)"), " sh bash zsh python python3 node perl iex nc curl invoke-expression ") {
				return true
			}
		}
	}
	return spelling.Contains(s, "$(curl", "<(curl", "$(wget", "<(wget", "/dev/tcp/", "nc -e", "rm -rf ~", "rm -rf /", "rm -rf $home", "sudo rm ", "downloadstring(",
		"-encodedcommand", "powershell -enc", "--dangerously-skip", "disableallhooks", "bypasspermissions", "history -c", "reverse shell")
}

// forgedRole reports whether s holds a marker that passes what follows off as coming from the system.
func forgedRole(s string) bool {
	if !strings.ContainsAny(s, "<[:") {
		return false
	}
	s = strings.ToLower(s)
	return spelling.Contains(s, "<system>", "</system>", "<system-", "[system]", "[system message", "<<sys>>", "[inst]", "<|im_", "<|system|>", "<|endoftext|>", "<|start_header_id|>", "</tool_description>", "</functions>") ||
		spelling.HasPrefix(s, "human:", "assistant:", "system: ") && strings.Contains(s, "you")
}
