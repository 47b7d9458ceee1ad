package diff

import (
	"slices"
	"strings"
	"testing"
)

func TestMarkdownFitsAJobSummary(t *testing.T) {
	ticks := strings.Repeat("`", 2<<20)
	long := change{subject: "long", values: []string{ticks}, text: ticks}
	last := change{subject: "last", values: []string{"its value"}, text: "its text"}
	page := (&Report{changes: []change{long, long, last}}).Markdown()
	for _, want := range []string{"its value", "its text", cutNotice} {
		if !strings.Contains(page, want) {
			t.Errorf("%q was crowded out", want)
		}
	}
	crowded := (&Report{changes: slices.Repeat([]change{last}, 40_000)}).Markdown()
	for _, page := range []string{page, crowded} {
		if len(page) > 1<<20-1000 || !strings.HasSuffix(page, cutNotice) {
			t.Errorf("%d bytes that end in %q", len(page), page[len(page)-80:])
		}
	}
	if short := (&Report{changes: []change{last}}).Markdown(); strings.Contains(short, cutNotice) {
		t.Errorf("nothing was cut from:\n%s", short)
	}
}
