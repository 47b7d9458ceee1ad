package strictjson

import (
	"iter"
	"strings"
)

// A Node is one value, or one key, of a JSON text.
type Node struct {
	Value
	Start   int      // where Raw starts in the text
	Keys    []string // the keys that lead to it; arrays add none
	IsKey   bool
	Element bool // it stands directly in an array
}

// Key returns the last of the keys that lead to the node, if there is one.
func (n *Node) Key() string {
	if len(n.Keys) == 0 {
		return ""
	}
	return n.Keys[len(n.Keys)-1]
}

// Walk yields every key and value of src, which Check must have accepted, in
// one pass; nested calls of gjson's ForEach would take one for each level.
// An array or object comes after its content. The node is reused.
func Walk(src string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		var (
			open []int // where the enclosing arrays and objects start
			keys []string
			n    Node
		)
		for i, isKey := 0, false; i < len(src); i++ {
			start := i
			switch src[i] {
			case ' ', '\t', '\r', '\n', ':':
				continue
			case '{':
				keys = append(keys, "")
				fallthrough
			case '[':
				open = append(open, i)
				fallthrough
			case ',':
				isKey = src[open[len(open)-1]] == '{'
				continue
			case '}':
				keys = keys[:len(keys)-1]
				fallthrough
			case ']':
				start, open, isKey = open[len(open)-1], open[:len(open)-1], false
			case '"':
				i = stringEnd(src, i)
			default:
				for i+1 < len(src) && strings.IndexByte(",]} \t\r\n", src[i+1]) < 0 {
					i++
				}
			}
			n = Node{Value: Value{src[start : i+1]}, Start: start, Keys: keys, IsKey: isKey, Element: len(open) > 0 && src[open[len(open)-1]] == '['}
			if isKey {
				keys[len(keys)-1], isKey = n.Text(), false
			}
			if !yield(&n) {
				return
			}
		}
	}
}
