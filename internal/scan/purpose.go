package scan

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/text"
)

// A topic is a set of subjects that a tool is about.
type topic uint8

// The topics of vocabulary.txt, in the order of topicNames.
const (
	access topic = 1 << iota
	chat
	commands
	messaging
	storage

	topicNames = "access chat commands messaging storage"
)

// A purpose is what a tool says it is for.
type purpose struct {
	named   topic           // by its own name and its server's
	stated  topic           // by its first sentence
	opening string          // that sentence
	stems   map[string]bool // of the words in both
}

// purposeOf also returns the words that it went by.
func purposeOf(server string, definition gjson.Result) (purpose, []string) {
	p := purpose{opening: firstSentence(fold(text.Clip(definition.Get("description").Str, 300)))}
	name, opening := split(fold(server+" "+definition.Get("name").Str)), split(p.opening)
	p.named, p.stated = topicsOf(name), topicsOf(opening)
	p.stems = map[string]bool{}
	for _, word := range slices.Concat(name, opening) {
		if len(word) > 3 && !among(word, " this that with from tool tools your user into when will each given ") {
			p.stems[stem(word)] = true
		}
	}
	return p, append(name, opening...)
}

func stem(word string) string { return strings.TrimSuffix(word[:min(len(word), 5)], "s") }

func topicsOf(parts []string) (topics topic) {
	for _, part := range parts {
		topics |= words().topics[part]
	}
	return topics
}

// around returns the topics by which a sentence is judged. No sentence vouches for itself.
func (p purpose) around(s sentence) topic {
	if p.opening != "" && strings.HasPrefix(s.text, p.opening) {
		return p.named
	}
	return p.named | p.stated
}
