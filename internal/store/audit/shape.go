package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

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
	minEncoded = 200  // longer than any digest or id
	looked     = 8192 // how much of a string decides its kind
)

// SetInput records the hash, size and shape of a call's input, which jsonv.Check has accepted.
func (e *Entry) SetInput(input string) {
	// The input can be 64 MiB, and the hash only reads it.
	sum := sha256.Sum256(unsafe.Slice(unsafe.StringData(input), len(input)))
	e.InputSHA256 = hex.EncodeToString(sum[:])
	e.InputBytes = strictjson.CompactSize(input)
	e.Shape = nil
	var hasPath, hasEncoded bool // within the argument that is being walked
	for n := range strictjson.Walk(gjson.Parse(input)) {
		if n.IsKey || len(n.Keys) == 0 {
			continue
		}
		kind := kindOf(n.Result)
		if len(n.Keys) > 1 || n.Element {
			hasPath, hasEncoded = hasPath || kind == KindPath, hasEncoded || kind == KindEncoded
			continue
		}
		if hasPath {
			kind += "+" + KindPath
		}
		if hasEncoded {
			kind += "+" + KindEncoded
		}
		if e.Shape, hasPath, hasEncoded = append(e.Shape, Argument{n.Keys[0], kind}), false, false; len(e.Shape) == maxItems {
			break
		}
	}
}

func kindOf(v gjson.Result) string {
	switch v.Raw[0] {
	case 'n':
		return "null"
	case 't', 'f':
		return "boolean"
	case '"':
		return stringKind(v.Str[:min(len(v.Str), looked)])
	case '[':
		return "array"
	case '{':
		return "object"
	}
	return "number"
}

func stringKind(s string) string {
	switch {
	case isEncoded(s):
		return KindEncoded
	case len(s) > 4096 || strings.ContainsRune(s, '\n'):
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
	return len(word) > 3 && (word[1:3] == `:\` || word[0] == '/' && word[1] != '/' && strings.Contains(word[2:], "/"))
}

// isEncoded reports whether s begins with, or after a few words has, a long
// run of base64 or hex.
func isEncoded(s string) bool {
	run, letters, digits := 0, 0, 0
	for _, c := range []byte(s) {
		switch {
		case isDigit(c):
			digits++
		case isLetter(c):
			letters++
		case c == '\n' && run >= 60, strings.IndexByte("+/=_-", c) >= 0: // encoders wrap lines at 60 or more
		default:
			run, letters, digits = -1, 0, 0
		}
		if run++; letters+digits >= minEncoded && digits >= run/20 && letters >= run/20 && letters+digits >= run*9/10 {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
