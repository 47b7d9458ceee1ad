package secret

import (
	"strings"

	"hookpin/internal/parse/spelling"
)

const (
	// keyLine is the least base64 that tells a key from a mention of its first line.
	keyLine = 40
	// keyHeaders is the room for lines such as "DEK-Info: …" before the key itself.
	keyHeaders = 300
)

// privateKeys finds PEM, OpenSSH, PGP and PuTTY keys, whole or cut short.
func privateKeys(s string) []Match {
	pem := keysBetween(s, "-----BEGIN", "-----END", pemLabelLength)
	putty := keysBetween(s, "Private-Lines: ", "Private-MAC: ", hexadecimal.span)
	return append(pem, putty...)
}

// keysBetween finds the keys from the marker opening to the marker closing. labelLength measures the label
// that follows either marker, and returns 0 if it is not that of a private key.
func keysBetween(s, opening, closing string, labelLength func(string) int) []Match {
	var matches []Match
	for start := strings.Index(s, opening); start >= 0; {
		bodyStart := start + len(opening)
		block, _, hasNext := strings.Cut(s[bodyStart:], opening)
		body, afterClosing, closed := strings.Cut(block, closing)
		if length := keyMaterialEnd(body); length > 0 && labelLength(block) > 0 {
			if closed {
				length = len(body) + len(closing) + labelLength(afterClosing)
			}
			matches = append(matches, Match{Start: start, End: bodyStart + length, Name: "private key"})
		}
		if !hasNext {
			break
		}
		start = bodyStart + len(block)
	}
	return matches
}

// pemLabelLength measures a label such as " RSA PRIVATE KEY-----", which has "+" for its spaces in a URL.
func pemLabelLength(s string) int {
	const longest, dashes = 50, "-----"
	label, _, ok := strings.Cut(s[:min(len(s), longest)], dashes)
	if !ok || !spelling.Contains(label, "PRIVATE KEY", "PRIVATE+KEY") {
		return 0
	}
	return len(label) + len(dashes)
}

// keyMaterialEnd returns where the lines of base64 near the start of body end, or
// 0 if there are none. Quotes, escapes or line numbers may lie between them.
func keyMaterialEnd(body string) int {
	end := 0
	for i := 0; i < len(body) && i < end+keyHeaders; i++ {
		line := body[i : i+base64Std.span(body[i:])]
		i += len(line)
		if len(line) < keyLine {
			continue
		}
		hasBegun := end > 0
		if hasBegun || canBeginKey(line) {
			end = i
		}
	}
	return end
}

func canBeginKey(line string) bool { return looksGenerated(line) && !isExampleToken(line[:keyLine]) }
