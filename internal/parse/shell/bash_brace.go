package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// maxSequence is how many items {1..n} may have. More count as one unknown item.
const maxSequence = 256

// wordParts is one word of the script, not yet expanded.
type wordParts = []syntax.WordPart

// expandBraces returns the words that a{b,c} and {1..3} stand for.
func (a *analyzer) expandBraces(w *syntax.Word) []wordParts {
	split := syntax.Word{Parts: w.Parts} // a copy, since SplitBraces changes its word
	hasBraces := syntax.SplitBraces(&split)
	if !hasBraces {
		return []wordParts{w.Parts}
	}
	words := a.braceCombinations(split.Parts)
	for i, parts := range words {
		words[i] = a.joinLeadingLiterals(parts)
	}
	return words
}

// joinLeadingLiterals makes one part of the plain text that a word starts with.
// Bash expands ~ after braces, so {~,x}/y must start with the one literal ~/y.
func (a *analyzer) joinLeadingLiterals(parts wordParts) wordParts {
	for len(parts) > 1 {
		first, firstIsLiteral := parts[0].(*syntax.Lit)
		second, secondIsLiteral := parts[1].(*syntax.Lit)
		if !firstIsLiteral || !secondIsLiteral {
			break
		}
		if !a.spendOn(first.Value) {
			break
		}
		parts = parts[1:]
		parts[0] = &syntax.Lit{Value: first.Value + second.Value}
	}
	return parts
}

// braceCombinations returns a word for each way of taking one alternative from
// every pair of braces in parts.
func (a *analyzer) braceCombinations(parts wordParts) []wordParts {
	words := []wordParts{nil}
	for _, part := range parts {
		var endings []wordParts
		if brace, ok := part.(*syntax.BraceExp); ok {
			a.nested(func() { endings = a.braceAlternatives(brace) })
		} else {
			endings = []wordParts{{part}}
		}
		var longer []wordParts
		for _, word := range words {
			for _, ending := range endings {
				if !a.spend(braceWordSteps + len(word)) {
					return nil
				}
				longer = append(longer, slices.Concat(word, ending))
			}
		}
		words = longer
	}
	return words
}

func (a *analyzer) braceAlternatives(brace *syntax.BraceExp) []wordParts {
	var alternatives []wordParts
	if !brace.Sequence {
		for _, element := range brace.Elems {
			alternatives = append(alternatives, a.braceCombinations(element.Parts)...)
		}
		return alternatives
	}
	items := sequenceItems(brace.Elems)
	inLoop := a.passes > 1
	if inLoop && a.passes*len(items) > maxForPasses {
		items = []string{hole}
	}
	for _, item := range items {
		alternatives = append(alternatives, wordParts{&syntax.Lit{Value: item}})
	}
	return alternatives
}

// sequenceItems returns the items of {a..z} or {1..9}. Padded, stepped and long
// sequences of numbers are one unknown item.
func sequenceItems(bounds []*syntax.Word) []string {
	first, last := bounds[0].Lit(), bounds[1].Lit()
	from, err := strconv.Atoi(first)
	if isLetters := err != nil && len(first) == 1 && len(last) == 1; isLetters {
		return formatRange(int(first[0]), int(last[0]), func(n int) string { return string(rune(n)) })
	}
	to, _ := strconv.Atoi(last)
	hasStep := len(bounds) > 2
	arePlainNumbers := strconv.Itoa(from) == first && strconv.Itoa(to) == last
	distance := uint(max(from, to) - min(from, to)) // unsigned, since it may not fit an int
	if hasStep || !arePlainNumbers || distance >= maxSequence {
		return []string{hole}
	}
	return formatRange(from, to, strconv.Itoa)
}

// formatRange formats every number from from to to, counting up or down.
func formatRange(from, to int, format func(int) string) []string {
	low, high := min(from, to), max(from, to)
	var items []string
	for n := range high - low + 1 {
		items = append(items, format(low+n))
	}
	if from > to {
		slices.Reverse(items)
	}
	return items
}
