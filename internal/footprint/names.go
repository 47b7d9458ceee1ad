package footprint

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// These tables say what an argument holds, by the words of its name. Most are
// matched against the last word, so "savePath" and "file_paths" both hold paths.
var (
	pathWords = []string{
		"filename", "pathname", "dirname", "directory", "directorie", "folder", "cwd",
		"destination", "dest", "dst", "attachment",
	}
	pathEndings  = []string{"path", "file", "dir"}
	notPathWords = []string{"profile", "xpath", "jsonpath"} // though they have such an ending
	// These may as well hold a CSS selector or a branch, so their value must look like a path.
	maybePathWords = []string{"source", "src", "target", "output", "out", "root", "workspace"}
	// Anywhere in the name of a path, these make it one that is written.
	outputWords = []string{
		"out", "output", "outfile", "outdir", "dest", "destination", "dst", "target", "save", "write", "export",
		"download", "local",
	}
	// With one of these in its name, a path only says where a tool works: remove_task does not remove projectRoot.
	contextWords = []string{"project", "repo", "repository", "root", "workspace", "cwd"}
	// After such a word, as in "saveTo", these make the value a path if it looks like one.
	directionWords = []string{"to", "as", "into", "location"}
	// A tool that requires such an argument has its paths there, and not on this machine.
	otherPlaceWords = []string{"repo", "repository", "pod"}
	// Beside an argument of one of these names, "/" is the root of a repository, site or cookie.
	otherRootArguments = []string{"repo", "project_id", "url", "domain", "method", "value"}

	urlWords = []string{"url", "urls", "uri", "uris", "href", "webhook"}

	recipientWords = []string{
		"to", "cc", "bcc", "recipient", "attendee", "invitee", "guest", "participant", "assignee",
		"forward", "email", "mailto", "replyto", "channel",
	}
	senderWords = []string{"from", "sender", "in"} // the first word of a name, as in "in_reply_to"
	proseWords  = []string{"body", "subject", "text", "html", "content", "comment", "description", "note", "query"}
	// These hold the ids of other messages, which look like addresses.
	messageIDWords = []string{"message", "thread", "references"}

	// These follow the word that says what is held, as in "file_list".
	collectionWords = []string{"list", "array"}
)

// longestName bounds the work on a key, which is repeated for every value under it.
// No server has a longer name for an argument.
const longestName = 256

// ShortName returns as much of an argument's name as is ever looked at: its end.
func ShortName(key string) string { return key[max(0, len(key)-longestName):] }

// wordsOf splits an argument's name, such as savePath or file_paths, into lower-case words.
func wordsOf(name string) []string { return spelling.Words(ShortName(name)) }

// subjectWord returns the word of a name that says what the argument holds.
func subjectWord(words []string) string {
	n := len(words)
	switch {
	case n == 0:
		return ""
	case n > 1 && slices.Contains(collectionWords, words[n-1]):
		return words[n-2]
	}
	return words[n-1]
}

func singular(word string) string { return strings.TrimSuffix(word, "s") }

// A certainty says how surely an argument's name makes it a path.
type certainty uint8

const (
	notPath certainty = iota
	maybePath
	surelyPath
)

func pathCertainty(name string) certainty {
	words := wordsOf(name)
	word := singular(subjectWord(words))
	isFileName := word == "name" && len(words) > 1 && words[len(words)-2] == "file"
	isOutputDirection := slices.Contains(directionWords, subjectWord(words)) && hasAny(words, outputWords)
	switch {
	case slices.Contains(maybePathWords, word), isOutputDirection:
		return maybePath
	case slices.Contains(notPathWords, word):
		return notPath
	case slices.Contains(pathWords, word), spelling.HasSuffix(word, pathEndings...), isFileName:
		return surelyPath
	}
	return notPath
}

// NamesPath reports whether an argument of this name is taken for a path.
func NamesPath(name string) bool { return pathCertainty(name) != notPath }

func namesURL(name string) bool { return slices.Contains(urlWords, subjectWord(wordsOf(name))) }

func isRecipientWord(word string) bool { return slices.Contains(recipientWords, singular(word)) }

// NamesRecipient reports whether an argument of this name is taken to hold recipients.
func NamesRecipient(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || slices.Contains(senderWords, words[0]) {
		return false
	}
	switch last := subjectWord(words); last {
	case "id", "ids":
		return isRecipientWord(words[0]) && words[0] != "email" // an email's id names a message
	case "address", "addresses":
		return slices.ContainsFunc(words, isRecipientWord)
	default:
		return isRecipientWord(last)
	}
}

// namesOnlyRecipients reports whether every value of an argument so named is a recipient, address or not.
func namesOnlyRecipients(name string) bool {
	words := wordsOf(name)
	if len(words) == 1 {
		return isRecipientWord(words[0])
	}
	return slices.Equal(words, []string{"channel", "id"})
}

// namesOutput reports whether an argument of this name says where a tool puts its result.
func namesOutput(name string) bool { return hasAny(wordsOf(name), outputWords) }

// namesOtherPlace reports whether an argument of this name holds a repository or a pod, and not a local path to one.
func namesOtherPlace(name string) bool {
	words := wordsOf(name)
	if slices.Equal(words, []string{"project", "id"}) {
		return true // GitLab's name for a repository
	}
	return hasAny(words, otherPlaceWords) && !NamesPath(name)
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
