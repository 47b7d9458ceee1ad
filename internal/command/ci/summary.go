package ci

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"hookpin/internal/show"
)

// say writes a message to the job's log and to its summary.
func (j *job) say(message string) {
	fmt.Fprintln(j.Log, "hookpin:", show.JobLog(show.Line(message)))
	j.addToSummary(message)
}

func (j *job) addToSummary(message string) {
	fmt.Fprintf(&j.summary, "\n- %s\n", show.Markdown(message))
}

// writeSummary appends the summary to its file, if there is one. cause is the error that ended the run, or nil.
func (j *job) writeSummary(status int, cause error) error {
	path := cmp.Or(j.Summary, j.machine.Env.Get("GITHUB_STEP_SUMMARY"))
	if path == "" {
		return nil
	}
	outcome := "passed"
	if cause != nil {
		outcome = "failed"
		j.addToSummary(strings.ReplaceAll(cause.Error(), "\n", "; "))
	} else if status != 0 {
		outcome = fmt.Sprint("failed with exit status ", status)
	}
	body := strings.TrimSpace(j.summary.String())
	return appendFile(path, fmt.Sprintf("## hookpin run: %s\n\n%s\n\n", outcome, body))
}

func appendFile(path, content string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
