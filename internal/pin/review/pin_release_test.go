package review

import (
	"strings"
	"testing"
	"time"

	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
)

func TestAHoldHasNoConditionIfTheServerIsAboutToBeRelayed(t *testing.T) {
	for toRelay, want := range map[bool]string{
		false: "  Held at what was published by 2026-06-30 00:00 UTC, but only if it is relayed.\n",
		true:  "  Held at what was published by 2026-06-30 00:00 UTC.\n",
	} {
		held := pin.Release{Before: time.Date(2026, time.June, 30, 0, 0, 0, 0, time.UTC)}
		var out strings.Builder
		page{w: &out}.printRelease(standing.Result{Release: held, ToRelay: toRelay}, oneLine)
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
