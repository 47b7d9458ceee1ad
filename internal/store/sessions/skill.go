package sessions

// The empty file "in-skill" exists while the session's latest shell command is a skill's inline one.
const skillMarkName = "in-skill"

// SkillMark returns the path of that file, for a shell to test.
func (s *Session) SkillMark() string { return s.path(skillMarkName) }

// MarkSkill notes whether the shell command that is about to run is a skill's.
func (s *Session) MarkSkill(isSkills bool) {
	if isSkills {
		_ = s.Write(skillMarkName, nil) // if the state folder cannot be written, the log says so
	} else {
		s.remove(skillMarkName)
	}
}
