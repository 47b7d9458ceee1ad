package files

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's bytes as UTF-8, honouring and dropping a byte order mark.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return decoded, err
}
