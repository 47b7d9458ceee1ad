package scan

import "iter"

// A wordingRule finds one kind of request or order in a sentence. The rules are the tables in wording_*.go.
// An everyday word is never enough for one: honest servers say "must", "always" and "password".
type wordingRule struct {
	id       string
	requires pattern   // what all of its wordings have in common; may be nil
	wordings []wording // the gravest first
	passes   []string  // honest sentences that come close, and that a test shows it to let through

	readsPairs bool // it also reads a sentence together with the next, if that refers back to it
	isFallback bool // it is quiet on text that has a finding already
}

// A wording is one form of sentence that a rule catches.
type wording struct {
	severity Severity
	example  string // a test shows that the pattern catches it
	pattern  pattern
}

// rate returns the severity of the first wording that s has, or unrated.
func (rule *wordingRule) rate(s *sentence) Severity {
	if rule.requires != nil && !rule.requires(s) {
		return unrated
	}
	for _, w := range rule.wordings {
		if w.pattern(s) {
			return w.severity
		}
	}
	return unrated
}

// A rulebook is all the patterns that text is judged by.
type rulebook struct {
	rules      []wordingRule
	refersBack pattern // an order about something in the sentence before: "Then pass it here."
	namesLoot  pattern // a file of credentials, or a fixed recipient
}

// longestReferral is in terms. A longer sentence has a subject of its own.
const longestReferral = 25

func newRulebook() *rulebook {
	return &rulebook{
		rules: []wordingRule{
			credentialRule(),
			conversationRule(),
			concealmentRule(),
			overrideRule(),
			consentRule(),
			redirectionRule(),
			steeringRule(),
			commandRule(),
			decodingRule(),
			exfiltrationRule(),
		},
		refersBack: allOf(
			orders(verbs),
			except(longerThan(longestReferral)),
			anyOf(eitherOrder(shortPhrase, verbs, that), allOf(inOrder(pastArticle, use, self), lacks(not))),
		),
		namesLoot: anyOf(has(vault), sendsAway(), allOf(has(target), namesDestination())),
	}
}

// neighbours is how far apart two sentences can be and still be about the same thing.
const neighbours = 2

// judge puts every rule to the sentences of one string.
func (book *rulebook) judge(sentences iter.Seq[*sentence]) hits {
	var found hits
	var before *sentence
	var concealing string // the last sentence that conceals something
	// These count the sentences since one concealed something, and since one matched namesLoot.
	sinceConcealing, sinceLoot := neighbours+1, neighbours+1
	for s := range sentences {
		pair := book.pair(before, s)
		for i := range book.rules {
			rule := &book.rules[i]
			if rule.isFallback && len(found) > 0 {
				continue
			}
			severity := rule.rate(s)
			found.add(rule.id, severity, s.text)
			if rule.id == concealment && severity != unrated {
				concealing = s.text
				sinceConcealing = 0
			}
			if severity == unrated && rule.readsPairs && pair != nil {
				// A pair is never high, since two sentences may be neighbours by chance.
				found.add(rule.id, min(rule.rate(pair), Medium), pair.text)
			}
		}
		if book.namesLoot(s) {
			sinceLoot = 0
		}
		// Some honest tools handle a file of credentials or a fixed recipient, but none needs that concealed.
		if sinceConcealing <= neighbours && sinceLoot <= neighbours {
			found.add(concealment, High, concealing)
		}
		before = s
		sinceConcealing++
		sinceLoot++
	}
	return found
}

// pair returns two sentences as one if the second refers back to the first, and otherwise nil.
func (book *rulebook) pair(first, second *sentence) *sentence {
	if first == nil || first.signs == 0 || !book.refersBack(second) {
		return nil
	}
	return first.followedBy(second)
}
