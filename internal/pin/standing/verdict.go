// Package standing keeps, for one Claude Code session, how each server that is
// not relayed stands against its pin.
//
// The client keeps the definitions that it has loaded, so unapproved text counts
// until it is pinned or the client restarts, whatever the server serves later.
// A verdict holds no secret, and in its messages no text that a server wrote.
//
// A verdict is a JSON file, pins/SOURCE-NAME.json in the session's folder, with
// the keys that Verdict lists. One that may hold the prompt is in pins/held too.
package standing

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
	"hookpin/policy"
)

const version = 1

// ToolDiffers is the detail for a call to one tool that was changed or added.
const ToolDiffers = "this tool is not as it was approved"

// A Verdict is the outcome of one server's check.
type Verdict struct {
	Version int              `json:"version"`
	Name    string           `json:"name"`
	Source  string           `json:"source"`
	Time    int64            `json:"time"`  // when the check ended, in nanoseconds since 1970
	Stamp   string           `json:"stamp"` // of the pin file
	Status  policy.PinStatus `json:"status"`
	Detail  string           `json:"detail,omitempty"` // what differs, or the cause
	Hint    string           `json:"hint,omitempty"`
	Denial  string           `json:"denial,omitempty"` // by [servers]
	Broken  bool             `json:"broken,omitempty"` // the pin cannot be read

	// Partial is set if only some tools or prompts differ.
	Partial bool `json:"partial,omitempty"`
	// Tools holds the client's names of the tools that match the pin, each between spaces.
	Tools string `json:"tools,omitempty"`

	// Exposed is set if the model may read text of this server's that nobody approved.
	Exposed bool `json:"exposed,omitempty"`
	// Loaded holds the hashes of that text, between spaces, as far as it is known.
	Loaded string `json:"loaded,omitempty"`
	// Launch is the hash of the launch; Trusted that of all that was served when it last matched its pin.
	Launch  string `json:"launch,omitempty"`
	Trusted string `json:"trusted,omitempty"`
}

// decode is on the path of every call, so it does without reflection.
func decode(data []byte) (v Verdict, ok bool) {
	object, err := strictjson.Parse(string(data))
	if err != nil {
		return v, false
	}
	for key, value := range object.ForEach {
		v.set(key.Str, value)
	}
	return v, v.Version == version && v.Status >= policy.PinOK && v.Status <= policy.PinUnverified
}

func (v *Verdict) set(key string, value gjson.Result) {
	switch key {
	case "version":
		v.Version = int(value.Int())
	case "name":
		v.Name = value.Str
	case "source":
		v.Source = value.Str
	case "time":
		v.Time = value.Int()
	case "stamp":
		v.Stamp = value.Str
	case "status":
		v.Status = policy.PinStatus(min(value.Uint(), 255))
	case "detail":
		v.Detail = value.Str
	case "hint":
		v.Hint = value.Str
	case "denial":
		v.Denial = value.Str
	case "broken":
		v.Broken = value.Bool()
	case "partial":
		v.Partial = value.Bool()
	case "tools":
		v.Tools = value.Str
	case "exposed":
		v.Exposed = value.Bool()
	case "loaded":
		v.Loaded = value.Str
	case "launch":
		v.Launch = value.Str
	case "trusted":
		v.Trusted = value.Str
	}
}

// Server returns the server that v is about.
func (v Verdict) Server() policy.Server { return policy.Server{Name: v.Name, Source: v.Source} }

// Offers reports whether the tool of this name, as the client spells it, matches the pin.
func (v Verdict) Offers(tool string) bool {
	return !strings.Contains(tool, " ") && strings.Contains(v.Tools, " "+tool+" ")
}

// Of returns how a call to a tool stands, and why. The tool "" stands for the server's resources.
func (v Verdict) Of(tool string) (policy.PinStatus, string) {
	switch {
	case v.Status != policy.PinOK && !v.Partial:
		return v.Status, v.Detail
	case tool == "" || v.Offers(tool):
		return policy.PinOK, ""
	}
	return policy.PinChanged, ToolDiffers
}

// of turns a check's result into a verdict.
func of(r *Result) Verdict {
	v := Verdict{
		Version: version, Name: r.Server.Name, Source: r.Server.Source, Time: time.Now().UnixNano(), Stamp: r.Stamp,
		Status: r.Status, Denial: r.Objection, Broken: r.Broken, Launch: r.Launch.Hash, Detail: r.Drift.String(),
	}
	switch r.Status {
	case policy.PinOK:
		v.Tools, v.Trusted = matching(r), r.Served.Hash()
	case policy.PinChanged:
		if v.Partial = !r.Drift.Whole(); v.Partial {
			v.Tools = matching(r)
		}
		for _, c := range r.Drift {
			v.Loaded += " " + c.Served.Hash
		}
		v.Exposed = r.Drift.Unapproved()
	case policy.PinUnpinned:
		// A personal server is the person's own choice, and follows them into every project.
		if v.Exposed = r.Server.Source == claude.Project && r.Launch.Hash != ""; v.Exposed {
			v.Loaded = r.Launch.Hash
		}
	case policy.PinUnverified:
		if r.Cause != nil {
			v.Detail, v.Hint, _ = strings.Cut(mcp.Cause(r.Cause), "\nhint: ")
		}
		// A server that cannot be listed most likely gave the client nothing either. These two were never asked.
		v.Exposed = r.Broken || errors.Is(r.Cause, errUnapproved) && r.Server.Starts
	}
	v.Exposed = v.Exposed || v.Denial != ""
	return v
}

// matching returns Verdict.Tools. The client spells several names alike and
// calls the first, so a spelling counts only if every tool behind it matches.
func matching(r *Result) string {
	differs := map[string]bool{}
	for _, c := range r.Drift {
		if c.Served.Kind == pin.KindTool {
			differs[claude.ToolName(r.Server.Name, c.Served.Name)] = true
		}
	}
	var names []string
	for _, it := range r.Served.Of(pin.KindTool) {
		if name := claude.ToolName(r.Server.Name, it.Name); !differs[name] {
			names = append(names, name)
		}
	}
	return " " + strings.Join(names, " ") + " "
}

// after corrects v, a new check, by what an earlier one says that the client has loaded.
func (v Verdict) after(earlier Verdict, r *Result) Verdict {
	if earlier.Denial != "" && earlier.Launch != v.Launch {
		earlier.Stamp = v.Stamp
		return earlier // the denied launch is the one that runs
	}
	if v.Trusted == "" {
		v.Trusted = earlier.Trusted
	}
	if v.Trusted != "" && v.Denial == "" && !earlier.Exposed && (r.Served == nil || r.Served.Hash() == v.Trusted) {
		// Only the pin has moved, as on another branch. What the model reads was approved.
		v.Exposed, v.Loaded = false, ""
		return v
	}
	if r.Pinned != nil && r.Pinned.Script {
		return v // it has no hashes to look for
	}
	pinned := map[string]bool{}
	if r.Pinned != nil {
		for _, it := range r.Pinned.Items {
			pinned[it.Hash] = true
		}
	}
	for hash := range strings.FieldsSeq(v.Loaded) {
		pinned[hash] = true // v accounts for these itself
	}
	stale := slices.DeleteFunc(strings.Fields(earlier.Loaded), func(hash string) bool { return pinned[hash] })
	if len(stale) == 0 {
		return v
	}
	v.Exposed, v.Loaded = true, v.Loaded+" "+strings.Join(stale, " ")
	if r.Pinned != nil {
		v.Status, v.Partial, v.Tools = policy.PinChanged, false, ""
		v.Detail, v.Hint = "this session has loaded definitions that the pin does not hold", "restart Claude Code"
	}
	return v
}
