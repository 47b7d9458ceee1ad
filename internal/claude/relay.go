package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/mcp"
)

// findLauncher is a script for "sh -c" that runs the nearest launcher at or
// above the working directory: the client starts a server in the folder where
// it was started, and gives .mcp.json no name for the project. The script
// holds no "${", which the client would take for a variable of its own.
const findLauncher = `d=.; until [ -f $d/` + LauncherPath + ` ] || [ $d -ef $d/.. ]; do d=$d/..; done; exec sh $d/` + LauncherPath + ` "$@"`

// ViaPath returns the words that run hookpin from PATH.
func ViaPath() []string { return []string{"hookpin"} }

// ViaLauncher returns the words that run hookpin through the project's launcher.
func ViaLauncher() []string { return []string{"sh", "-c", findLauncher, "hookpin"} }

// RelayWords returns the command line that relays s, with hookpin run by the words via:
//
//	hookpin relay NAME -- COMMAND…
//	hookpin relay NAME --http URL
//	hookpin relay NAME --sse URL
//
// A remote server's url, headers and headersHelper stay in its entry, where the
// client ignores them and the relay reads them. Every user of the machine can
// see a command line, so URL stops short of any part that could be a secret.
// The relay's flags, if any, go before NAME.
func (s Server) RelayWords(via []string, flags ...string) []string {
	words := slices.Concat(via, []string{"relay"}, flags, []string{s.Name})
	if s.Launch.Transport == mcp.Stdio {
		return slices.Concat(words, []string{"--"}, s.Launch.Words())
	}
	return append(words, "--"+s.Launch.Transport, publicPart(s.Launch.URL))
}

// publicPart returns url up to its query, its first variable or its first long segment, and without a user.
func publicPart(url string) string {
	if i := strings.IndexAny(url, "$?#"); i >= 0 {
		url = url[:i]
		// What is left of "https://user:password$…@host" is no host.
		if strings.Count(url, "/") < 3 {
			return "-"
		}
	}
	parts := strings.Split(url, "/")
	if len(parts) < 3 {
		return "-"
	}
	parts[2] = parts[2][strings.LastIndexByte(parts[2], '@')+1:]
	if i := slices.IndexFunc(parts[3:], func(segment string) bool { return len(segment) >= 16 }); i >= 0 {
		parts = append(parts[:3+i], "")
	}
	return strings.Join(parts, "/")
}

// takeOffRelay reads an entry in one of the forms of RelayWords as the server
// behind it. Any other spelling is an ordinary command: if "./hookpin relay"
// counted, an entry could run another program and still match its pin.
func (s *Server) takeOffRelay() {
	words := s.Launch.Words()
	via := s.viaWords(words)
	rest := words[via:]
	// Only "hookpin run" may point a relay at other pins.
	if i := slices.Index(rest, "--run"); s.Source == Dynamic && (i == 1 || i == 2) && len(rest) > i+2 {
		rest = slices.Concat(rest[:i], rest[i+2:])
	}
	if via == 0 || len(rest) < 4 || rest[0] != "relay" || rest[1] != s.Name {
		return
	}
	switch flag := rest[2]; {
	case flag == "--" && rest[3] != "":
		s.Relayed, s.via = true, words[:via]
		s.Launch.Command, s.Launch.Args = rest[3], rest[4:]
		if len(s.Launch.Args) == 0 {
			s.Launch.Args = nil
		}
	case (flag == "--http" || flag == "--sse") && len(rest) == 4:
		env := s.Launch.Env
		s.Relayed, s.via = true, words[:via]
		s.readRemote(flag[2:])
		s.Launch.Env = env // reaches the relay, so it is part of the launch
		if s.Launch.URL == "" {
			s.Launch.URL = rest[3]
		} else if rest[3] != s.Launch.URL && rest[3] != publicPart(s.Launch.URL) {
			s.fail("its url is not the one in its args", "unwrap it and wrap it again")
		}
	}
}

// viaWords returns how many of words name hookpin itself, or 0.
func (s *Server) viaWords(words []string) int {
	launcher := ViaLauncher()
	switch {
	case words[0] == "hookpin":
		return 1
	case len(words) > len(launcher) && slices.Equal(words[:len(launcher)], launcher):
		return len(launcher)
	case !filepath.IsAbs(words[0]) || len(words) < 2 || words[1] != "relay":
		return 0
	case (s.Source == User || s.Source == Local || s.Source == Managed) && IsBinaryName(words[0]), IsThisProgram(words[0]):
		return 1
	}
	return 0
}

// IsBinaryName reports whether a path ends in the name of hookpin's binary.
func IsBinaryName(path string) bool {
	return strings.TrimSuffix(filepath.Base(path), ".exe") == "hookpin"
}

// IsThisProgram reports whether path leads to the running binary.
func IsThisProgram(path string) bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	a, errA := os.Stat(self)
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
