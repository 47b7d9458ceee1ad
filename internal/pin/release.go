package pin

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

// maxClockSkew is how far the clock of whoever made a pin may be ahead of this machine's.
const maxClockSkew = 5 * time.Minute

// A Release is what a pin holds of the code that npx or uvx fetches. It has a date, or else the reason for none.
// It is zero for any other server, and in a pin of version 1.
type Release struct {
	// Before is the cut-off: nothing that was published later runs.
	Before time.Time `json:"before,omitzero"`
	// Packages has the version of each package that the review ran. It chooses nothing: the cut-off does.
	Packages map[string]string `json:"packages,omitempty"`
	Obstacle Obstacle          `json:"not_held,omitempty"`
}

// An Obstacle is why a review found that a cut-off would not hold.
type Obstacle string

// The obstacles.
const (
	InstalledCopy Obstacle = "installed-copy" // npx fetched nothing
	NoDates       Obstacle = "no-dates"       // the cut-off had no effect, or kept the server from starting
	Exemption     Obstacle = "exemption"      // the package manager's settings exempt a package from cut-offs
)

// IsZero reports whether no review has looked at the release.
func (r Release) IsZero() bool { return !r.HasCutOff() && r.Obstacle == "" }

// HasCutOff reports whether the release is held at a date.
func (r Release) HasCutOff() bool { return !r.Before.IsZero() }

// Date returns the cut-off for a message.
func (r Release) Date() string { return r.Before.UTC().Format("2006-01-02 15:04 MST") }

// ReleaseFor returns the release that a launch is to run. Another command than the pinned one, which
// only a lenient policy starts, gets none: it may name a version that is later than the cut-off.
func (p *Pin) ReleaseFor(served Item) Release {
	if p == nil || p.Release.IsZero() {
		return Release{}
	}
	pinned, _ := p.Find(KindLaunch, "")
	sameCommand := gjson.Get(pinned.JSON, "command").Raw == gjson.Get(served.JSON, "command").Raw
	if sameCommand || served.matches(pinned) {
		return p.Release
	}
	return Release{}
}

// decodeRelease is strict, since a misspelt key would otherwise drop the cut-off in silence.
func decodeRelease(value gjson.Result) (r Release, err error) {
	if !value.Exists() {
		return r, nil
	}
	fields, err := strictjson.Fields(value)
	if err != nil {
		return r, err
	}
	for key := range fields {
		if key != "before" && key != "packages" && key != "not_held" {
			return r, fmt.Errorf("it has the unknown key %.60q", key)
		}
	}
	err = json.Unmarshal([]byte(value.Raw), &r)
	hasObstacle := slices.Contains([]Obstacle{InstalledCopy, NoDates, Exemption}, r.Obstacle)
	if err != nil || r.HasCutOff() == hasObstacle {
		return r, errors.New(`it must hold either "before", a time such as 2030-06-30T12:00:00Z, or "not_held"`)
	}
	r.Before = r.Before.UTC()
	return r, nil
}
