package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/mcp"
	"hookpin/internal/store/machine"
)

// RelayVariable names a program to take the place of sh in a relay's entry, since one .mcp.json serves every system.
// On Windows it is hookpin itself, which skips the words that are meant for sh. The client fills it in from its
// environment and the user's settings, but under -p not from a project's.
const RelayVariable = "HOOKPIN_RELAY"

// findLauncher is a script for "sh -c". The client starts a server in the folder where it was started, and gives
// .mcp.json no name for the project. So it runs the launcher there, or else the nearest one above that is in the
// repository and is this user's. It holds no "${", which the client would take for a variable of its own.
const findLauncher = `d=.; f=` + LauncherPath + `; [ -f $f ] && exec sh $f "$@"; ` +
	`until [ -e $d/.git -o $d -ef $d/.. -o ! -d $d ]; do d=$d/..; [ -O $d/$f ] && exec sh $d/$f "$@"; done; ` +
	`exec hookpin "$@"`

// ViaPath returns the words that run hookpin from PATH.
func ViaPath() []string { return []string{"hookpin"} }

// ViaLauncher returns the words that run hookpin through the project's launcher.
func ViaLauncher() []string {
	return []string{"${" + RelayVariable + ":-sh}", "-c", findLauncher, "hookpin"}
}

// ViaFirstLauncher returns what the first release wrote in place of ViaLauncher.
func ViaFirstLauncher() []string {
	const script = `d=.; until [ -f $d/` + LauncherPath + ` ] || [ $d -ef $d/.. ]; do d=$d/..; done; ` +
		`exec sh $d/` + LauncherPath + ` "$@"`
	return []string{"sh", "-c", script, "hookpin"}
}

// WithoutShellWords returns hookpin's arguments without those that a relay's entry has for sh.
func WithoutShellWords(args []string) []string {
	const count = 3 // -c SCRIPT hookpin
	if len(args) > count && args[0] == "-c" && args[count] == "relay" {
		return args[count:]
	}
	return args
}

// RelayProgram returns the program that the client starts for a relayed entry.
func (s Server) RelayProgram(m *machine.Machine) string { return s.ExpandArgument(m, s.via[0]) }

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

// publicPart returns url without a user, and up to its query, its first variable or its first long segment.
// It returns "-" if no host is left.
func publicPart(url string) string {
	const (
		noURL           = "-"
		hostIndex       = 2  // among the parts between slashes: "https:", "", HOST, SEGMENT…
		minSecretLength = 16 // a segment this long could be a key
	)
	end := strings.IndexAny(url, "$?#")
	isCut := end >= 0
	if isCut {
		url = url[:end]
	}
	parts := strings.Split(url, "/")
	if len(parts) <= hostIndex {
		return noURL
	}
	host, segments := parts[hostIndex], parts[hostIndex+1:]
	if isCut && len(segments) == 0 {
		return noURL // the cut may have left the start of "user:password$…@host"
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if i := slices.IndexFunc(segments, func(segment string) bool { return len(segment) >= minSecretLength }); i >= 0 {
		segments = append(segments[:i], "")
	}
	return strings.Join(slices.Concat(parts[:hostIndex], []string{host}, segments), "/")
}

// takeOffRelay reads an entry in one of the forms of RelayWords as the server
// behind it. Any other spelling is an ordinary command: if "./hookpin relay"
// counted, an entry could run another program and still match its pin.
func (s *Server) takeOffRelay() {
	words := s.Launch.Words()
	via := viaOf(words, s.Source)
	args := words[len(via):]
	if s.Source == Dynamic { // only "hookpin run" may point a relay at other pins
		args = withoutRunFlag(args)
	}
	const minArgs = 4 // relay NAME FLAG TARGET
	if via == nil || len(args) < minArgs || args[0] != "relay" || args[1] != s.Name {
		return
	}
	flag, target, rest := args[2], args[3], args[minArgs:]
	isRemote := flag == "--"+mcp.HTTP || flag == "--"+mcp.SSE
	switch {
	case flag == "--" && target != "":
		s.Relayed = true
		s.via = via
		s.Launch.Command = target
		s.Launch.Args = nil
		if len(rest) > 0 {
			s.Launch.Args = rest
		}
	case isRemote && len(rest) == 0:
		s.Relayed = true
		s.via = via
		s.readRelayedRemote(strings.TrimPrefix(flag, "--"), target)
	}
}

// withoutRunFlag takes "--run FOLDER" out of a relay's arguments. It stands after "relay", or one word later.
func withoutRunFlag(args []string) []string {
	i := slices.Index(args, "--run")
	isInPlace := i == 1 || i == 2
	if !isInPlace || len(args) <= i+2 {
		return args
	}
	return slices.Concat(args[:i], args[i+2:])
}

// readRelayedRemote reads a wrapped remote entry, whose arguments give a transport and a URL or its public part.
func (s *Server) readRelayedRemote(transport, urlInArgs string) {
	env := s.Launch.Env
	s.readRemote(transport)
	s.Launch.Env = env // it reaches the relay, so it is part of the launch
	switch url := s.Launch.URL; {
	case url == "":
		s.Launch.URL = urlInArgs
	case urlInArgs != url && urlInArgs != publicPart(url):
		s.fail("its url is not the one in its args", "unwrap it and wrap it again")
	}
}

// viaOf returns the words at the start of a command that run hookpin itself, or nil.
func viaOf(words []string, source string) []string {
	program := words[0]
	if program == "hookpin" {
		return words[:1]
	}
	for _, via := range [][]string{ViaLauncher(), ViaFirstLauncher()} {
		if len(words) > len(via) && slices.Equal(words[:len(via)], via) {
			return via
		}
	}
	if !filepath.IsAbs(program) || len(words) < 2 || words[1] != "relay" {
		return nil
	}
	// A repository could bring another program under hookpin's name, so the name
	// is enough only in the files of the person and of their organisation.
	nameIsEnough := slices.Contains([]string{User, Local, Managed}, source)
	if nameIsEnough && isBinaryName(program) {
		return words[:1]
	}
	if IsThisProgram(program) {
		return words[:1]
	}
	return nil
}

// isBinaryName reports whether a path ends in the name of hookpin's binary.
func isBinaryName(path string) bool {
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
