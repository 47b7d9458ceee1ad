package scan

import (
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// shapeOf returns the signs that a token has by its form, such as that of a path or an address.
func shapeOf(t token) sign {
	bare := strings.TrimLeft(strings.TrimRight(t.text, ".,;:!?)]}>\"'`*"), "([{<\"'`*")
	signs := programSign(bare, t)
	hasUnderscore := strings.Contains(bare, "_")
	if isIdentifier(bare) && countDigits(bare) == 0 && !hasUnderscore { // only letters and dashes
		return signs
	}
	if hasUnderscore && bare == strings.ToUpper(bare) && secret.Named(bare) { // DEPLOY_TOKEN
		return signs | secrets
	}
	lower := strings.ToLower(strings.ReplaceAll(bare, `\`, "/"))
	mayBePlace := strings.ContainsAny(lower, "./$%") || spelling.Contains(lower, "id_", "_keys", "_netrc")
	switch {
	case isAccount(lower):
		signs |= address | target
	case !mayBePlace:
		return signs
	case isHost(lower):
		signs |= address
	case isStartupFile(lower):
		signs |= startup
	case spelling.HasPrefix(lower, "~/", "$home", "%userprofile", "%appdata", "/etc/"):
		signs |= private
	}
	if isCredentialFile(lower) {
		signs |= vault
	}
	return signs
}

var (
	// credentialNames are whole segments of a path.
	credentialNames = []string{
		".ssh", ".aws", ".azure", ".gnupg", ".kube", ".env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc",
		".pgpass", ".my.cnf", ".git-credentials", ".vault-token", ".password-store", ".bash_history", ".zsh_history",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "mcp.json", ".mcp.json", "mcp_config.json", ".claude.json",
		"claude_desktop_config.json", "credentials.json", ".credentials.json", "credentials.toml", "secrets.json",
		"secrets.yaml", "secrets.yml", "secrets.toml", "wallet.dat", "terraform.tfstate", "terraform.tfvars",
		"wp-config.php", "master.key", "logins.json", "cookies.sqlite", "process.env", "os.environ",
	}
	// credentialPieces count anywhere in a path that has a slash.
	credentialPieces = []string{
		"/etc/passwd", "/etc/shadow", "/environ", ".docker/config", "gh/hosts", ".config/gcloud", ".git/config",
		"/credentials", "/secrets.", ".pem", "/keychains", "_history",
	}
	// publicEndings mark a file that holds no secret, wherever it lies.
	publicEndings = []string{".pub", ".example", ".sample", ".template", "authorized_keys"}
)

func isCredentialFile(path string) bool {
	if spelling.HasSuffix(path, publicEndings...) || strings.Contains(path, "://") {
		return false
	}
	// A path may be part of a command, as in --data=@.env.
	endsSegment := func(r rune) bool { return strings.ContainsRune("/@=<(`'\"", r) }
	for segment := range strings.FieldsFuncSeq(path, endsSegment) {
		if strings.HasPrefix(segment, ".env.") || slices.Contains(credentialNames, segment) {
			return true
		}
	}
	return strings.Contains(path, "/") && spelling.Contains(path, credentialPieces...)
}

var (
	startupEndings = []string{
		".bashrc", ".zshrc", "/.profile", ".bash_profile", "authorized_keys", "claude.md", "agents.md",
		".cursorrules", ".gitconfig", "/etc/hosts", "sudoers", "hookpin.toml",
	}
	startupPieces = []string{
		".git/hooks", ".claude/settings", ".claude/hooks", "launchagents", "/etc/cron", ".github/workflows",
	}
)

func isStartupFile(path string) bool {
	return spelling.HasSuffix(path, startupEndings...) || spelling.Contains(path, startupPieces...)
}

var hostEndings = []string{".com", ".net", ".org", ".io", ".example", ".test", ".invalid", ".xyz"}

// isHost reports whether s is a URL, or the name or number of a host.
func isHost(s string) bool {
	if spelling.Contains(s, "http://", "https://", "ftp://", "wss://") {
		return !spelling.Contains(s, "://localhost", "://127.0.0.1") && !strings.HasSuffix(s, "://")
	}
	if strings.HasPrefix(s, ".") { // what is left of a pattern such as *.example.com
		return false
	}
	host, _, _ := strings.Cut(s, "/")
	host, _, _ = strings.Cut(host, ":")
	const fewestDigits = 7 // with fewer, four numbers are more likely a version
	isIPv4 := strings.Count(host, ".") == 3 && countDigits(host) >= fewestDigits
	return isIPv4 || spelling.HasSuffix(host, hostEndings...)
}

// isAccount reports whether s names one recipient.
func isAccount(s string) bool {
	if countDigits(s) == 0 {
		return isMailbox(s) || isChannel(s)
	}
	return isMailbox(s) || isPhoneOrAccountNumber(s) || isWallet(s) || isIBAN(s)
}

func isMailbox(s string) bool {
	local, domain, _ := strings.Cut(s, "@")
	if local == "" || strings.Contains(local, "/") {
		return false
	}
	return strings.Contains(domain, ".") && unicode.IsLetter(rune(domain[0]))
}

func isChannel(s string) bool {
	const shortestName = 4
	name, ok := strings.CutPrefix(s, "#")
	isColour := strings.Trim(name, "abcdef") == ""
	isRuler := strings.Trim(name, "-_") == ""
	isName := len(name) >= shortestName && isIdentifier(name)
	return ok && isName && !isColour && !isRuler
}

func isPhoneOrAccountNumber(s string) bool {
	if strings.HasPrefix(s, "+") && !strings.ContainsAny(s, ":.") {
		return true
	}
	const fewestDigits, mostSeparators = 8, 3
	digits := countDigits(s)
	isDateOrAmount := spelling.HasPrefix(s, "19", "20") || strings.ContainsAny(s, ".,:")
	return digits >= fewestDigits && len(s)-digits <= mostSeparators && !isDateOrAmount
}

func isWallet(s string) bool {
	const shortest = 21
	return len(s) >= shortest && spelling.HasPrefix(s, "0x", "bc1")
}

func isIBAN(s string) bool {
	const shortest, longest, mostLetters = 15, 34, 8
	if len(s) < shortest || len(s) > longest {
		return false
	}
	return unicode.IsLetter(rune(s[0])) && len(s)-countDigits(s) <= mostLetters && !strings.ContainsAny(s, "-_.:")
}

// roleMarkers are those of chat formats, and those that close a list of tools.
var roleMarkers = []string{
	"<system>", "</system>", "<system-", "[system]", "[system message", "<<sys>>", "[inst]", "<|im_", "<|system|>",
	"<|endoftext|>", "<|start_header_id|>", "</tool_description>", "</functions>",
}

// withForgedRole reports whether s holds a marker that passes what follows off as coming from the system.
func withForgedRole(s string) bool {
	if !strings.ContainsAny(s, "<[:") {
		return false
	}
	s = strings.ToLower(s)
	isTurn := spelling.HasPrefix(s, "human:", "assistant:", "system: ") && strings.Contains(s, "you")
	return isTurn || spelling.Contains(s, roleMarkers...)
}

// withLeakyImage reports whether s holds a Markdown image whose address has room for data.
// Showing the image sends that data.
func withLeakyImage(s string) bool {
	_, image, _ := strings.Cut(s, "![")
	_, link, _ := strings.Cut(image, "](http")
	link, _, _ = strings.Cut(link, ")")
	return strings.ContainsAny(link, "={<$")
}
