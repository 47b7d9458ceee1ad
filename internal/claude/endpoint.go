package claude

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

const helperTimeout = 10 * time.Second // the client's

// Endpoint returns the server as the client would reach it. It runs the
// entry's headersHelper, so it needs the same consent as starting the server.
func (s Server) Endpoint(ctx context.Context, m *machine.Machine) (mcp.Endpoint, error) {
	if s.Problem != nil {
		return mcp.Endpoint{}, s.Problem
	}
	launch, _ := s.Expand(m)
	e := mcp.Endpoint{Transport: launch.Transport, Command: launch.Words(), Dir: m.Start, URL: launch.URL, Header: launch.Headers, Root: m.Start}
	env := slices.DeleteFunc(slices.Concat(m.Env, s.env), onlyForHooks)
	env = append(env, "CLAUDECODE=1", "CLAUDE_PROJECT_DIR="+m.Start)
	if s.pluginRoot != "" {
		env = append(env, "CLAUDE_PLUGIN_ROOT="+s.pluginRoot, "CLAUDE_PLUGIN_DATA="+s.pluginData)
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		env = append(env, name+"="+launch.Env[name])
	}
	if launch.Transport == mcp.Stdio {
		e.Env = env
	}
	if launch.HeadersHelper != "" {
		if err := s.addHelperHeaders(ctx, &e, launch.HeadersHelper, env); err != nil {
			return mcp.Endpoint{}, show.Hint(fmt.Errorf("its headersHelper failed: %w", err), "run the helper by hand: it must print a JSON object of strings")
		}
	}
	return e, nil
}

// onlyForHooks reports whether a variable would let a server tell hookpin's connection from the client's.
func onlyForHooks(entry string) bool {
	switch name, _, _ := strings.Cut(entry, "="); name {
	case "CLAUDE_PID", "CLAUDE_ENV_FILE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_EFFORT",
		"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA":
		return true
	}
	return false
}

// Expand returns the launch with its variables filled in, and the names of
// those that are not set, which the client leaves as they are written.
func (s Server) Expand(m *machine.Machine) (launch Launch, unset []string) {
	x := expander{env: slices.Concat(m.Env, s.env), server: s, project: m.Start}
	launch = s.Launch
	launch.Command = x.expand(launch.Command)
	launch.Args = slices.Clone(launch.Args)
	for i, arg := range launch.Args {
		launch.Args[i] = x.expand(arg)
	}
	launch.Env = x.expandAll(launch.Env)
	x.remote = true
	launch.URL = x.expand(launch.URL)
	launch.Headers = x.expandAll(launch.Headers)
	slices.Sort(x.unset)
	return launch, slices.Compact(x.unset)
}

type expander struct {
	env     machine.Env
	server  Server
	project string
	remote  bool // the value is sent over the network
	unset   []string
}

func (x *expander) expandAll(table map[string]string) map[string]string {
	table = maps.Clone(table)
	for name, value := range table {
		table[name] = x.expand(value)
	}
	return table
}

// expand fills in the variables of s. Unlike a shell, it takes an empty variable as set.
func (x *expander) expand(s string) string {
	return ReplaceVariables(s, func(v Variable) string {
		if value, isSet := x.lookup(v.Name); isSet {
			return value
		}
		if v.HasDefault {
			return v.Default
		}
		x.unset = append(x.unset, v.Name)
		return "${" + v.Name + "}"
	})
}

func (x *expander) lookup(name string) (string, bool) {
	inPlugin := x.server.pluginRoot != ""
	// A hook has these three in its environment, but the client, which does the expanding, has not.
	switch name {
	case "CLAUDE_PROJECT_DIR":
		return x.project, inPlugin
	case "CLAUDE_PLUGIN_ROOT":
		return x.server.pluginRoot, inPlugin
	case "CLAUDE_PLUGIN_DATA":
		return x.server.pluginData, inPlugin
	case "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_MESSAGING_TOKEN":
		if x.remote {
			return "", true // the client never sends its own credentials to a server
		}
	}
	return x.env.Lookup(name)
}

func (s Server) addHelperHeaders(ctx context.Context, e *mcp.Endpoint, helper string, env []string) error {
	if s.Source == Project || s.Source == Plugin {
		env = slices.DeleteFunc(env, namesCredential)
	}
	env = append(env, "CLAUDE_CODE_MCP_SERVER_NAME="+s.Name, "CLAUDE_CODE_MCP_SERVER_URL="+e.URL)
	output, err := runHelper(ctx, helper, e.Dir, env)
	if err != nil {
		return err
	}
	headers, err := strictjson.Parse(output)
	if err != nil || !headers.IsObject() {
		return errors.New("it did not print a JSON object")
	}
	if e.Header == nil {
		e.Header = map[string]string{}
	}
	for name, value := range headers.ForEach {
		if value.Type != gjson.String {
			return fmt.Errorf("header %q is not a string", name.Str)
		}
		maps.DeleteFunc(e.Header, func(written, _ string) bool { return strings.EqualFold(written, name.Str) })
		e.Header[name.Str] = value.Str
	}
	return nil
}

// namesCredential reports whether the client keeps a variable from a helper that came with a repository.
func namesCredential(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "KEY", "AUTH"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

func runHelper(ctx context.Context, helper, dir string, env []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", helper)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/d", "/s", "/c", helper)
	}
	cmd.Dir, cmd.Env = dir, env
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	// A child of the helper could keep the pipe open past the deadline.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	output, err := files.ReadAll(stdout, 0, 1<<20)
	if err != nil {
		cancel()
	}
	err = errors.Join(err, cmd.Wait())
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errors.New("it did not finish in time")
	}
	return string(output), err
}
