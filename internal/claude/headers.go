package claude

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Bounds on an entry's headersHelper, a shell command that prints HTTP headers as a JSON object.
const (
	helperTimeout   = 10 * time.Second // the same as the client's
	maxHelperOutput = 1 << 20
)

// addHelperHeaders runs the helper. What it prints replaces any header of the same name in e.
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

// namesCredential reports whether the client keeps a NAME=value from a helper that came with a repository.
func namesCredential(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return spelling.Contains(name, "TOKEN", "SECRET", "PASSWORD", "KEY", "AUTH")
}

func runHelper(ctx context.Context, helper, dir string, env []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	cmd := machine.ShellCommand(ctx, helper)
	cmd.Dir = dir
	cmd.Env = env
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	// A child of the helper could keep the pipe open past the deadline.
	stopWatching := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	defer stopWatching()
	output, err := files.ReadAll(stdout, 0, maxHelperOutput)
	if err != nil {
		cancel()
	}
	err = errors.Join(err, cmd.Wait())
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errors.New("it did not finish in time")
	}
	return string(output), err
}
