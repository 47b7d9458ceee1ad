package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// findLiveSecrets gathers the environment, and the project's files of settings.
func findLiveSecrets(facts Facts, space *fspath.Space, cwd string) *secret.Live {
	names := settingsAtHand(facts, space, cwd)
	if facts.SecretFiles != nil {
		for _, name := range facts.SecretFiles() {
			names = appendOnce(names, space.Abs(name, "/"))
		}
	}
	root := space.Abs(facts.Places.Project, "/")
	var files []secret.File
	for _, name := range names {
		// The folders above the project say nothing of a file, even if one is called "test".
		inProject, isInside := fspath.Inside(root, name)
		if !isInside {
			inProject = path.Base(name)
		}
		files = append(files, secret.File{Name: inProject, Text: space.ReadFile(name)})
	}
	return secret.NewLive(facts.Env, files...)
}

// maxNamesAtHand keeps a huge folder from slowing every call. Its other files are left to Facts.SecretFiles.
const maxNamesAtHand = 500

// settingsAtHand returns the files of settings in the project root and the working folder.
func settingsAtHand(facts Facts, space *fspath.Space, cwd string) (found []string) {
	for _, dir := range slices.Compact([]string{space.Abs(facts.Places.Project, "/"), space.Abs(cwd, "/")}) {
		names, listed := space.ReadDir(dir, maxNamesAtHand)
		if !listed {
			names = []string{".env", ".env.local"}
		}
		for _, name := range names {
			if secret.HoldsSettings(name) {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	return found
}

// SecretFilesNear returns the files of settings that a call may have made or met: those in the project root and
// its working folder, and those that it names. They need not exist.
func (f Facts) SecretFilesNear(call Call) (found []string) {
	if f.Check() != nil {
		return nil
	}
	input := noInput()
	if secret.MentionsSettings(call.Input) { // so that no other command is parsed again
		if parsed, err := strictjson.Parse(call.Input); err == nil {
			input = parsed
		}
	}
	q := newInquiry(call, input, f, nil)
	names := settingsAtHand(f, q.space, cmp.Or(call.Cwd, f.Places.Project))
	for _, file := range q.footprint.Files() {
		if file.Located() && secret.HoldsSettings(path.Base(file.Path)) {
			names = appendOnce(names, path.Clean(file.Path))
		}
	}
	for _, name := range names {
		found = append(found, q.space.Native(name))
	}
	return found
}

// isDotenv reports whether a file of this name holds an environment's real values, as .env.local
// does and .env.example does not. The built-in rules on credentials say which is which, whatever a policy adds.
func isDotenv(space *fspath.Space, name string) bool {
	if !strings.HasPrefix(name, ".env") && !spelling.HasSuffix(name, ".env", ".vars") {
		return false
	}
	inAnyFolder := func(p *pathPattern, aim aim) bool { return (*p)[0].Floats() && holding(space, "/"+name)(p, aim) }
	for _, r := range builtins().rules {
		if rule, ok := r.check.(pathRule); ok && rule.credentials && rule.find(denyList, inAnyFolder, toStop) != "" {
			return true
		}
	}
	return false
}

// knownSecrets finds the live secrets in s, and the tokens of known formats.
func (q *inquiry) knownSecrets(s string) []secret.Match {
	if len(s) < secret.Shortest {
		return nil // and no .env file need be read
	}
	return q.liveSecrets().FindAll(s)
}

// mask returns s without any secret that a rule knows of.
func (q *inquiry) mask(s string) string {
	matches := q.knownSecrets(s)
	for _, r := range q.rules {
		if rule, ok := r.check.(secretRule); ok {
			matches = append(matches, rule.ownSecrets(s)...)
		}
	}
	return secret.Mask(s, matches)
}

const (
	longestURL     = 8192 // of those that are searched for a password
	longestSubject = 100
)

// maskVerdict returns an objection without any secret in it.
func (q *inquiry) maskVerdict(v Verdict) Verdict {
	value := maskURLPasswords(q.mask(v.Value))
	if value != v.Value {
		v.Match = "" // it may hold the same secret in another spelling
	}
	v.Value = value
	v.Match = q.mask(v.Match)
	v.Problem = q.mask(v.Problem)
	v.Instead = q.mask(v.Instead)
	v.Covers = q.mask(v.Covers)
	v.View = q.mask(v.View)
	v.Subject = show.Clip(q.mask(v.Subject), longestSubject)
	return v
}

func maskURLPasswords(s string) string {
	for word := range strings.FieldsSeq(s) {
		if strings.Contains(word, "://") && len(word) < longestURL {
			for _, password := range secret.Held("", word) {
				s = strings.ReplaceAll(s, password, "[masked]")
			}
		}
	}
	return s
}

// HoldsSecret returns a test for tokens of known formats, and for the live secrets of a call made in cwd.
// If a fact is missing, the test takes every text to hold one.
func (f Facts) HoldsSecret(cwd string) func(s string) bool {
	if f.Check() != nil {
		return func(string) bool { return true }
	}
	q := newInquiry(Call{Cwd: cwd}, noInput(), f, nil)
	return func(s string) bool { return q.mask(s) != s }
}
