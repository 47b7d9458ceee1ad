package sessions

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Last is a project's latest call that a rule objected to, kept as JSON in
// last/DIGEST.json. It has the offending values, without secrets, and nothing
// else of the call's input.
type Last struct {
	Version   int              `json:"version"`
	Time      time.Time        `json:"time"`
	Tool      string           `json:"tool"`
	Effect    policy.Effect    `json:"effect"`
	AuditOnly policy.Effect    `json:"audit_only,omitempty"`
	Verdicts  []policy.Verdict `json:"verdicts"`
}

const lastVersion = 1

func lastPath(m *machine.Machine) string {
	return filepath.Join(m.StateDir, "last", digestOf(m.Root)+".json")
}

// SaveLast keeps a decision for "hookpin explain --last".
func SaveLast(m *machine.Machine, now time.Time, tool string, d policy.Decision) error {
	data, err := json.Marshal(Last{
		Version:   lastVersion,
		Time:      now,
		Tool:      tool,
		Effect:    d.Effect,
		AuditOnly: d.AuditOnly,
		Verdicts:  d.Verdicts,
	})
	if err != nil {
		return err
	}
	return files.WritePrivate(lastPath(m), data)
}

// LoadLast returns what SaveLast kept. If that is nothing, files.Missing(err) is true.
func LoadLast(m *machine.Machine) (last Last, err error) {
	data, err := files.Read(lastPath(m), maxFile)
	if err != nil {
		return last, err
	}
	err = json.Unmarshal(data, &last)
	if err != nil || last.Version != lastVersion {
		return last, fmt.Errorf("%s is damaged, or from a newer hookpin", m.Short(lastPath(m)))
	}
	return last, nil
}
