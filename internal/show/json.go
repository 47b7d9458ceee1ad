package show

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// JSON returns what encoding/json wrote, with the same value but with nothing that acts on a terminal or a CI runner.
// That package leaves U+009B and direction overrides as they are.
func JSON(text string) string {
	if strings.Contains(text, "#") {
		text = runnerCommand().ReplaceAllString(text, `$3\u005b`) // no line of JSON starts with a colon
	}
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
