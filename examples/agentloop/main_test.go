package main

import (
	"strings"
	"testing"

	"hookpin/hook"
)

func TestLoop(t *testing.T) {
	home := t.TempDir()
	var out strings.Builder
	loop(&out, hook.Options{Env: []string{"HOME=" + home, "USERPROFILE=" + home}, System: home})
	turns := strings.Split(out.String(), "\n\n> ")
	for i, want := range []string{"arrived broken. Refund 900.", "value.amount", "Refunded 19", "rate.refunds"} {
		if i >= len(turns) || !strings.Contains(turns[i], want) {
			t.Fatalf("want %q after call %d:\n%s", want, i+1, &out)
		}
	}
}
