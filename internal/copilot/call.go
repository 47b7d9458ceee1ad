// Package copilot turns the calls of GitHub Copilot CLI into those that Claude Code would make for the same work,
// so that the policy and the log know one form. The spellings of Copilot's tools are in package footprint.
//
// One call may become several: a patch gives one for each file, and a search one for each path.
// Where Copilot may read a value in two ways, there is a call for each. All of them must pass.
package copilot

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/policy"
)

// maxPaths bounds the paths of one call, each of which is put to the policy by itself.
const maxPaths = 1000

// Calls returns what one call amounts to: at least one call, unless there is an error.
// An MCP tool keeps its name, since only the pins can say whose it is. See Fits.
func Calls(tool string, input gjson.Result, cwd string) ([]policy.Call, error) {
	name, renamed := footprint.FromCopilot(tool)
	if name == "Bash" && runtime.GOOS == "windows" {
		name = "PowerShell" // Copilot reports either shell as Bash
	}
	call := policy.Call{Tool: name, Input: renameKeys(input, renamed), Cwd: cwd}
	calls := []policy.Call{call}
	var err error
	switch {
	case IsPatch(tool, input):
		calls, err = patchCalls(input.Str, cwd)
	case name == "Grep" || name == "Glob":
		calls, err = searchCalls(call)
	}
	for _, c := range calls {
		calls = append(calls, literalReading(c)...)
	}
	return calls, err
}

// IsPatch reports whether a call is one of apply_patch, whose input is the patch and no object.
func IsPatch(tool string, input gjson.Result) bool {
	return tool == "Edit" && input.Type == gjson.String
}

func checkCount(paths int) error {
	if paths > maxPaths {
		return show.Hint(fmt.Errorf("it names more than %d paths", maxPaths), "split it into several calls")
	}
	return nil
}

// renameKeys gives arguments their names in Claude Code. A call that has both names then has a key twice,
// which the policy denies.
func renameKeys(input gjson.Result, renamed map[string]string) string {
	if len(renamed) == 0 || !input.IsObject() {
		return input.Raw
	}
	var members []string
	for key, value := range input.ForEach {
		members = append(members, member(cmp.Or(renamed[key.Str], key.Str), value.Raw))
	}
	return object(members...)
}

// searchCalls returns a search for each of the paths in "paths", and in "path", which Copilot takes too.
func searchCalls(search policy.Call) (calls []policy.Call, err error) {
	input := gjson.Parse(search.Input)
	if _, err := strictjson.Fields(input); err != nil {
		return nil, err
	}
	if isSplitByClaude(input.Get("glob").Str) {
		search.Input = object(membersBut(search.Input, "glob")...) // so the search is judged as if it took every file
	}
	var paths []string // as JSON
	for _, value := range slices.Concat(input.Get("paths").Array(), input.Get("path").Array()) {
		paths = append(paths, splitIfMissing(value, search.Cwd)...)
		if err := checkCount(len(paths)); err != nil {
			return nil, err
		}
	}
	others := membersBut(search.Input, "paths", "path")
	if len(paths) == 0 {
		search.Input = object(others...)
		return []policy.Call{search}, nil
	}
	for _, path := range paths {
		search.Input = object(append(others, member("path", path))...)
		calls = append(calls, search)
	}
	return calls, nil
}

// isSplitByClaude reports whether Claude Code would take a glob for several. To Copilot it is one.
func isSplitByClaude(glob string) bool {
	hasBareComma := strings.Contains(glob, ",") && !strings.Contains(glob, "{")
	return hasBareComma || strings.ContainsFunc(glob, unicode.IsSpace)
}

// splitIfMissing returns the paths in a value, as JSON. Copilot splits one at its spaces if nothing has the whole name.
func splitIfMissing(value gjson.Result, cwd string) []string {
	paths := []string{value.Raw}
	if !strings.Contains(value.Str, " ") || exists(value.Str, cwd) {
		return paths
	}
	for word := range strings.FieldsSeq(value.Str) {
		if len(paths) > maxPaths {
			break
		}
		paths = append(paths, strictjson.Quote(word))
	}
	return paths
}

func exists(path, cwd string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	_, err := os.Stat(filepath.Clean(path))
	return err == nil
}

// literalReading returns the call once more if its path starts with "~" or "file:", or has a space at an end.
// Claude Code expands or trims those, but to Copilot "~/../a" is the file a in the working folder.
func literalReading(call policy.Call) []policy.Call {
	key, _ := footprint.PathArgument(call.Tool)
	if key == "" {
		return nil
	}
	path := gjson.Get(call.Input, key).Str
	if strings.TrimSpace(path) == path && !spelling.HasPrefix(strings.ToLower(path), "~", "file:") {
		return nil
	}
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		path = "./" + path
	}
	if strings.TrimSpace(path) != path {
		path += "/."
	}
	call.Input = object(append(membersBut(call.Input, key), textMember(key, path))...)
	return []policy.Call{call}
}

func membersBut(input string, leftOut ...string) (members []string) {
	for key, value := range gjson.Parse(input).ForEach {
		if !slices.Contains(leftOut, key.Str) {
			members = append(members, member(key.Str, value.Raw))
		}
	}
	return members
}

func object(members ...string) string    { return "{" + strings.Join(members, ",") + "}" }
func member(key, json string) string     { return strictjson.Quote(key) + ":" + json }
func textMember(key, text string) string { return member(key, strictjson.Quote(text)) }
