package hook

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hookpin/internal/gather"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// mentionPattern finds @name and @"a name". Punctuation after a bare name is not part of it.
const mentionPattern = `(?:^|[\s\p{Z}。、？！])@(?:"([^"]+)"|(\S+)\b)`

// holdForMentions says why a prompt must be held for a file that it attaches, or returns "".
//
// Claude Code sends the file of an @mention without a call. A prompt is not always a person's own text:
// in CI it may quote an outsider, and the agent can schedule one.
func (e *event) holdForMentions(ctx context.Context) (why string, err error) {
	for _, name := range e.mentionedFiles() {
		for _, version := range e.versions() {
			v, err := e.judgeAttachment(ctx, version, name)
			if err != nil {
				return "", err
			}
			if v.Effect == policy.Deny {
				e.log(audit.Entry{Decision: policy.Deny.String(), Rules: []string{v.Rule}, Note: "the prompt was held"})
				return "hookpin is holding this prompt, because it attaches a file that the model may not read.\n" +
					v.String() + "\nSend it again without the @ before that name.", nil
			}
		}
	}
	return "", nil
}

// judgeAttachment judges a file as if Read were called on it. An attached file cannot be masked,
// so it also denies a file of settings, such as .envrc, in which Read would mask a secret.
func (e *event) judgeAttachment(ctx context.Context, version *standing.Tracker, name string) (policy.Verdict, error) {
	layers := version.Layers
	read := policy.Call{Tool: "Read", Input: `{"file_path":` + strictjson.Quote(name) + "}", Cwd: e.cwd}
	c, d := gather.Strictest(layers, gather.Cases(ctx, version, read), nil)
	if i := slices.IndexFunc(d.Verdicts, deniesPath); i >= 0 {
		return d.Verdicts[i], nil
	}
	if !secret.HoldsSettings(filepath.Base(name)) {
		return policy.Verdict{}, nil
	}
	filtered, err := layers.Filter(read, strictjson.Quote(c.Facts.FS.ReadFile(name)), c.Facts)
	if err != nil || !filtered.Secrets || len(filtered.Rules) == 0 {
		return policy.Verdict{}, err
	}
	return policy.Verdict{
		Rule:    filtered.Rules[len(filtered.Rules)-1],
		Effect:  policy.Deny,
		Subject: e.machine.Short(name),
		Problem: "holds a secret. Read would show it masked",
	}, nil
}

// deniesPath leaves out the rules on calls, such as a rate: a mention is not one.
func deniesPath(v policy.Verdict) bool {
	return v.Effect == policy.Deny && !v.Audit && strings.HasPrefix(v.Rule, "path.")
}

// mentionedFiles returns the existing files that the prompt names after an @.
func (e *event) mentionedFiles() (names []string) {
	prompt := e.text("prompt")
	if !strings.Contains(prompt, "@") {
		return nil
	}
	for _, match := range regexp.MustCompile(mentionPattern).FindAllStringSubmatch(prompt, -1) {
		name, _, _ := strings.Cut(match[1]+match[2], "#") // as in @main.go#L10-20
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			name = filepath.Join(e.machine.Home, rest)
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(e.cwd, name)
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
