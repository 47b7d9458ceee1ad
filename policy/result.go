package policy

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// labelKeys are the keys whose values say what a result is, rather than hold its content.
var labelKeys = []string{
	"type", "mode", "status", "media_type", "mimeType", "filePath", "uri", "url",
	"codeText", "cell_type", "edit_mode", "agentId", "agentType",
}

// longestLabel keeps content that hides under such a key from being spared.
const longestLabel = 1024

// leftOut stands for a text of which nothing is left, since the API refuses an empty block.
const leftOut = "[left out by hookpin]"

// replaceStrings returns JSON with each string that change alters written anew,
// and every other byte as it was, so that a result keeps its tool's shape.
func replaceStrings(src string, change func(n strictjson.Node) string) string {
	var edits []strictjson.Edit
	for n := range strictjson.Walk(gjson.Parse(src)) {
		if !n.IsString() || isEncodedMedia(n) {
			continue
		}
		if changed := change(n); changed != n.Str {
			edits = append(edits, strictjson.Edit{Old: n.Result, New: strictjson.Quote(changed)})
		}
	}
	return strictjson.Edited(src, edits)
}

// isEncodedMedia reports whether a string is the content of an image or PDF.
func isEncodedMedia(n strictjson.Node) bool {
	if n.IsKey {
		return false
	}
	return slices.Equal(n.Keys, []string{"source", "data"}) || slices.Equal(n.Keys, []string{"file", "base64"})
}

// rewriteTexts applies change to every text of a result.
func rewriteTexts(result string, change func(string) string) string {
	return replaceStrings(result, func(n strictjson.Node) string {
		text := n.Str
		// A structured result is JSON inside a string, where escapes would hide things. It stays JSON.
		if spelling.HasPrefix(text, "{", "[") && strictjson.Check(text) == nil {
			text = replaceStrings(text, func(inner strictjson.Node) string { return change(inner.Str) })
		}
		changed := change(text)
		if changed == "" && text != "" && n.Key() == "text" {
			return leftOut
		}
		return changed
	})
}

// cutResult keeps the first limit bytes of a result's text, and says what is left out.
func cutResult(result string, limit int) string {
	if len(result) <= limit || gjson.Get(result, "isImage").Bool() {
		return result
	}
	notice := "\n[hookpin cut this result after " + show.Count(limit, "byte") + ". Ask for less at a time.]"
	room := limit
	return replaceStrings(result, func(n strictjson.Node) string {
		if !isContent(n) || n.Str == leftOut || isStructuredWord(n) {
			return n.Str
		}
		roomBefore := room
		room -= len(strings.TrimSuffix(n.Str, "…"+notice)) // the hook does not cut again what the relay has cut
		switch {
		case room >= 0:
			return n.Str
		case roomBefore < 0:
			return leftOut
		}
		return show.Clip(n.Str, roomBefore) + notice
	})
}

// isContent tells a result's text from its keys, its labels and the prompt that a subagent was given.
func isContent(n strictjson.Node) bool {
	isLabel := slices.Contains(labelKeys, n.Key()) && len(n.Str) < longestLabel
	return n.Str != "" && !n.IsKey && !isLabel && n.Key() != "prompt"
}

// isStructuredWord reports whether a string may be an enum's value or a date in an MCP result, as the relay sees it.
// The client checks those against the tool's schema, and would refuse the whole result if one were cut.
func isStructuredWord(n strictjson.Node) bool {
	const longestWord = 64
	isStructured := len(n.Keys) > 0 && n.Keys[0] == "structuredContent"
	return isStructured && len(n.Str) <= longestWord && !strings.Contains(n.Str, " ")
}
