package policy

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// This file has what credentials = true adds to the reading of a file. lostcredentials.go has its loss.

const credentialAdvice = "Work without its content: a program may load it (source, --env-file, ssh -i), " +
	"and an .example file shows the names."

const dotenvAdvice = "A program may load it (source, --env-file), grep -q can test a line, and Edit asks the person."

// keyCredentials is the Key of a verdict that follows from credentials = true.
const keyCredentials = "credentials"

// maxView bounds what a denial shows of a .env file, in bytes.
const maxView = 4000

// judgeCredential takes the objection to reading a credential, and returns what is left of it.
func (p pathRule) judgeCredential(q *inquiry, v Verdict, file footprint.File) Verdict {
	v.Instead = credentialAdvice
	switch {
	case p.isCopiedSafely(q, file):
		return passedBy(keyCredentials, v)
	case !p.isPlainDotenv(q, file.At):
		return v
	case q.footprint.Role() == footprint.Editor:
		v.Effect = Ask
		v.Key = keyCredentials
		v.Subject = "editing"
		v.Problem = "shows the lines around the change"
		v.Instead = "To add a setting without a question, append it with >>."
		return v
	}
	content := q.space.ReadFile(file.At.Resolved[0])
	lines, harmless := secret.ViewDotenv(content)
	// A file that cannot be read has no content here, so an empty one is not known to be harmless.
	if harmless && content != "" && !q.footprint.MayWrite(file.At) && q.mask(content) == content {
		return passedBy(keyCredentials, v)
	}
	if len(lines) > 0 {
		v.View = show.Clip(strings.Join(lines, "\n"), maxView)
		v.Instead = dotenvAdvice
	}
	return v
}

// protects reports whether an entry of the rule objects to reading a path.
func (p pathRule) protects(q *inquiry, at fspath.Location) bool {
	v, _ := p.answer(q.space, at)
	return v.Entry != "" && !v.Effect.Passes()
}

// isCredential reports whether some rule protects the file at a path. It goes by the name alone.
func (q *inquiry) isCredential(name string) bool {
	return slices.ContainsFunc(q.rules, func(r activeRule) bool {
		p, isPathRule := r.check.(pathRule)
		if !isPathRule || !p.credentials || r.Disabled() {
			return false
		}
		_, objects := p.objection(holding(q.space, name))
		return objects
	})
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

// holdsNoSecret reports whether a file is a .env file that is empty, or harmless in every line.
func holdsNoSecret(q *inquiry, name string) bool {
	if !isDotenv(q.space, path.Base(name)) {
		return false
	}
	_, harmless := secret.ViewDotenv(q.space.ReadFile(name))
	return harmless
}

// isPlainDotenv reports whether a path is protected only for being named like a .env file.
// It is not if it leads to another credential, or if a later table names it.
func (p pathRule) isPlainDotenv(q *inquiry, at fspath.Location) bool {
	if len(at.Resolved) != 1 || !isDotenv(q.space, path.Base(at.Resolved[0])) {
		return false
	}
	for _, form := range slices.Compact([]string{at.Written, at.Resolved[0]}) {
		holds := holding(q.space, form)
		for i, t := range p.allTables() {
			for _, e := range slices.Concat(t[denyList].entries, t[askList].entries) {
				isByName := i == 0 && e.pattern[0].Floats()
				if !isByName && holds(&e.pattern, toStop) {
					return false
				}
			}
		}
	}
	return true
}

// isCopiedSafely reports whether a credential's content goes only to a name in the project that is as well protected.
// A key from the home folder has no place there.
func (p pathRule) isCopiedSafely(q *inquiry, file footprint.File) bool {
	if file.CopyTo == "" || q.space.Kind(file.Path) == fspath.Folder {
		return false
	}
	isProjects := q.space.InProject(file.At.Resolved[0]) && !q.isSetting(file) // the project may be the home folder
	if !isProjects && !p.isPlainDotenv(q, file.At) {
		return false
	}
	source, _ := p.answer(q.space, file.At)
	copied := q.space.Locate(q.space.Abs(file.CopyTo, "/"))
	for _, name := range copied.Resolved {
		if !q.space.InProject(name) || p.lookUp(holding(q.space, name)).Effect < source.Effect {
			return false
		}
	}
	// As a .env file, the copy could be shown where the original could not.
	return p.isPlainDotenv(q, file.At) || !p.isPlainDotenv(q, copied)
}
