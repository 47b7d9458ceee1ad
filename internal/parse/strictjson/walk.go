package strictjson

import (
	"iter"
	"sync"

	"github.com/tidwall/gjson"
)

// A Node is one value, or one key, of a JSON text. Its Index says where in the text it starts.
type Node struct {
	gjson.Result
	Keys    []string // the keys that lead to it; arrays add none
	IsKey   bool
	Element bool // it stands directly in an array
}

// Key returns the last of the keys that lead to the node, if there is one.
func (n Node) Key() string {
	if len(n.Keys) == 0 {
		return ""
	}
	return n.Keys[len(n.Keys)-1]
}

// IsString reports whether the node is a string or a key.
func (n Node) IsString() bool { return n.Type == gjson.String }

// IsEmpty is the function IsEmpty for a node.
func (n Node) IsEmpty() bool { return IsEmpty(n.Result) }

// Text is the function Text for a node.
func (n Node) Text() string { return Text(n.Result) }

// Walk yields every key and value in root, which must come from Parse. A key
// that stands twice is yielded twice. An array or object comes after its
// content. A node's Keys are only valid until the next node.
func Walk(root gjson.Result) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		walk(rootNode(root), yield)
	}
}

// WalkOften is Walk for a root that is walked several times. It keeps the members of an object,
// so that a long argument is unescaped only once.
func WalkOften(root gjson.Result) iter.Seq[Node] {
	if !root.IsObject() {
		return Walk(root)
	}
	type member struct{ key, value gjson.Result }
	members := sync.OnceValue(func() (all []member) {
		for key, value := range RawMembers(root) {
			all = append(all, member{key, decoded(value)})
		}
		return all
	})
	return func(yield func(Node) bool) {
		n := rootNode(root)
		for _, m := range members() {
			if !walkMember(n, m.key, m.value, yield) {
				return
			}
		}
		yield(n)
	}
}

func rootNode(root gjson.Result) Node { return Node{Result: root, Keys: make([]string, 0, 8)} }

func walk(n Node, yield func(Node) bool) (more bool) {
	for key, value := range RawMembers(n.Result) {
		if !walkMember(n, key, decoded(value), yield) {
			return false
		}
	}
	return yield(n)
}

func walkMember(parent Node, key, value gjson.Result, yield func(Node) bool) (more bool) {
	if parent.IsArray() {
		return walk(Node{Result: value, Keys: parent.Keys, Element: true}, yield)
	}
	keys := append(parent.Keys, key.Str) //nolint:gocritic // See Walk: a node's Keys do not outlast it.
	return yield(Node{Result: key, Keys: keys, IsKey: true}) && walk(Node{Result: value, Keys: keys}, yield)
}
