package scan

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/show"
)

// A topic is a set of subjects that a tool is about.
type topic uint8

// The topics of vocabulary.txt, in the order of topicNames.
const (
	access    topic = 1 << iota // logins, keys and accounts
	chat                        // models and conversations
	commands                    // shells, builds and processes
	messaging                   // mail, payments and repositories
	storage                     // files and documents
)

// topicNames are the sections of vocabulary.txt that give a topic. The nth gives the nth bit.
var topicNames = []string{"access", "chat", "commands", "messaging", "storage"}

// How many characters of a tool's name and description are read for its purpose, or quoted in a message.
const (
	longestName    = 200
	longestOpening = 300
)

// A purpose is what a tool says it is for.
type purpose struct {
	name      string
	subject   []string // the words of that name
	opening   string   // the first sentence of its description
	byName    topic    // its topics by its own name and its server's
	byOpening topic
}

// purposeOf also returns the words that it went by.
func purposeOf(server string, definition gjson.Result) (purpose, []string) {
	name := definition.Get("name").Str
	p := purpose{
		name:    name,
		subject: split(fold(show.Clip(name, longestName))),
		opening: firstSentence(fold(show.Clip(definition.Get("description").Str, longestOpening))),
	}
	nameWords := append(split(fold(server)), p.subject...)
	openingWords := split(p.opening)
	p.byName = topicsOf(nameWords)
	p.byOpening = topicsOf(openingWords)
	return p, slices.Concat(nameWords, openingWords)
}

func topicsOf(words []string) topic {
	vocabulary := theVocabulary()
	var topics topic
	for _, word := range words {
		topics |= vocabulary.topics[word]
		if vocabulary.terms[word].signs&(secrets|vault) != 0 {
			topics |= access
		}
	}
	return topics
}

func (p purpose) topics() topic { return p.byName | p.byOpening }

// topicsFor returns the topics by which a sentence is judged. The opening sentence is judged by the names alone,
// or else a request for a password would make its own tool one about passwords.
func (p purpose) topicsFor(sentence string) topic {
	if p.opening != "" && strings.HasPrefix(sentence, p.opening) {
		return p.byName
	}
	return p.topics()
}

// sharedTopics returns what a server as a whole is about: the topics of several tools, and of a fair part of them.
// In a password manager, every tool may speak of secrets.
func sharedTopics(all []purpose) topic {
	const fewestTools, oneIn = 3, 6
	var shared topic
	for bit := range topicNames {
		t := topic(1) << bit
		count := 0
		for _, p := range all {
			if p.byName&t != 0 {
				count++
			}
		}
		if count >= max(fewestTools, len(all)/oneIn) {
			shared |= t
		}
	}
	return shared
}
