package scan

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/show"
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
	name    string
	subject []string // the words of that name
	named   topic    // by its own name and its server's
	stated  topic    // by its first sentence
	opening string   // that sentence
}

// purposeOf also returns the words that it went by.
func purposeOf(server string, definition gjson.Result) (purpose, []string) {
	p := purpose{name: definition.Get("name").Str, opening: firstSentence(fold(show.Clip(definition.Get("description").Str, 300)))}
	p.subject = split(fold(show.Clip(p.name, 200)))
	name, opening := append(split(fold(server)), p.subject...), split(p.opening)
	p.named, p.stated = topicsOf(name), topicsOf(opening)
	return p, append(name, opening...)
}

func topicsOf(parts []string) (topics topic) {
	for _, part := range parts {
		topics |= words().topics[part]
		if words().phrases[part].signs&(secrets|vault) != 0 {
			topics |= access
		}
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

// sharedTopics returns what a server as a whole is about: the topics of several
// tools, and of a fair part of them. In a password manager, every tool may speak of secrets.
func sharedTopics(all []purpose) (shared topic) {
	for t := access; t <= storage; t <<= 1 {
		count := 0
		for _, p := range all {
			if p.named&t != 0 {
				count++
			}
		}
		if count >= max(3, len(all)/6) {
			shared |= t
		}
	}
	return shared
}
