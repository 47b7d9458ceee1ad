package review

import (
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
)

// ConfigProblems returns the problems of config that "hookpin pin" and "hookpin check" print for the
// selected servers. If the person named the servers, the problems of other servers are left out.
// broken is set if a problem may hide a server, so that the command must not pass.
func ConfigProblems(
	m *machine.Machine, config claude.Config, selected []claude.Server, named bool,
) (problems []claude.Problem, broken bool) {
	for _, problem := range config.Problems {
		isSelected := slices.ContainsFunc(selected, func(s claude.Server) bool {
			return s.Name == problem.Server && s.File == problem.File && !s.Disabled
		})
		if isSelected && problem.Broken {
			continue // The server's own result gives this problem as its cause.
		}
		if named && !isSelected {
			continue
		}
		problem.File = m.Short(problem.File)
		problems = append(problems, problem)
		broken = broken || problem.Broken
	}
	return problems, broken
}
