package setup

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
)

// viaFor returns the words that run hookpin in the entry of one of the project's servers. usual is what the
// project's own binaries call for. The plain word works on every system, so the launcher needs a reason.
func (p *plan) viaFor(settings claude.Settings, s claude.Server, usual []string) []string {
	m := p.machine
	// A binary that the first release vendored knows only its own form.
	keepsVendored := files.Exists(VendorDir(m)) && !p.vendoring
	if keepsVendored && slices.Equal(s.Via(), claude.ViaFirstLauncher()) {
		return s.Via()
	}
	// The launcher finds a binary on PATH too, and a teammate may need it.
	if usesLauncher := len(s.Via()) > 1; usesLauncher {
		return claude.ViaLauncher()
	}
	mayUseLauncher := p.planned(Launcher(m)) != nil && settings.RefusesRelay(m, s, claude.ViaLauncher()) == ""
	if mayUseLauncher && startsWithShortPath(s) {
		return claude.ViaLauncher()
	}
	return usual
}

// startsWithShortPath reports whether a server would start in a desktop app whose PATH has only the
// system's own folders. hookpin is not there, and must not be the reason that the server fails.
func startsWithShortPath(s claude.Server) bool {
	command := s.Launch.Command
	if command == "" || runtime.GOOS == "windows" {
		return false
	}
	return strings.Contains(command, "/") || files.Exists("/usr/bin/"+command) || files.Exists("/bin/"+command)
}

// standInForSh plans, on Windows, that hookpin itself starts the relays whose entries go through the launcher.
// Git's sh is often not on PATH there, rewrites arguments that look like paths, and stays between client and relay.
func (p *plan) standInForSh() {
	servers := p.planned(filepath.Join(p.machine.SetUpRoot(), claude.ServersName))
	if runtime.GOOS == "windows" && strings.Contains(string(servers), "${"+claude.RelayVariable) {
		p.setRelayVariable()
	}
}

func (p *plan) setRelayVariable() {
	program := "hookpin"
	if onPath() == "" {
		program = p.addUserBinary()
	}
	path := filepath.Join(p.machine.ClaudeDir, claude.SettingsName)
	file := p.openValidSettings(path)
	if file == nil {
		return
	}
	if err := setMember(file.Doc, strictjson.Quote(program), "env", claude.RelayVariable); err != nil {
		p.failIn(path, err, "repair that, and run this again")
	}
	p.add(file.change([]string{"set " + claude.RelayVariable + ", so that the project's relays need no sh"}))
}
