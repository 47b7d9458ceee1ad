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
	Transport     string            `json:"transport"`
	Command       []string          `json:"command,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	URL           string            `json:"url,omitempty"`
	Headers       map[string]string `json:"headers,omitempty"`
	HeadersHelper string            `json:"headers_helper,omitempty"`
}

// Launch returns the item for a server's entry, as it is written but without its secrets.
func Launch(m *machine.Machine, entry claude.Launch) Item { return launchAt(PlacesOf(m, m.Env), entry) }

// LaunchWithoutDotenv is Launch for someone who has no .env files. It reads none.
func LaunchWithoutDotenv(m *machine.Machine, entry claude.Launch) Item {
	here := &Places{secrets: secret.NewLive(m.Env)}
	here.add(m.Root, projectMark)
	here.add(m.Home, homeMark)
	return launchAt(here, entry)
}

func launchAt(here *Places, entry claude.Launch) Item {
	l := launch{
		Transport:     entry.Transport,
		Command:       maskWords(entry.Words()),
		Env:           mapValues(entry.Env, maskValue),
		URL:           maskInside(entry.URL),
		Headers:       mapValues(entry.Headers, maskValue),
		HeadersHelper: maskInside(entry.HeadersHelper),
	}

	// An entry reads the same wherever the session starts, so the start folder gets no placeholder of its own.
	// The values of .env files are masked word by word, since the program and its package must stay.
	places := cmp.Or(here.fromRoot, here).withoutDotenv()
	plain := l.withoutUnnamed(nil).json()
	it := newItem(KindLaunch, "", l.withoutUnnamed(here.dotenv).json(), places)
	// A pin may have been made without the .env files, with fewer masks, or in version 1.
	it.lessMasked = []gjson.Result{plain, l.json(), l.namesOnly()}
	return it.withPlainForm(canonical(plain, places))
}

// withoutUnnamed returns the launch without the secrets that no name gives away.
func (l launch) withoutUnnamed(dotenv *secret.Live) launch {
	mask := unnamedMask{dotenv: dotenv}
	l.Command = maskUnnamed(l.Command, dotenv)
	l.URL = mask.withoutDotenv(maskJoined(l.URL, maskInside))
	maskScript := func(script string) string { return maskUnnamedInside(maskArgument(script), dotenv) }
	l.HeadersHelper = maskUnnamedInside(maskJoined(l.HeadersHelper, maskScript), dotenv)
	l.Env = mapValues(l.Env, mask.setting)
	l.Headers = mapValues(l.Headers, mask.setting)
	return l
}

func mapValues(table map[string]string, change func(name, value string) string) map[string]string {
	changed := map[string]string{}
	for name, value := range table {
		changed[name] = change(name, value)
	}
	return changed
}

// json returns the definition, with the names of headers in lower case.
func (l launch) json() gjson.Result {
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(l.Headers)) {
		value := l.Headers[name]
		if earlier, twice := headers[strings.ToLower(name)]; twice {
			value = earlier + ", " + value
		}
		headers[strings.ToLower(name)] = value
	}
	l.Headers = headers
	data, _ := json.Marshal(l) // strings always encode
	return gjson.ParseBytes(data)
}

// namesOnly returns the definition as a pin of version 1 has it: with lists of names for variables and headers.
func (l launch) namesOnly() gjson.Result {
	old := struct {
		launch
		Env     []string `json:"env,omitempty"`
		Headers []string `json:"headers,omitempty"`
	}{launch: l, Env: slices.Sorted(maps.Keys(l.Env))}
	for name := range l.Headers {
		old.Headers = append(old.Headers, strings.ToLower(name))
	}
	slices.Sort(old.Headers)
	data, _ := json.Marshal(old)
	return gjson.ParseBytes(data)
}

// holdsSettings reports whether the item is a launch with variables or headers in a certain form.
func (it Item) holdsSettings(inForm func(gjson.Result) bool) bool {
	return it.Kind == KindLaunch && slices.ContainsFunc(gjson.GetMany(it.JSON, "env", "headers"), inForm)
}

func (it Item) lacksValues() bool { return it.holdsSettings(gjson.Result.IsArray) }

// LacksValues reports whether the pin has only the names of its launch's variables or headers.
func (p *Pin) LacksValues() bool {
	launch, _ := p.Find(KindLaunch, "")
	return launch.lacksValues()
}

// Masked returns a launch's command line or URL for a person to read: exact but for its secrets.
func Masked(entry claude.Launch) string {
	if entry.URL != "" {
		return maskJoined(maskInside(entry.URL), maskInside)
	}
	return show.ShellWords(maskUnnamed(maskWords(entry.Words()), nil)...)
}
