package claude

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/jsonedit"
	"hookpin/internal/parse/strictjson"
)

// typeKey keeps a remote entry's "type" while it is wrapped, if that was not the usual spelling.
const typeKey = "unwrappedType"

// Entry returns the server's entry as its file spells it.
func (s Server) Entry() string { return s.entry.Raw }

// Via returns the words that run hookpin in a relayed entry.
func (s Server) Via() []string { return s.via }

// Wrap returns the server's entry with the command line of RelayWords. Unwrap
// gives back the same bytes.
func (s Server) Wrap(via []string, flags ...string) (string, error) {
	if !utf8.ValidString(s.Name + s.Entry()) {
		// The words that are copied into its arguments would come out differently.
		return "", errors.New("its entry is not UTF-8; save the file as UTF-8")
	}
	// The client would expand a "${", and the relay would take a leading "-" for a flag.
	if s.Name == "" || strings.Contains(s.Name, "${") || strings.HasPrefix(s.Name, "-") {
		return "", errors.New("its name cannot be given on a command line")
	}
	entry, err := s.unwrapped()
	if err != nil {
		return "", err
	}
	var words []string // as JSON
	for _, word := range s.RelayWords(via, flags...) {
		words = append(words, strictjson.Quote(word))
	}
	program := words[0]
	newArgs := words[1 : len(words)-len(s.Launch.Args)] // they go before the server's own
	if s.Launch.Transport == mcp.Stdio {
		newArgs[len(newArgs)-1] = entry.Get("command").Raw // as it is spelled, for Unwrap to put back
		entry.Replace(program, "command")
	} else if err := makeStdio(entry, s.Launch, program); err != nil {
		return "", err
	}
	if entry.Get("args").Exists() {
		entry.Prepend(newArgs, "args")
	} else {
		entry.Add("args", "["+strings.Join(newArgs, ", ")+"]")
	}
	return entry.String(), nil
}

// makeStdio turns a remote server's entry into one that runs program, which is given as JSON.
func makeStdio(entry *jsonedit.Doc, launch Launch, program string) error {
	if entry.Get("command").Exists() || entry.Get("args").Exists() || entry.Get("env").Exists() {
		return errors.New("it has command, args or env beside its url, which would start to count")
	}
	if spelled := entry.Get("type").Raw; spelled != strictjson.Quote(launch.Transport) {
		entry.Add(typeKey, spelled)
	}
	entry.Replace(`"stdio"`, "type")
	addHandOver(entry, launch)
	entry.Add("command", program)
	return nil
}

// makeRemote undoes makeStdio. url, given as JSON, is for an entry that was wrapped by hand and has none.
func makeRemote(entry *jsonedit.Doc, launch Launch, url string) {
	spelled := cmp.Or(entry.Get(typeKey).Raw, strictjson.Quote(launch.Transport))
	if entry.Get("type").Exists() {
		entry.Replace(spelled, "type")
	} else {
		entry.Add("type", spelled)
	}
	if !entry.Get("url").Exists() {
		entry.Add("url", url)
	}
	for _, key := range []string{"args", "command", typeKey} {
		entry.Remove(key)
	}
	if len(launch.Env) == 0 { // it has only what addHandOver wrote
		entry.Remove("env")
	}
}

// Unwrap returns the server's entry without the relay.
func (s Server) Unwrap() (string, error) {
	entry, err := s.unwrapped()
	if err != nil {
		return "", err
	}
	return entry.String(), nil
}

func (s Server) unwrapped() (*jsonedit.Doc, error) {
	if s.Problem != nil && !s.Relayed {
		return nil, s.Problem
	}
	entry, err := jsonedit.Parse(s.entry.Raw)
	if err != nil || !s.Relayed {
		return entry, err
	}
	relayArgs := len(entry.Get("args").Array()) - len(s.Launch.Args)
	target := entry.Get("args", strconv.Itoa(relayArgs-1)).Raw // the server's command or URL
	for range relayArgs {
		addedByWrap := entry.Remove("args", "0") // true once a list that Wrap added is empty
		if addedByWrap {
			entry.Remove("args")
		}
	}
	if s.Launch.Transport == mcp.Stdio {
		entry.Replace(target, "command")
	} else {
		makeRemote(entry, s.Launch, target)
	}
	return entry, nil
}

// An Edit is a new entry for a server.
type Edit struct {
	Server Server
	Entry  string
}

// Rewrite returns src, the content of the servers' file, with their new entries.
func Rewrite(src string, edits []Edit) (string, error) {
	if _, err := jsonedit.Parse(src); err != nil {
		return "", errors.New("it is not plain JSON in UTF-8")
	}
	byOffset := func(a, b Edit) int { return cmp.Compare(a.Server.entry.Index, b.Server.entry.Index) }
	// The entries' offsets count from after the byte order mark.
	const byteOrderMark = "\ufeff"
	var out strings.Builder
	body, hasMark := strings.CutPrefix(src, byteOrderMark)
	if hasMark {
		out.WriteString(byteOrderMark)
	}
	copied := 0
	for _, edit := range slices.SortedFunc(slices.Values(edits), byOffset) {
		old := edit.Server.entry
		isInPlace := copied <= old.Index && old.Index <= len(body) && strings.HasPrefix(body[old.Index:], old.Raw)
		if !isInPlace {
			return "", errors.New("it changed while hookpin was reading it")
		}
		out.WriteString(body[copied:old.Index] + edit.Entry)
		copied = old.Index + len(old.Raw)
	}
	return out.String() + body[copied:], nil
}
