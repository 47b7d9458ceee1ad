package policy

import (
	"path"
	"slices"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/strictjson"
)

// findLiveSecrets returns the secrets in the environment, and in the project's files of settings.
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
	names := settingsAtHand(f, q.space, q.call.Cwd)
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
