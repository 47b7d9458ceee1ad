package release

import (
	"testing"
	"time"
)

func TestOwnCutOffIsNeverLaterThanNow(t *testing.T) {
	now := time.Date(2030, 6, 30, 12, 0, 0, 0, time.UTC)
	for setting, want := range map[string]string{
		" ":                         "2030-06-30T12:00:00Z",
		" 3":                        "2030-06-27T12:00:00Z",
		" 0.5":                      "2030-06-30T00:00:00Z",
		"2030-01-01T00:00:00.000Z ": "2030-01-01T00:00:00Z",
		"2099-01-01T00:00:00.000Z ": "2030-06-30T12:00:00Z",
		"global: None,":             "2030-06-30T12:00:00Z",
		"global: Some(Relative(ExcludeNewerSpan(1w 2d 12h,),),),": "2030-06-21T00:00:00Z",
		"global: Some(Absolute(2030-01-02T00:00:00Z,),),":         "2030-01-02T00:00:00Z",
	} {
		if got := earliestIn(setting, now).Format(time.RFC3339); got != want {
			t.Errorf("%q: got %s", setting, got)
		}
	}
}
