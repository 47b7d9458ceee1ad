package claude

import (
	"iter"

	"github.com/tidwall/gjson"
)

// field returns the value at path. Of two equal keys it takes the last, as Claude Code does. gjson's Get would
// take the first, and strictjson.Fields would refuse the object: either would hide a server that the client starts.
func field(value gjson.Result, path ...string) gjson.Result {
	for _, name := range path {
		var found gjson.Result
		for key, member := range members(value) {
			if key.Str == name {
				found = member
			}
		}
		value = found
	}
	return value
}

// fields returns an object's members as field would, in one pass.
// Each call of field would unescape a registration's long command again.
func fields(object gjson.Result) map[string]gjson.Result {
	all := map[string]gjson.Result{}
	for key, member := range members(object) {
		all[key.Str] = member
	}
	return all
}

// members yields the keys and values of an object, and nothing for any other value.
func members(object gjson.Result) iter.Seq2[gjson.Result, gjson.Result] {
	if !object.IsObject() {
		return gjson.Result{}.ForEach
	}
	return object.ForEach
}

// stringsOf returns the strings in an array, and nil for any other value.
func stringsOf(array gjson.Result) []string {
	if !array.IsArray() {
		return nil
	}
	var all []string
	for _, item := range array.ForEach {
		if item.Type == gjson.String {
			all = append(all, item.Str)
		}
	}
	return all
}

func isStringList(value gjson.Result) bool {
	return value.IsArray() && len(stringsOf(value)) == len(value.Array())
}
