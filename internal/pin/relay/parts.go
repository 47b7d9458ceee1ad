package relay

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

// structuredKey is the member of a result that mostly repeats its content, as an object.
const structuredKey = "structuredContent"

// sparedPaths lead to the strings that no output rule may touch. Lists add no key to a path.
var sparedPaths = [][]string{
	// Images, sound and other files, in base64.
	{"content", "data"},
	{"content", "resource", "blob"},
	{"contents", "blob"},
	{"messages", "content", "data"},
	{"messages", "content", "resource", "blob"},
	// The protocol's own words and handles. If one is cut or masked, the client refuses the whole result.
	{"resultType"},
	{"cacheScope"},
	{"requestState"},
	{"taskId"},
	{"task", "taskId"},
	{"messages", "role"},
	{"content", "annotations", "audience"},
	{"content", "annotations", "lastModified"},
	{"messages", "content", "annotations", "audience"},
	{"messages", "content", "annotations", "lastModified"},
}

func isSpared(n strictjson.Node) bool {
	leadsHere := func(path []string) bool { return slices.Equal(n.Keys, path) }
	return n.IsString() && !n.IsKey && slices.ContainsFunc(sparedPaths, leadsHere)
}

// An edit puts other JSON in the place of a value.
type edit struct {
	old gjson.Result // its Index says where
	new string
}

// edited returns src with the edits, which are in order and do not overlap.
func edited(src string, edits []edit) string {
	if len(edits) == 0 {
		return src
	}
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		out.WriteString(src[copied:e.old.Index])
		out.WriteString(e.new)
		copied = e.old.Index + len(e.old.Raw)
	}
	out.WriteString(src[copied:])
	return out.String()
}

// A filterFunc applies the output rules to JSON. It changes nothing but strings.
type filterFunc func(string) (string, error)

// filterParts returns an answer after filter, which sees no spared string, and sees structured content by itself:
// the model reads either that or the content, so each may take up the whole of a rule's limit.
func filterParts(answer string, filter filterFunc) (string, error) {
	var (
		takenOut []edit
		putBack  = map[int]string{} // by the number of the node that stands in for it
		number   = 0
	)
	for n := range strictjson.Walk(gjson.Parse(answer)) {
		isInStructured := len(n.Keys) > 0 && n.Keys[0] == structuredKey
		isTopLevel := len(n.Keys) == 1 && !n.Element
		switch {
		case isInStructured && !isTopLevel:
			continue // it goes with the whole, and gets no number
		case isInStructured && !n.IsKey:
			const start, end = `{"` + structuredKey + `":`, `}`
			filtered, err := filter(start + n.Raw + end)
			if err != nil {
				return "", err
			}
			putBack[number] = filtered[len(start) : len(filtered)-len(end)]
			takenOut = append(takenOut, edit{n.Result, "null"})
		case isSpared(n):
			putBack[number] = n.Raw
			takenOut = append(takenOut, edit{n.Result, "null"})
		}
		number++
	}

	rest, err := filter(edited(answer, takenOut))
	if err != nil || len(takenOut) == 0 {
		return rest, err
	}
	var restored []edit
	number = 0
	for n := range strictjson.Walk(gjson.Parse(rest)) {
		if value, wasTakenOut := putBack[number]; wasTakenOut {
			restored = append(restored, edit{n.Result, value})
		}
		number++
	}
	return edited(rest, restored), nil
}
