package setup

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

//go:embed launcher.sh
var launcher string

const (
	launcherMark = "# The hookpin launcher."
	// keepLineFeeds stops git's autocrlf from making the launcher unreadable to sh.
	keepLineFeeds = "/hookpin text eol=lf\n"
)

// Launcher returns the path of the project's launcher.
func Launcher(m *machine.Machine) string { return filepath.Join(m.Root, claude.LauncherPath) }

// VendorDir returns the folder of the project's committed binaries.
func VendorDir(m *machine.Machine) string { return Launcher(m) + "-bin" }

// Programs returns the places of the project's files that are run: the launcher and the binaries beside it.
func Programs(m *machine.Machine) []string {
	return []string{Launcher(m), filepath.Join(VendorDir(m), thisPlatform()), copyIn(m.ProjectDir)}
}

// copyIn returns where the copy of the binary lies under a .claude folder.
func copyIn(claudeDir string) string {
	return filepath.Join(claudeDir, "hooks", "hookpin-local", "hookpin"+extension(runtime.GOOS))
}

func extension(goos string) string {
	if goos == "windows" {
		return ".exe"
	}
	return ""
}

// onPath returns the hookpin that PATH leads to, or "".
func onPath() string {
	path, err := exec.LookPath("hookpin")
	if err != nil || strings.HasSuffix(filepath.ToSlash(path), claude.LauncherPath) {
		return ""
	}
	return path
}

// self returns the content of the running binary.
func (p *plan) self() []byte {
	path, err := os.Executable()
	p.fail(err)
	return p.read(path)
}

// addLauncher plans the launcher, and a copy of the binary if it would find none.
// It returns the words with which an entry of .mcp.json runs hookpin.
func (p *plan) addLauncher(vendoring bool) (via []string) {
	m := p.machine
	via = claude.ViaPath()
	vendored := vendoring || files.Exists(VendorDir(m))
	if vendored {
		via = claude.ViaLauncher()
	}
	local := copyIn(m.ProjectDir)
	if files.Exists(local) || onPath() == "" && !vendoring && !files.Exists(filepath.Join(VendorDir(m), thisPlatform())) {
		p.addCopy(local)
		via = claude.ViaLauncher()
	}

	attributes := filepath.Join(filepath.Dir(Launcher(m)), ".gitattributes")
	if old := p.read(attributes); !bytes.Contains(old, []byte(strings.TrimSpace(keepLineFeeds))) {
		// Going first needs no line end added to what is there.
		p.put(attributes, slices.Concat([]byte(keepLineFeeds), old), 0o644, "keeps git from changing the launcher's line ends")
	}
	if old := p.read(Launcher(m)); old != nil && !bytes.Contains(old, []byte(launcherMark)) {
		p.fail(show.Hint(fmt.Errorf("%s is not hookpin's launcher", claude.LauncherPath), "move it away, and run this again"))
	}
	// This file too may have been checked out with other line ends.
	script := strings.ReplaceAll(launcher, "\r\n", "\n")
	p.put(Launcher(m), []byte(script), 0o755, "the launcher: runs hookpin, or blocks and says how to install it")
	return via
}

func (p *plan) addCopy(path string) {
	p.put(filepath.Join(filepath.Dir(path), ".gitignore"), []byte("*\n"), 0o644, "keeps the copy out of git")
	p.put(path, p.self(), 0o755, "a copy of this binary, for use without hookpin on PATH")
}

// addUserBinary returns the absolute path by which the user's own files run
// hookpin: a project can set PATH. A binary that is not installed, and so may
// be gone tomorrow, is copied.
func (p *plan) addUserBinary() string {
	local := copyIn(p.machine.ClaudeDir)
	if path := onPath(); path != "" && claude.IsThisProgram(path) && !files.Exists(local) {
		return path
	}
	p.addCopy(local)
	return local
}

func (p *plan) removeCopy(claudeDir string) {
	local := copyIn(claudeDir)
	p.put(local, nil, 0, "the copy of the binary")
	p.put(filepath.Join(filepath.Dir(local), ".gitignore"), nil, 0, "kept the copy out of git")
}

func (p *plan) removeLauncher() {
	m := p.machine
	if bytes.Contains(p.read(Launcher(m)), []byte(launcherMark)) {
		p.put(Launcher(m), nil, 0, "the launcher")
	}
	attributes := filepath.Join(filepath.Dir(Launcher(m)), ".gitattributes")
	for _, line := range []string{keepLineFeeds, strings.Replace(keepLineFeeds, "\n", "\r\n", 1)} {
		if before, after, found := bytes.Cut(p.read(attributes), []byte(line)); found {
			p.put(attributes, slices.Concat(before, after), 0o644, "the launcher's line")
		}
	}
	p.removeCopy(m.ProjectDir)
	for _, name := range append(binaryNames(), checksumsName, ".gitattributes", ".gitignore") {
		p.put(filepath.Join(VendorDir(m), name), nil, 0, "vendored")
	}
}
