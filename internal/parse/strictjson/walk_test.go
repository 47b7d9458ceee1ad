package strictjson

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

var roots = []string{
	`{}`, `"text"`, `[{"a":1}]`, `{"a":1,"a":2}`, `{"a":1,"\u0061":2}`,
	` { "a\n" : "b\"" , "c" : [ 1 , { "d" : null } ] , "e" : { "f" : true } } `,
}

func TestWalkOftenYieldsWhatWalkDoes(t *testing.T) {
	first := func(limit int, nodes iter.Seq[Node]) (seen []string) {
		for n := range nodes {
			seen = append(seen, fmt.Sprintf("%#v", n))
			if len(seen) == limit {
				break
			}
		}
		return seen
	}
	for _, src := range roots {
		root := gjson.Parse(src)
		often := WalkOften(root)
		for _, limit := range []int{1, 2, 100, 100} {
			if got, want := first(limit, often), first(limit, Walk(root)); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", src, got, want)
			}
		}
	}
}

func TestCheckObjectAgreesWithFields(t *testing.T) {
	for _, src := range roots {
		_, want := Fields(gjson.Parse(src))
		if got := CheckObject(gjson.Parse(src)); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", src, got, want)
		}
	}
}

// FuzzRawMembers holds the members against those that gjson finds, with their places. Invalid text must only end.
func FuzzRawMembers(f *testing.F) {
	seeds := []string{`[ ]`, `[-1e5,true,"\\",[[]],{"":{}}]`, `{"\ud83d\ude00":"\ud800\u0041\/\b"}`, `{"a":"\`, `{"`}
	for _, seed := range append(seeds, roots...) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		root := gjson.Parse(src)
		var got, want []string
		for key, value := range RawMembers(root) {
			got = append(got, fmt.Sprintf("%q %d %#v", key.Str, key.Index, decoded(value)))
		}
		if Check(src) != nil || root.Type != gjson.JSON {
			return
		}
		for key, value := range root.ForEach {
			want = append(want, fmt.Sprintf("%q %d %#v", key.Str, key.Index, value))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
