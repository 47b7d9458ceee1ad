package report

import (
	"testing"
	"time"

	"hookpin/internal/store/audit"
)

func TestAcceptancesCoverOnlyWhatWasAccepted(t *testing.T) {
	upgrade := start.Add(time.Hour)
	a := Acceptances{
		current:  map[string]bool{"pin": true, "new": true, "kept": true},
		lastTime: map[string]time.Time{"old": start, "new": upgrade},
		listings: map[string][]string{"upgraded": {"new", "kept"}, "poisoned": {"new", "bad"}},
	}
	for name, tt := range map[string]struct {
		entry audit.Entry
		want  bool
	}{
		"a listing":                  {audit.Entry{Served: "upgraded"}, true},
		"a listing with more":        {audit.Entry{Served: "poisoned"}, false},
		"an item":                    {audit.Entry{Pinned: "old", Served: "new"}, true},
		"another item":               {audit.Entry{Pinned: "old", Served: "bad"}, false},
		"a relay during the upgrade": {audit.Entry{Pinned: "new", Served: "old", Time: upgrade.Add(time.Second)}, true},
		"a return to the old text":   {audit.Entry{Pinned: "new", Served: "old", Time: upgrade.Add(time.Hour)}, false},
		"an accepted removal":        {audit.Entry{Pinned: "old", Project: "/project"}, true},
		"a removal":                  {audit.Entry{Pinned: "kept", Project: "/project"}, false},
		"another project's removal":  {audit.Entry{Pinned: "old", Project: "/other"}, false},
	} {
		if got := a.cover(&tt.entry, "/project"); got != tt.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
