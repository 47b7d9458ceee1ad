package diff

import (
	"errors"
	"fmt"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
)

// A base is the commit that a change starts from.
type base struct {
	git.Revision
	movedOn bool // Ref has later commits, which the change lacks
}

const fetchHint = "fetch that branch and the history since; with actions/checkout, set fetch-depth: 0"

// findBase returns the last commit that HEAD shares with ref. So what ref has
// gained since is not taken for something that the change removes.
func findBase(m *machine.Machine, ref string) (base, error) {
	if m.GitRoot == "" {
		return base{}, show.Hint(errors.New("diff needs a git repository"), "run this in a checkout")
	}
	tip, err := openBranch(m, ref)
	if err != nil {
		return base{}, err
	}
	out, _ := tip.Git("merge-base", "--all", tip.Commit, "HEAD") // without one it fails, and prints nothing
	shared := strings.Fields(out)
	if len(shared) == 0 {
		return base{}, show.Hint(fmt.Errorf("HEAD and %s share no commit here", tip.Ref), fetchHint)
	}
	if len(shared) > 1 {
		// Against any one of them, a part of the change could stay hidden.
		err := fmt.Errorf("HEAD and %s have been merged into each other, and have no single base", tip.Ref)
		return base{}, show.Hint(err, "merge "+tip.Ref+" into this branch first")
	}
	b := base{Revision: tip, movedOn: shared[0] != tip.Commit}
	b.Commit = shared[0]
	return b, nil
}

// openBranch opens ref, or else the pull request's base branch, or else the default branch.
func openBranch(m *machine.Machine, ref string) (git.Revision, error) {
	// The names are given in full, since a tag of the same name would win.
	const remote = "refs/remotes/origin/"
	candidates := []string{remote + "HEAD", remote + "main", remote + "master", "refs/heads/main", "refs/heads/master"}
	fault := show.Hint(errors.New("no base branch was found, such as origin/main"), "name one: hookpin diff REF")
	if target := m.Env.Get("GITHUB_BASE_REF"); ref == "" && target != "" {
		ref = remote + target
	}
	if ref != "" {
		candidates = []string{ref}
	}
	for _, candidate := range candidates {
		tip, err := git.OpenRevision(m.GitRoot, candidate)
		tip.Ref = strings.TrimPrefix(strings.TrimPrefix(candidate, "refs/remotes/"), "refs/heads/")
		if err == nil {
			return tip, nil
		}
		if ref != "" {
			fault = show.Hint(fmt.Errorf("%s cannot be opened: %w", tip.Ref, err), "correct the name, or "+fetchHint)
		}
	}
	return git.Revision{}, fault
}
