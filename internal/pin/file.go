package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// A pin file has the lowest version that can express it, so that an older hookpin reads all that it can.
const (
	firstVersion = 1
	// secondVersion adds the release, variants, and the values of variables and headers.
	secondVersion = 2
)

// ErrNewer is the cause when a later hookpin wrote a pin.
var ErrNewer = errors.New("a newer hookpin wrote it")

// document is the pin file, for writing. It is read with gjson, since encoding/json
// would not notice a key that stands twice, and would take one in another letter case.
type document struct {
	Version      int              `json:"version"`
	Server       string           `json:"server"`
	Owner        string           `json:"owner,omitempty"`
	ReviewBy     string           `json:"review_by,omitempty"`
	Accepted     []string         `json:"accepted_findings,omitempty"`
	Release      Release          `json:"release,omitzero"`
	Launch       entry            `json:"launch"`
	Instructions entry            `json:"instructions,omitzero"`
	Tools        map[string]entry `json:"tools"`
	Prompts      map[string]entry `json:"prompts,omitempty"`
}

// An entry is one item in the pin file.
type entry struct {
	Definition    json.RawMessage `json:"definition"`
	Hash          string          `json:"hash"`
	WithoutDotenv string          `json:"hash_without_dotenv,omitempty"`
	Variants      []entry         `json:"variants,omitempty"`
	Optional      bool            `json:"optional,omitempty"`
}

func entryOf(it Item) entry {
	e := entry{Definition: json.RawMessage(it.JSON), Hash: it.Hash, WithoutDotenv: it.withoutDotenv}
	e.Optional = it.Optional
	for _, variant := range it.Variants {
		e.Variants = append(e.Variants, entryOf(variant))
	}
	return e
}

// documentKeys are the keys of a document.
var documentKeys = []string{
	"version", "server", "owner", "review_by", "accepted_findings", "release",
	"launch", "instructions", "tools", "prompts",
}

// namesakeMark and a number follow the key of a name that is served twice. Only the history holds such keys.
const namesakeMark = "\x00"

// indent is one level of indentation in the pin file.
const indent = "  "

// Encode returns the pin file: sorted, indented, and with nothing invisible in it.
func (p *Pin) Encode() ([]byte, error) {
	unsorted, err := json.Marshal(p.document())
	if err != nil {
		return nil, err
	}
	value, err := strictjson.Parse(string(unsorted))
	if err != nil {
		return nil, fmt.Errorf("the pin could not be read back: %w", err)
	}
	compact := form{readable: true}.append(nil, value)
	// Indenting can make a long list deep in a definition 200 times as large, so the size is checked first.
	if int64(len(compact))+indentationSize(value, 0) >= maxFile {
		return nil, fmt.Errorf("the pin would be %w: the limit is %d MiB", files.ErrTooLarge, maxFileMiB)
	}
	var out bytes.Buffer
	err = json.Indent(&out, compact, "", indent)
	return append(out.Bytes(), '\n'), err
}

func (p *Pin) version() int {
	launch, _ := p.Find(KindLaunch, "")
	if p.Release.IsZero() && !p.HasVariants() && !launch.holdsSettings(gjson.Result.IsObject) {
		return firstVersion
	}
	return secondVersion
}

func (p *Pin) document() document {
	doc := document{
		Version:  p.version(),
		Release:  p.Release,
		Server:   p.Server,
		Owner:    p.Owner,
		ReviewBy: p.ReviewBy,
		Accepted: p.Accepted,
		Tools:    map[string]entry{},
		Prompts:  map[string]entry{},
	}
	for i, it := range p.Items {
		e := entryOf(it)
		key := it.Name
		if i > 0 && p.Items[i-1].key() == it.key() {
			key += namesakeMark + strconv.Itoa(i)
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
	return doc
}

// indentationSize returns at most how much white space json.Indent adds to a value at some depth.
func indentationSize(value gjson.Result, depth int) int64 {
	if value.Type != gjson.JSON {
		return 0
	}
	newLine := func(depth int) int64 { return int64(len("\n") + depth*len(indent)) }
	size := newLine(depth) // before the closing bracket
	for _, member := range value.ForEach {
		size += newLine(depth+1) + indentationSize(member, depth+1)
		if value.IsObject() {
			size++ // the space after the colon
		}
	}
	return size
}

// Decode reads a pin file or a script pin. A definition that disagrees with its
// hash is an error: a reviewer reads the definition, but the check trusts the hash.
func Decode(data []byte) (*Pin, error) {
	src, err := files.Decode(data)
	if err != nil {
		return nil, err
	}
	value, err := strictjson.Parse(src)
	if err != nil && strings.Contains(src, "\n<<<<<<< ") {
		return nil, errors.New("it holds a merge conflict")
	}
	if err != nil {
		return nil, err
	}
	fields, err := strictjson.Fields(value)
	if err != nil {
		return nil, err
	}
	switch written := fields["version"]; {
	case written.Type != gjson.Number:
		return decodeScript(fields)
	case written.Num > secondVersion:
		return nil, fmt.Errorf("it has version %.20s: %w", written.Raw, ErrNewer)
	case written.Num != firstVersion && written.Num != secondVersion:
		return nil, fmt.Errorf("there is no version %.20s", written.Raw)
	}
	return decodeDocument(fields)
}

// decodeDocument reads the top-level fields of a pin file.
func decodeDocument(fields map[string]gjson.Result) (*Pin, error) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(documentKeys, key) {
			return nil, fmt.Errorf("it has the unknown key %.60q", key)
		}
	}
	// In these four, a value of the wrong type counts as empty.
	p := &Pin{Server: validText(fields["server"].Str), Owner: validText(fields["owner"].Str)}
	p.ReviewBy = fields["review_by"].Str
	_ = json.Unmarshal([]byte(fields["accepted_findings"].Raw), &p.Accepted)
	if _, err := time.Parse(time.DateOnly, p.ReviewBy); err != nil && fields["review_by"].Exists() {
		return nil, errors.New("review_by is not a date such as 2027-06-30")
	}
	release, err := decodeRelease(fields["release"])
	if err != nil {
		return nil, fmt.Errorf("release: %w", err)
	}
	p.Release = release
	for kind, key := range [...]string{
		KindLaunch: "launch", KindInstructions: "instructions", KindTool: "tools", KindPrompt: "prompts",
	} {
		if err := p.addEntries(Kind(kind), fields[key]); err != nil {
			return nil, err
		}
	}
	p.Sort()
	if _, ok := p.Find(KindLaunch, ""); !ok {
		return nil, errors.New("it has no launch")
	}
	return p, nil
}

// addEntries adds the items of one kind. value is one entry, or for tools and prompts an object of them by name.
func (p *Pin) addEntries(kind Kind, value gjson.Result) error {
	if !value.Exists() {
		return nil
	}
	if !kind.hasName() {
		return p.addEntry(kind, "", value)
	}
	entries, err := strictjson.Fields(value)
	if err != nil {
		return fmt.Errorf("%ss: %w", kind, err)
	}
	p.Items = slices.Grow(p.Items, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := p.addEntry(kind, validText(key), entries[key]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pin) addEntry(kind Kind, key string, value gjson.Result) error {
	const maxShown = 80
	it, err := checkedItem(kind, key, value, kind != KindLaunch)
	if err != nil {
		label := Item{Kind: kind, Name: key}.String()
		return fmt.Errorf("%s: %w", show.Line(show.Clip(label, maxShown)), err)
	}
	p.Items = append(p.Items, it)
	return nil
}

// checkedItem returns the item of an entry whose key, definition and hash agree.
// If mayVary is set, the entry may have variants and be optional.
func checkedItem(kind Kind, key string, value gjson.Result, mayVary bool) (Item, error) {
	fields, err := strictjson.Fields(value)
	if err != nil {
		return Item{}, err
	}
	definition := fields["definition"]
	it := Item{Kind: kind, JSON: canonical(definition, nil), Hash: fields["hash"].Str}
	it.withoutDotenv = fields["hash_without_dotenv"].Str
	delete(fields, "hash_without_dotenv")
	if kind.hasName() {
		it.Name = validText(definition.Get("name").Str)
	}
	var variants []gjson.Result
	if mayVary {
		it.Optional = fields["optional"].Type == gjson.True
		variants = fields["variants"].Array()
		delete(fields, "optional")
		delete(fields, "variants")
	}
	switch {
	case len(fields) != 2 || !definition.Exists():
		return Item{}, errors.New(`it must hold "definition" and "hash", and nothing else`)
	case key != it.Name && !strings.HasPrefix(key, it.Name+namesakeMark):
		return Item{}, errors.New("its definition has another name")
	case it.Hash != hash(it.JSON):
		return Item{}, errors.New("its text and its hash disagree")
	}
	for _, member := range variants {
		variant, err := checkedItem(kind, key, member, false)
		if err != nil {
			return Item{}, fmt.Errorf("a variant: %w", err)
		}
		it.Variants = append(it.Variants, variant)
	}
	return it, nil
}
