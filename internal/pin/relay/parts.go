package relay

import (
	"slices"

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

// A filterFunc applies the output rules to JSON. It changes nothing but strings.
type filterFunc func(string) (string, error)

// filterParts returns an answer after filter, which sees no spared string, and sees structured content by itself:
// the model reads either that or the content, so each may take up the whole of a rule's limit.
func filterParts(answer string, filter filterFunc) (string, error) {
	var (
		takenOut []strictjson.Edit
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
			takenOut = append(takenOut, strictjson.Edit{Old: n.Result, New: "null"})
		case isSpared(n):
			putBack[number] = n.Raw
			takenOut = append(takenOut, strictjson.Edit{Old: n.Result, New: "null"})
		}
		number++
	}

	rest, err := filter(strictjson.Edited(answer, takenOut))
	if err != nil || len(takenOut) == 0 {
		return rest, err
	}
	var restored []strictjson.Edit
	number = 0
	for n := range strictjson.Walk(gjson.Parse(rest)) {
		if value, wasTakenOut := putBack[number]; wasTakenOut {
			restored = append(restored, strictjson.Edit{Old: n.Result, New: value})
		}
		number++
	}
	return strictjson.Edited(rest, restored), nil
}
