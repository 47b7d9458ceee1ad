package pin

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// launch is the definition of a launch item.
type launch struct {
	Transport     string   `json:"transport"`
	Command       []string `json:"command,omitempty"`
	Env           []string `json:"env,omitempty"` // names only
	URL           string   `json:"url,omitempty"`
	Headers       []string `json:"headers,omitempty"` // names only, in lower case
	HeadersHelper string   `json:"headers_helper,omitempty"`
}

// Launch returns the item for a server's entry, as it is written but without its secrets.
func Launch(m *machine.Machine, entry claude.Launch) Item {
	l := launch{
		Transport:     entry.Transport,
		Command:       maskWords(entry.Words()),
		Env:           slices.Sorted(maps.Keys(entry.Env)),
		URL:           maskInside(entry.URL),
		HeadersHelper: maskInside(entry.HeadersHelper),
	}
	for name := range entry.Headers {
		l.Headers = append(l.Headers, strings.ToLower(name))
	}
	slices.Sort(l.Headers)
	data, _ := json.Marshal(l) // strings always encode
	places := PlacesOf(m, m.Env)
	// An entry reads the same wherever the session starts, so the start folder gets no placeholder of its own.
	return newItem(KindLaunch, "", gjson.ParseBytes(data), cmp.Or(places.fromRoot, places))
}

// Masked returns a launch's command line or URL for a person to read: exact but for its secrets.
func Masked(entry claude.Launch) string {
	if entry.URL != "" {
		return maskInside(entry.URL)
	}
	return show.ShellWords(maskWords(entry.Words())...)
}
