package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// version is that of the pin file and of the history.
const version = 1

// ErrNewer is the cause when a later hookpin wrote a pin.
var ErrNewer = errors.New("a newer hookpin wrote it")

// document is the pin file.
type document struct {
	Version      int              `json:"version"`
	Server       string           `json:"server"`
	Owner        string           `json:"owner,omitempty"`
	ReviewBy     string           `json:"review_by,omitempty"`
	Accepted     []string         `json:"accepted_findings,omitempty"`
	Launch       entry            `json:"launch"`
	Instructions entry            `json:"instructions,omitzero"`
	Tools        map[string]entry `json:"tools"`
	Prompts      map[string]entry `json:"prompts,omitempty"`
}

type entry struct {
	Definition json.RawMessage `json:"definition"`
	Hash       string          `json:"hash"`
}

// Encode returns the pin file: sorted, indented, and with nothing invisible in it.
func (p *Pin) Encode() ([]byte, error) {
	doc := document{
		Version: version, Server: p.Server, Owner: p.Owner, ReviewBy: p.ReviewBy, Accepted: p.Accepted,
		Tools: map[string]entry{}, Prompts: map[string]entry{},
	}
	for i, it := range p.Items {
		e, key := entry{json.RawMessage(it.JSON), it.Hash}, it.Name
		if i > 0 && compareItems(p.Items[i-1], it) == 0 {
			key = fmt.Sprintf("%s\x00%d", key, i) // only in the history of what was served
		}
		switch it.Kind {
		case KindLaunch:
			doc.Launch = e
		case KindInstructions:
			doc.Instructions = e
		case KindTool:
			doc.Tools[key] = e
		case KindPrompt:
			doc.Prompts[key] = e
		}
	}
	compact, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	if _, err := strictjson.Parse(string(compact)); err != nil {
		return nil, fmt.Errorf("the pin could not be read back: %w", err)
	}
	compact = form{readable: true}.append(nil, gjson.ParseBytes(compact), false)
	if indentedSize(compact) >= maxFile {
		return nil, fmt.Errorf("the pin would be %w: the limit is %d MiB", files.ErrTooLarge, maxFile>>20)
	}
	var out bytes.Buffer
	err = json.Indent(&out, compact, "", "  ")
	return append(out.Bytes(), '\n'), err
}

// indentedSize bounds what json.Indent makes of compact JSON, which for a long list deep down is 200 times as much.
func indentedSize(compact []byte) (size int64) {
	depth, quoted := int64(0), false
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
			size += 4 * depth
		case c == ']' || c == '}':
			depth--
		case c == ',':
			size += 2*depth + 1
		case c == ':':
			size++
		}
	}
	return size + int64(len(compact))
}

// Decode reads a pin file, ours or the Python script's. A definition that
// disagrees with its hash is an error: a reviewer reads the one, and the check
// would trust the other.
func Decode(data []byte) (*Pin, error) {
	src, err := files.Decode(data)
	if err != nil {
		return nil, err
	}
	value, err := strictjson.Parse(src)
	if err != nil {
		if strings.Contains(src, "\n<<<<<<< ") {
			err = errors.New("it holds a merge conflict")
		}
		return nil, err
	}
	fields, err := strictjson.Fields(value)
	switch {
	case err != nil:
		return nil, err
	case fields["version"].Type != gjson.Number:
		return decodeScript(fields)
	case fields["version"].Num > version:
		return nil, fmt.Errorf("it has version %.20s: %w", fields["version"].Raw, ErrNewer)
	case fields["version"].Num != version:
		return nil, fmt.Errorf("there is no version %.20s", fields["version"].Raw)
	}
	p := &Pin{}
	for key, field := range value.ForEach {
		if err := p.decodeField(key.Str, field); err != nil {
			return nil, err
		}
	}
	p.Sort()
	if _, ok := p.Find(KindLaunch, ""); !ok {
		return nil, errors.New("it has no launch")
	}
	return p, nil
}

func (p *Pin) decodeField(key string, value gjson.Result) error {
	switch key {
	case "version":
	case "server":
		p.Server = value.Str
	case "owner":
		p.Owner = value.Str
	case "review_by":
		p.ReviewBy = value.String()
		if _, err := time.Parse(time.DateOnly, p.ReviewBy); err != nil {
			return errors.New("review_by is not a date such as 2027-06-30")
		}
	case "accepted_findings":
		for _, accepted := range value.Array() {
			p.Accepted = append(p.Accepted, accepted.Str)
		}
	case "launch":
		return p.decodeEntry(KindLaunch, "", value)
	case "instructions":
		return p.decodeEntry(KindInstructions, "", value)
	case "tools":
		return p.decodeEntries(KindTool, value)
	case "prompts":
		return p.decodeEntries(KindPrompt, value)
	default:
		return fmt.Errorf("it has the unknown key %.60q", key)
	}
	return nil
}

func (p *Pin) decodeEntries(kind Kind, object gjson.Result) error {
	if _, err := strictjson.Fields(object); err != nil {
		return fmt.Errorf("%ss: %w", kind, err)
	}
	for key, value := range object.ForEach {
		if err := p.decodeEntry(kind, decodeString(key), value); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pin) decodeEntry(kind Kind, key string, value gjson.Result) error {
	fields, err := strictjson.Fields(value)
	it := Item{Kind: kind, JSON: canonical(fields["definition"], nil), Hash: fields["hash"].Str}
	if kind >= KindTool {
		it.Name = decodeString(fields["definition"].Get("name"))
	}
	switch {
	case err != nil:
	case len(fields) != 2 || it.JSON == "":
		err = errors.New(`it must hold "definition" and "hash", and nothing else`)
	case key != it.Name && !strings.HasPrefix(key, it.Name+"\x00"):
		err = errors.New("its definition has another name")
	case it.Hash != hash(it.JSON):
		err = errors.New("its text and its hash disagree")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", show.Line(show.Clip(Item{Kind: kind, Name: key}.String(), 80)), err)
	}
	p.Items = append(p.Items, it)
	return nil
}

// decodeScript reads {"tool": "SHA-256 in hex", …}.
func decodeScript(fields map[string]gjson.Result) (*Pin, error) {
	p := &Pin{Script: true}
	for name, value := range fields {
		sum := strings.ToLower(value.Str)
		if len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
			return nil, errors.New("it has no version, and is not a table of tools and their SHA-256")
		}
		p.Items = append(p.Items, Item{Kind: KindTool, Name: name, Hash: sum})
	}
	p.Sort()
	return p, nil
}
