package setup

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

//go:embed launcher.ps1
var powerShellLauncher string

const (
	// launcherMark tells the launcher of any version from another file of its name.
	launcherMark = "# The hookpin launcher."
	// powerShellExtension follows the launcher's name in that of its twin for PowerShell.
	powerShellExtension = ".ps1"
	// keepLineFeeds stops git's autocrlf from making the launcher unreadable to sh.
	keepLineFeeds = "/hookpin text eol=lf\n"
)

// Launcher returns the path of the project's launcher.
func Launcher(m *machine.Machine) string { return filepath.Join(m.SetUpRoot(), claude.LauncherPath) }

// VendorDir returns the folder of the project's committed binaries.
func VendorDir(m *machine.Machine) string { return Launcher(m) + "-bin" }

// WithoutRunBit returns those of the project's launcher and the binaries beside it that have lost their run bit.
func WithoutRunBit(m *machine.Machine) []string {
	programs := []string{Launcher(m), filepath.Join(VendorDir(m), thisPlatform()), copyIn(m.ProjectDir)}
	return slices.DeleteFunc(programs, func(path string) bool { return !lacksRunBit(path) })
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

// onPath returns the hookpin binary that PATH leads to, or "". A launcher does not count.
func onPath() string {
	path, err := exec.LookPath("hookpin")
	if err != nil || strings.HasSuffix(filepath.ToSlash(path), claude.LauncherPath) {
		return ""
	}
	return path
}

// runningBinary returns the content of the running binary.
func (p *plan) runningBinary() []byte {
	path, err := os.Executable()
	p.fail(err)
	return p.read(path)
}

// needsCopy reports whether the project keeps a copy of the binary. One that is there is refreshed.
// A vendored binary does not make up for it, since that is gone on a branch from before it.
func needsCopy(m *machine.Machine) bool { return onPath() == "" || files.Exists(copyIn(m.ProjectDir)) }

// addLauncher plans the launcher, and a copy of the binary if it needs one.
// It returns the words with which an entry of .mcp.json runs hookpin.
func (p *plan) addLauncher() (via []string) {
	m := p.machine
	if needsCopy(m) {
		p.addCopy(copyIn(m.ProjectDir))
	}

	attributes := launcherAttributes(m)
	if old := p.read(attributes); !bytes.Contains(old, []byte(strings.TrimSpace(keepLineFeeds))) {
		// The line goes first, since the file's last line may have no line end.
		content := slices.Concat([]byte(keepLineFeeds), old)
		p.put(attributes, content, plainMode, "keeps git from changing the launcher's line ends")
	}
	p.addScript(Launcher(m), launcher, programMode, "the launcher: runs hookpin, or blocks and says how to install it")
	p.addScript(Launcher(m)+powerShellExtension, powerShellLauncher, plainMode, "the same for PowerShell")

	if p.hasOwnBinary() {
		return claude.ViaLauncher()
	}
	return claude.ViaPath()
}

// hasOwnBinary reports whether the project will have a vendored binary or a copy, which only the launcher finds.
func (p *plan) hasOwnBinary() bool {
	return p.vendoring || files.Exists(VendorDir(p.machine)) || needsCopy(p.machine)
}

// addScript plans a launcher that names this version. One that differs only in that, its
// line ends or its run bit stays as it is, so that a teammate's run changes no committed file.
func (p *plan) addScript(path, template string, mode fs.FileMode, about string) {
	old := p.read(path)
	if old != nil && !bytes.Contains(old, []byte(launcherMark)) {
		err := fmt.Errorf("%s is not hookpin's launcher", p.machine.Short(path))
		p.fail(show.Hint(err, "move it away, and run this again"))
	}
	// hookpin too may have been built from a checkout with Windows line ends.
	head, tail, _ := strings.Cut(strings.ReplaceAll(template, "\r\n", "\n"), "'VERSION'")
	oldText := string(old)
	if filepath.Ext(path) == powerShellExtension {
		oldText = strings.ReplaceAll(oldText, "\r\n", "\n")
	}
	anyVersion := regexp.MustCompile(`^` + regexp.QuoteMeta(head) + `'[\w.+-]*'` + regexp.QuoteMeta(tail) + `$`)
	if !anyVersion.MatchString(oldText) {
		p.put(path, []byte(head+"'"+p.version+"'"+tail), mode, about)
	}
}

// launcherAttributes returns the .gitattributes beside the launcher, which may also hold other people's lines.
func launcherAttributes(m *machine.Machine) string {
	return filepath.Join(filepath.Dir(Launcher(m)), ".gitattributes")
}

func (p *plan) addCopy(path string) {
	p.put(filepath.Join(filepath.Dir(path), ".gitignore"), []byte("*\n"), plainMode, "keeps the copy out of git")
	p.put(path, p.runningBinary(), programMode, "a copy of this binary, for use without hookpin on PATH")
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
	p.remove(local, "the copy of the binary")
	marks, _ := fs.Glob(os.DirFS(filepath.Dir(local)), "ran-on-*")
	for _, mark := range marks {
		p.remove(filepath.Join(filepath.Dir(local), mark), "the launcher's note that the copy runs here")
	}
	p.remove(filepath.Join(filepath.Dir(local), ".gitignore"), "kept the copy out of git")
}

func (p *plan) removeLauncher() {
	m := p.machine
	for _, path := range []string{Launcher(m), Launcher(m) + powerShellExtension} {
		if bytes.Contains(p.read(path), []byte(launcherMark)) {
			p.remove(path, "the launcher")
		}
	}
	attributes := launcherAttributes(m)
	for _, line := range []string{keepLineFeeds, strings.Replace(keepLineFeeds, "\n", "\r\n", 1)} {
		before, after, found := bytes.Cut(p.read(attributes), []byte(line))
		if !found {
			continue
		}
		if rest := slices.Concat(before, after); len(rest) > 0 {
			p.put(attributes, rest, plainMode, "the launcher's line")
		} else {
			p.remove(attributes, "the launcher's line")
		}
	}
	p.removeCopy(m.ProjectDir)
	for _, name := range append(binaryNames(), checksumsName, ".gitattributes", ".gitignore") {
		p.remove(filepath.Join(VendorDir(m), name), "vendored")
	}
}
