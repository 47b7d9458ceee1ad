package audit

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
)

// A Shape is the top-level arguments of a call, in their order.
type Shape []Argument

// An Argument is what the log keeps of one top-level argument of a call.
type Argument struct {
	Name string
	// Kind is null, boolean, number, string, url, path, encoded, array or
	// object. The last two are followed by "+path" and "+encoded" if they hold such a string.
	Kind string
}

// The kinds of string that reports look out for.
const (
	KindPath    = "path"
	KindEncoded = "encoded"
)

const (
	maxExamined = 8192 // how much of a string decides its kind
	maxAddress  = 4096 // a longer string is no URL or path

	minEncoded     = 200 // letters and digits; more than any digest or id has
	minEncodedLine = 60  // encoders wrap their lines at this length or more
)

// SetInput records the hash, size and shape of a call's input, which strictjson.Check has accepted.
func (e *Entry) SetInput(input string) {
	e.InputSHA256 = hexSHA256(input)
	e.InputBytes = strictjson.CompactSize(input)
	e.Shape = shapeOf(gjson.Parse(input))
}

// hexSHA256 hashes s through a small buffer. For 16 MiB that takes 8.7 ms, against 11.3 ms and a copy for []byte(s).
func hexSHA256(s string) string {
	hash := sha256.New()
	buffer := bufio.NewWriter(hash)
	_, _ = buffer.WriteString(s) // a hash does not fail
	_ = buffer.Flush()
	return hex.EncodeToString(hash.Sum(nil))
}

func shapeOf(input gjson.Result) Shape {
	if !input.IsObject() {
		return nil
	}
	var shape Shape
	for key, member := range strictjson.RawMembers(input) {
		value := gjson.Parse(examinedPart(member.Raw))
		shape = append(shape, Argument{Name: key.Str, Kind: kindOf(value) + kindsWithin(value)})
		if len(shape) == maxItems {
			break
		}
	}
	return shape
}

// examinedPart cuts a long JSON string, well after the part that decides its kind.
// Unescaping all of 1 MB would take 20 million instructions.
func examinedPart(raw string) string {
	const enough = 2 * maxExamined * len(`\u0000`)
	if len(raw) > enough && raw[0] == '"' {
		return raw[:enough] // gjson reads a string that is not closed to its end
	}
	return raw
}

// kindsWithin returns "+path", "+encoded", both or neither, for the strings at any depth in an array or object.
func kindsWithin(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return ""
	}
	var path, encoded string
	for node := range strictjson.Walk(value) {
		if node.IsKey {
			continue
		}
		switch kindOf(node.Result) {
		case KindPath:
			path = "+" + KindPath
		case KindEncoded:
			encoded = "+" + KindEncoded
		}
	}
	return path + encoded
}

func kindOf(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return stringKind(v.Str[:min(len(v.Str), maxExamined)])
	case v.Type == gjson.Number:
		return "number"
	case v.IsBool():
		return "boolean"
	case v.IsArray():
		return "array"
	case v.IsObject():
		return "object"
	}
	return "null"
}

func stringKind(s string) string {
	switch {
	case isEncoded(s):
		return KindEncoded
	case len(s) > maxAddress || strings.ContainsRune(s, '\n'):
		return "string"
	case strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://"):
		return "url"
	case isPath(s):
		return KindPath
	}
	return "string"
}

// isPath is strict, since "/help" and "// a comment" are ordinary text.
func isPath(s string) bool {
	word, _, _ := strings.Cut(s, " ")
	for _, prefix := range [...]string{"~/", "./", "../", `..\`, "file://"} {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	if len(word) <= len(`C:\`) {
		return false
	}
	onDrive := strings.HasPrefix(word[1:], `:\`)
	fromRoot := strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "//")
	belowTopFolder := fromRoot && strings.Contains(word[1:], "/")
	return onDrive || belowTopFolder
}

// isEncoded reports whether s has a long run of base64 or hex anywhere.
func isEncoded(s string) bool {
	var run encodedRun
	for _, c := range []byte(s) {
		switch {
		case spelling.IsDigit(c):
			run.digits++
		case spelling.IsLetter(c):
			run.letters++
		case strings.IndexByte("+/=_-", c) >= 0:
			run.others++
		case c == '\n' && run.length() >= minEncodedLine:
			run.others++
		default:
			run = encodedRun{}
		}
		if run.looksEncoded() {
			return true
		}
	}
	return false
}

// An encodedRun counts the characters of a stretch that could be base64 or hex.
type encodedRun struct{ letters, digits, others int }

func (r encodedRun) length() int { return r.letters + r.digits + r.others }

// looksEncoded tells encoded data from a long word, a long number and a row of dashes.
func (r encodedRun) looksEncoded() bool {
	const (
		minPercentEach = 5  // of letters, and of digits
		minPercentBoth = 90 // of the two together
	)
	both := r.letters + r.digits
	return both >= minEncoded &&
		min(r.letters, r.digits) >= r.length()*minPercentEach/100 &&
		both >= r.length()*minPercentBoth/100
}
