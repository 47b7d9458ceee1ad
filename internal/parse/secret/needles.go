package secret

import (
	"encoding/binary"
	"strings"
)

// A needle is one spelling of a live secret. It has at least Shortest bytes.
type needle struct{ text, variable string }

// A needleIndex finds all needles in one pass over a text.
// With 12 secrets, BenchmarkMegabyte takes 1.9 ms on prose, and 13 ms with one strings.Index for each needle.
//
// A gram is four bytes of a needle. The index has one for each of a needle's first stride offsets,
// so a search that looks up the text at every stride bytes meets a gram of each needle that is there.
type needleIndex struct {
	all     []needle
	grams   []gram  // grams[noGram] is not used
	buckets []int32 // for each hash, the index of a gram that has it, or noGram
}

type gram struct {
	needle int32 // an index into all
	offset int32 // where in that needle it starts
	next   int32 // the index of another gram with the same hash, or noGram
}

const (
	gramSize = 4
	stride   = Shortest - gramSize + 1
	noGram   = 0

	bucketsPerGram = 16 // so many that most text meets an empty one
)

func newNeedleIndex(needles []needle) needleIndex {
	count := len(needles) * stride
	x := needleIndex{all: needles, grams: make([]gram, 1, 1+count), buckets: make([]int32, count*bucketsPerGram)}
	for i, n := range needles {
		for offset := range stride {
			bucket := hash(n.text[offset:], len(x.buckets))
			x.grams = append(x.grams, gram{needle: int32(i), offset: int32(offset), next: x.buckets[bucket]})
			x.buckets[bucket] = int32(len(x.grams) - 1)
		}
	}
	return x
}

func (x *needleIndex) find(s string) []Match {
	var matches []Match
	buckets := x.buckets
	for i := 0; i+gramSize <= len(s); i += stride {
		for at := buckets[hash(s[i:i+gramSize], len(buckets))]; at != noGram; at = x.grams[at].next {
			g := x.grams[at]
			n := x.all[g.needle]
			if start := i - int(g.offset); start >= 0 && strings.HasPrefix(s[start:], n.text) {
				matches = append(matches, Match{Start: start, End: start + len(n.text), Name: n.variable, Live: true})
			}
		}
	}
	return matches
}

// hash maps the gram at the start of s to one of size buckets, by Knuth's multiplicative method.
func hash(s string, size int) uint64 {
	const goldenRatio = 2654435761 // as a fraction of 1<<32
	mixed := binary.LittleEndian.Uint32([]byte(s[:gramSize])) * goldenRatio
	return uint64(mixed) * uint64(size) >> 32
}
