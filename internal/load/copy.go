package load

import (
	"strings"

	"hookpin/internal/files"
	"hookpin/internal/state"
	"hookpin/policy"
)

// A session's copy of a policy is the file "policy-SCOPE": the version "1", the
// start folder, the project root, the policy's text and its allow_file's text,
// with a NUL between each two.
const copyVersion = "1"

func (s *source) copyName() string { return "policy-" + s.scope.String() }

// keep saves the policy that s has just parsed. If that fails, a policy that
// later vanishes leaves the defaults, which deny every MCP tool.
func (s *source) keep(session *state.Session) {
	content := strings.Join([]string{copyVersion, s.host.Start, s.host.Root, s.text, s.allowText}, "\x00")
	if kept, _ := session.Read(s.copyName()); string(kept) != content {
		_ = session.Write(s.copyName(), []byte(content))
	}
}

// restore returns the session's copy of a policy that is gone, if it has one.
func (s *source) restore(session *state.Session) (*policy.Policy, error) {
	kept, err := session.Read(s.copyName())
	if files.Missing(err) || err != nil && !files.Exists(session.Dir+"/"+s.copyName()) {
		return nil, nil
	}
	parts := strings.SplitN(string(kept), "\x00", 5)
	if len(parts) < 5 || parts[0] != copyVersion {
		return nil, &policy.Error{File: s.host.Short(s.path), Message: "it is gone, and the session's copy cannot be read", Hint: "put the file back, or start a new session"}
	}
	if s.scope == policy.Project {
		if parts[1] != s.host.Start {
			return nil, nil // the session has moved to another project
		}
		s.host.Root = parts[2]
	}
	return policy.Parse(s.host.Short(s.path)+" (gone; this session's copy)", parts[3], func(string) (string, error) { return parts[4], nil })
}
