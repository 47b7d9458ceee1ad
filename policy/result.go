package policy

import (
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// replaceStrings returns JSON with each string that change alters written anew,
// and every other byte as it was, so that a result keeps its tool's shape.
func replaceStrings(src string, change func(n strictjson.Node, s string) string) string {
	var b strings.Builder
	done := 0
	for n := range strictjson.Walk(gjson.Parse(src)) {
		if !n.IsString() || isEncodedMedia(n) {
			continue
		}
		s := n.Text()
		if changed := change(n, s); changed != s {
			b.WriteString(src[done:n.Index])
			b.WriteString(strictjson.Quote(changed))
			done = n.Index + len(n.Raw)
		}
	}
	if done == 0 {
		return src
	}
	return b.String() + src[done:]
}

// isEncodedMedia reports whether a string is the content of an image or PDF.
func isEncodedMedia(n strictjson.Node) bool {
	return !n.IsKey && (slices.Equal(n.Keys, []string{"source", "data"}) || slices.Equal(n.Keys, []string{"file", "base64"}))
}

// rewriteTexts applies change to every text of a result. A structured
// result is JSON inside a string, where escapes would hide things; it stays JSON.
func rewriteTexts(result string, change func(string) string) string {
	return replaceStrings(result, func(n strictjson.Node, s string) string {
		if inner := (gjson.Result{Type: gjson.JSON, Raw: s}); (inner.IsObject() || inner.IsArray()) && strictjson.Check(s) == nil {
			s = replaceStrings(s, func(_ strictjson.Node, inner string) string { return change(inner) })
		}
		if changed := change(s); changed != "" || s == "" || n.Key() != "text" {
			return changed
		}
		return leftOut
	})
}

// leftOut stands for a text of which nothing is left, since the API refuses an empty block.
const leftOut = "[left out by hookpin]"

// cut keeps the first max bytes of a result's text, and says what is left out.
func (r outputRule) cut(result string) string {
	if r.max == math.MaxInt || len(result) <= r.max || gjson.Get(result, "isImage").Bool() {
		return result
	}
	left, noticed := r.max, false
	return replaceStrings(result, func(n strictjson.Node, s string) string {
		if n.IsKey || isLabel(n.Key()) && len(s) < 1024 || n.Key() == "prompt" {
			return s
		}
		if left -= len(s); left >= 0 || s == "" {
			return s
		}
		if noticed {
			return leftOut
		}
		noticed = true
		return show.Clip(s, left+len(s)) + "\n[hookpin cut this result after " + show.Count(r.max, "byte") + ". Ask for less at a time.]"
	})
}

// isLabel tells the keys whose values say what a result is, rather than hold its content.
func isLabel(key string) bool {
	switch key {
	case "type", "mode", "status", "media_type", "mimeType", "filePath", "uri", "url", "codeText", "cell_type", "edit_mode", "agentId", "agentType":
		return true
	}
	return false
}
