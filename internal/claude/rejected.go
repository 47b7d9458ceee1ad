package claude

import (
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
)

// reservedNames are those of Claude Code's own servers. Only a plugin's server may have one, since it gets a prefix.
var reservedNames = []string{"workspace", "computer-use", "claude-in-chrome", "Claude Preview", "Claude Browser"}

// otherTransports are those that Claude Code speaks and hookpin does not.
var otherTransports = []string{"ws", "ws-ide", "sse-ide", "sdk", "claudeai-proxy"}

// An option is a key of an entry that says nothing of the launch. With a wrong value, the client drops the entry.
type option struct {
	path       []string
	onlyRemote bool
	isValid    func(gjson.Result) bool
	want       string
}

var options = []option{
	{path: []string{"timeout"}, isValid: isCount, want: "a whole number above 0"},
	{path: []string{"alwaysLoad"}, isValid: gjson.Result.IsBool, want: "true or false"},
	{path: []string{"tools"}, onlyRemote: true, isValid: isToolList, want: `a list of {"name": …}`},
	{path: []string{"oauth"}, onlyRemote: true, isValid: gjson.Result.IsObject, want: "an object"},
	{path: []string{"oauth", "clientId"}, onlyRemote: true, isValid: isString, want: "a string"},
	{path: []string{"oauth", "callbackPort"}, onlyRemote: true, isValid: isCount, want: "a port number"},
	{path: []string{"oauth", "scopes"}, onlyRemote: true, isValid: isText, want: "one string, such as \"read write\""},
	{path: []string{"oauth", "authServerMetadataUrl"}, onlyRemote: true, isValid: isHTTPS, want: "an https URL"},
}

// checkNameAndOptions rejects an entry that the client rejects although its launch is sound.
func (s *Server) checkNameAndOptions() {
	if s.Source != Plugin && slices.Contains(reservedNames, s.Name) {
		s.reject("Claude Code keeps this name for a server of its own", "rename it")
	}
	isRemoteForClient := s.Launch.Transport != mcp.Stdio && !s.Relayed
	for _, o := range options {
		value := field(s.entry, o.path...)
		applies := isRemoteForClient || !o.onlyRemote
		if applies && value.Exists() && !o.isValid(value) {
			s.reject("Claude Code rejects its value of "+strings.Join(o.path, "."), "make it "+o.want)
		}
	}
}

// reject is fail for an entry that Claude Code does not load either.
func (s *Server) reject(message, hint string) {
	s.fail(message, hint)
	s.Ignored = true
}

func isString(value gjson.Result) bool { return value.Type == gjson.String }
func isText(value gjson.Result) bool   { return value.Str != "" }
func isHTTPS(value gjson.Result) bool  { return strings.HasPrefix(value.Str, "https://") }

func isCount(value gjson.Result) bool {
	return value.Type == gjson.Number && value.Num > 0 && value.Num == math.Trunc(value.Num)
}

func isToolList(value gjson.Result) bool {
	lacksName := func(tool gjson.Result) bool { return !isString(field(tool, "name")) }
	return value.IsArray() && !slices.ContainsFunc(value.Array(), lacksName)
}
