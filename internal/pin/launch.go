package pin

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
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

	here := PlacesOf(m, m.Env)
	// An entry reads the same wherever the session starts, so the start folder gets no placeholder of its own.
	// The values of .env files are masked word by word, since the program and its package must stay.
	places := cmp.Or(here.fromRoot, here).withoutDotenv()
	plain := l.withoutUnnamed(nil).json()
	it := newItem(KindLaunch, "", l.withoutUnnamed(here.dotenv).json(), places)
	it.lessMasked = []gjson.Result{plain, l.json()}
	return it.withPlainForm(canonical(plain, places))
}

// withoutUnnamed returns the launch without the secrets that no name gives away.
func (l launch) withoutUnnamed(dotenv *secret.Live) launch {
	l.Command = maskUnnamed(l.Command, dotenv)
	l.URL = unnamedMask{dotenv: dotenv}.withoutDotenv(l.URL)
	l.HeadersHelper = maskUnnamedInside(l.HeadersHelper, dotenv)
	return l
}

func (l launch) json() gjson.Result {
	data, _ := json.Marshal(l) // strings always encode
	return gjson.ParseBytes(data)
}

// Masked returns a launch's command line or URL for a person to read: exact but for its secrets.
func Masked(entry claude.Launch) string {
	if entry.URL != "" {
		return maskInside(entry.URL)
	}
	return show.ShellWords(maskUnnamed(maskWords(entry.Words()), nil)...)
}
