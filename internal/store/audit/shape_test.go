package audit

import (
	"strings"
	"testing"
)

func TestALongStringHasTheKindOfItsStart(t *testing.T) {
	encoded := strings.Repeat(`\u0061\u0031`, minEncoded/2)
	blanks := func(n int) string { return strings.Repeat(`\u0020`, n) }
	starts := map[string]string{
		blanks(maxExamined-minEncoded) + encoded:   KindEncoded,
		blanks(maxExamined-minEncoded+1) + encoded: "string",
	}
	for start, want := range starts {
		for _, escape := range []string{`\\`, `\"`, `\ud83d\ude00`} {
			for shift := range len(escape) { // so that the cut falls on each part of it
				var e Entry
				e.SetInput(`{"a":"` + start + strings.Repeat(" ", shift) + strings.Repeat(escape, 50_000) + `"}`)
				if got := e.Shape[0].Kind; got != want {
					t.Errorf("%s, moved by %d: got %s, want %s", escape, shift, got, want)
				}
			}
		}
	}
}
