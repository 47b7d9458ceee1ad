package show

import "testing"

func TestJobLog(t *testing.T) {
	for text, want := range map[string]string{
		"::error::a\n  ::stop-commands::b": "\\::error::a\n  \\::stop-commands::b",
		"\u00a0:\ufe0f:error::a":           "\u00a0\\:\ufe0f:error::a",
		"a ##[error]b ##vso[task.x]":       `a ##\[error]b ##vso\[task.x]`,
		"std::vec #[derive]\n: a":          "std::vec #[derive]\n: a",
	} {
		if got := JobLog(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
