package pin

import (
	"strings"
	"testing"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func TestAnEditedReleaseHoldsOrIsBroken(t *testing.T) {
	const date = "2020-06-30T12:00:00Z"
	before, _ := time.Parse(time.RFC3339, date)
	slot := SlotOf(project(t, t.TempDir(), "shop"), "notes", claude.Project)
	held := Pin{Server: "notes", Items: []Item{launchOf("npx · notes", "")}, Release: Release{Before: before}}
	data, err := held.Encode()
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ old, new, wantErr string }{
		{date, "2020-06-30T14:00:00+02:00", ""},
		{date, time.Now().Add(time.Hour).Format(time.RFC3339), "is in the future"},
		{date, "2020-06-30", "a time such as"},
		{date, "0001-01-01T00:00:00Z", "a time such as"},
		{`"` + date + `"`, "null", "a time such as"},
		{`"before"`, `"Before"`, "unknown key"},
		{`"before"`, `"not_held": "no-dates", "before"`, "either"},
		{`"before"`, `"before": "2021-01-01T00:00:00Z", "before"`, "twice"},
	} {
		edited := strings.Replace(string(data), tt.old, tt.new, 1)
		if err := files.Write(slot.Path, []byte(edited), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := slot.Load()
		asExpected := err == nil && p.Release.Before.Equal(before)
		if tt.wantErr != "" {
			asExpected = err != nil && strings.Contains(err.Error(), tt.wantErr)
		}
		if !asExpected {
			t.Errorf("with %s: %v", tt.new, err)
		}
	}
}

func TestOnlyThePinnedCommandGetsThePinnedRelease(t *testing.T) {
	launch := func(spec, level string) Item {
		entry := claude.Launch{Command: "npx", Args: []string{spec}, Env: map[string]string{"LEVEL": level}}
		return Launch(&machine.Machine{}, entry)
	}
	p := &Pin{Items: []Item{launch("notes@1.0.0", "info")}, Release: Release{Before: time.Now()}}
	if !p.ReleaseFor(launch("notes@1.0.0", "debug")).HasCutOff() {
		t.Error("a changed variable lifted the hold")
	}
	if p.ReleaseFor(launch("notes@2.0.0", "info")).HasCutOff() {
		t.Error("another version got the cut-off, and may not start")
	}
}
