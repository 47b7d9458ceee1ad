package strictjson

import (
	"strings"

	"github.com/tidwall/gjson"
)

// An Edit puts other JSON in the place of a value that Walk has yielded.
type Edit struct {
	Old gjson.Result // its Index says where
	New string
}

// Edited returns src with the edits, which are in order and do not overlap. Every other byte stays as it was.
func Edited(src string, edits []Edit) string {
	if len(edits) == 0 {
		return src
	}
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		out.WriteString(src[copied:e.Old.Index])
		out.WriteString(e.New)
		copied = e.Old.Index + len(e.Old.Raw)
	}
	out.WriteString(src[copied:])
	return out.String()
}
