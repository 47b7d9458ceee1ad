package claude

import (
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
	// The client would expand the one, and the relay would take the other for a flag.
	if s.Name == "" || strings.Contains(s.Name, "${") || strings.HasPrefix(s.Name, "-") {
		return "", errors.New("its name cannot be given on a command line")
	}
	entry, err := s.unwrapped()
	if err != nil {
		return "", err
	}
	var raws []string
	for _, word := range s.RelayWords(via, flags...) {
		raws = append(raws, strictjson.Quote(word))
	}
	program, added := raws[0], raws[1:len(raws)-len(s.Launch.Args)]
	if s.Launch.Transport == mcp.Stdio {
		added[len(added)-1] = entry.Get("command").Raw
		entry.Replace(program, "command")
	} else {
		if entry.Get("command").Exists() || entry.Get("args").Exists() || entry.Get("env").Exists() {
			return "", errors.New("it has command, args or env beside its url, which would start to count")
		}
		if kind := entry.Get("type").Raw; kind != strictjson.Quote(s.Launch.Transport) {
			entry.Add(typeKey, kind)
		}
		entry.Replace(`"stdio"`, "type")
		entry.Add("command", program)
	}
	if entry.Get("args").Exists() {
		entry.Prepend(added, "args")
	} else {
		entry.Add("args", "["+strings.Join(added, ", ")+"]")
	}
	return entry.String(), nil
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
	added := len(entry.Get("args").Array()) - len(s.Launch.Args)
	last := entry.Get("args", strconv.Itoa(added-1)).Raw
	for range added {
		if entry.Remove("args", "0") {
			entry.Remove("args")
		}
	}
	if s.Launch.Transport == mcp.Stdio {
		entry.Replace(last, "command")
		return entry, nil
	}
	kind := strictjson.Quote(s.Launch.Transport)
	if kept := entry.Get(typeKey); kept.Exists() {
		kind = kept.Raw
	}
	if entry.Get("type").Exists() {
		entry.Replace(kind, "type")
	} else {
		entry.Add("type", kind)
	}
	if !entry.Get("url").Exists() {
		entry.Add("url", last)
	}
	for _, key := range []string{"args", "command", typeKey} {
		entry.Remove(key)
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
	edits = slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return a.Server.entry.Index - b.Server.entry.Index })
	body := strings.TrimPrefix(src, "\ufeff")
	var b strings.Builder
	b.WriteString(src[:len(src)-len(body)])
	done := 0
	for _, edit := range edits {
		old := edit.Server.entry
		if old.Index < done || old.Index > len(body) || !strings.HasPrefix(body[old.Index:], old.Raw) {
			return "", errors.New("it changed while hookpin was reading it")
		}
		b.WriteString(body[done:old.Index] + edit.Entry)
		done = old.Index + len(old.Raw)
	}
	return b.String() + body[done:], nil
}
