package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
)

// A listRole says what it does to a rule if a list matches more, or less.
type listRole struct {
	grows, shrinks Direction

	// These tell which entries that are gained, or lost, make no difference. They may be nil.
	hadAlready, hasStill func(entry string) bool
}

var (
	passing  = listRole{grows: Loosens, shrinks: Tightens}
	stopping = listRole{grows: Tightens, shrinks: Loosens}
)

const (
	allowListIsRemoved = "the allow list is removed, so all that no other list names passes"
	allowListIsNew     = "it gets an allow list"
)

// list compares a list as a set. An exception does the opposite of an entry.
func (c *comparison) list(key string, before, after []string, role listRole) {
	gained, gainedExceptions := splitExceptions(lacking(after, before))
	lost, lostExceptions := splitExceptions(lacking(before, after))
	var narrower []string
	if role.hadAlready != nil {
		all := slices.Clone(gained)
		gained = slices.DeleteFunc(gained, role.hadAlready)
		narrower = lacking(all, gained)
	}
	if role.hasStill != nil {
		lost = slices.DeleteFunc(lost, role.hasStill)
	}
	for _, part := range []struct {
		direction   Direction
		note        func(d Direction, key, summary string, values ...string)
		verb        string
		one, plural string
		entries     []string
	}{
		{role.grows, c.note, "gains", "entry", "entries", gained},
		{role.shrinks, c.note, "gains", "exception", "exceptions", gainedExceptions},
		{role.shrinks, c.noteLoss, "loses", "entry", "entries", lost},
		{role.grows, c.noteLoss, "loses", "exception", "exceptions", lostExceptions},
		{Neutral, c.note, "gains", "entry that was covered", "entries that were covered", narrower},
	} {
		noun := part.plural
		if len(part.entries) == 1 {
			noun = part.one
		}
		if len(part.entries) > 0 {
			summary := fmt.Sprintf("%s %s %d %s", key, part.verb, len(part.entries), noun)
			part.note(part.direction, key, summary, part.entries...)
		}
	}
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// lacking returns those of texts that others lacks, sorted.
func lacking(texts, others []string) []string {
	others = sortedSet(others)
	return slices.DeleteFunc(sortedSet(texts), func(text string) bool {
		_, found := slices.BinarySearch(others, text)
		return found
	})
}

func splitExceptions(texts []string) (entries, exceptions []string) {
	for _, text := range texts {
		if strings.HasPrefix(text, "!") {
			exceptions = append(exceptions, text)
		} else {
			entries = append(entries, text)
		}
	}
	return entries, exceptions
}

// maxCovering bounds the globs that each entry is compared with. Beyond it, an entry counts as not covered.
const maxCovering = 100

// coveredBy returns a test for whether some list without exceptions matches every tool that an entry does.
// Names of Claude Code's own tools stand for each other, so a glob is trusted to cover only MCP tools.
func coveredBy(lists ...[]string) func(entry string) bool {
	names := map[string]bool{}
	var globs []glob.Pattern
	for _, list := range lists {
		entries, exceptions := splitExceptions(list)
		if exceptions != nil {
			continue
		}
		for _, text := range entries {
			names[text] = true
			pattern, err := parseToolPattern(text)
			if err == nil && strings.Contains(text, "*") && len(globs) < maxCovering {
				globs = append(globs, pattern)
			}
		}
	}
	return func(entry string) bool {
		if names[entry] || names["*"] {
			return true
		}
		pattern, err := parseToolPattern(entry)
		covers := func(wide glob.Pattern) bool { return wide.Covers(&pattern) }
		return err == nil && strings.HasPrefix(entry, "mcp__") && slices.ContainsFunc(globs, covers)
	}
}

// toolList is list for a key that names the tools which a rule is about. Its exceptions hold for all its entries.
func (c *comparison) toolList(key string, before, after []string, grows Direction) {
	spelledOut := func(texts []string) (all, entries []string) {
		entries, exceptions := splitExceptions(texts)
		if entries == nil && exceptions != nil {
			entries = []string{"*"}
		}
		return slices.Concat(entries, exceptions), entries
	}
	before, _ = spelledOut(before)
	after, entries := spelledOut(after)
	c.list(key, before, after, listRole{grows: grows, shrinks: Loosens, hasStill: coveredBy(entries)})
}

// A position is the last table that has an entry, in the earlier rule and in the later one.
type position struct{ before, after int }

// reach compares which exceptions hold for which entries, among those that both rules have.
// An exception reaches its own table and the earlier ones, so moving either to another file can change an answer.
func (c *comparison) reach(key listKey, before, after *Rule) {
	was, is := lastTables(before, key), lastTables(after, key)
	entries, exceptions := map[position]bool{}, map[position]bool{}
	for text, table := range was {
		later, isKept := is[text]
		switch {
		case !isKept:
		case strings.HasPrefix(text, "!"):
			exceptions[position{table, later}] = true
		default:
			entries[position{table, later}] = true
		}
	}
	for entry := range entries {
		for exception := range exceptions {
			reached, reaches := exception.before >= entry.before, exception.after >= entry.after
			if reached != reaches {
				c.note(MayLoosen, key.String(), "an exception to "+key.String()+
					" holds for other entries, since one of them moved to another file")
				return
			}
		}
	}
}

// lastTables returns the last table that has each entry of a list. An allow entry that is an exception has "!!".
func lastTables(r *Rule, key listKey) map[string]int {
	tables := map[string]int{}
	for i, t := range r.written() {
		for _, text := range [...][]string{t.Allow, t.Approve, t.Ask, t.Deny}[key] {
			tables[text] = i
		}
		if key >= askList && r.AllowExcepts() {
			for _, text := range t.Allow {
				tables["!!"+text] = i
			}
		}
	}
	return tables
}
