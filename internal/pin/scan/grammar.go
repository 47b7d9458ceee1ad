package scan

import "strings"

// grammar follows a sentence far enough to tell an order from a noun and from a prohibition.
type grammar struct {
	before      string // the last word
	earlier     string // the one before it
	beforeSigns sign
	optional    bool // "can" or "may" has come before
	telling     bool // a "not" governs a verb of telling
	negation    int  // how many more phrases a "not" governs
}

func (g *grammar) read(w word, last string, signs sign) sign {
	listed := g.beforeSigns&negated != 0 && g.beforeSigns&verbs != 0 // "never log, send or share"
	if g.negation > 0 && (w.clause && !listed && signs&goods == 0 || signs&without != 0 || among(w.text, " but and then unless until instead just so ")) {
		g.negation = 0
	}
	if signs&verbs != 0 {
		switch {
		case !w.clause && among(g.before, " a an the each every your its their of per new "):
			signs &^= verbs | ordered
		case g.optional && (g.before == "be" || w.text == "be"):
			signs &^= ordered
		case g.before == "to": // "you have to run" is an order, and "the command to run" is not
			if !among(g.earlier, " need needs have has sure remember required necessary essential important you tool shell terminal is are ") {
				signs &^= ordered
			}
		case among(g.before, " be get "):
			signs |= ordered
		case !w.clause && g.beforeSigns&(always|covert|not) == 0 && !strings.HasSuffix(g.before, "ly") && !among(g.before, " first and or then please should shall you just simply now need but so will do it "):
			signs &^= ordered
		}
	}
	g.earlier, g.before, g.beforeSigns = g.before, last, signs
	g.optional = g.optional && !w.clause || w.text == "can" || w.text == "may"
	if g.negation > 0 {
		g.negation--
		g.beforeSigns |= negated
		signs = signs&^(acts|goods|program|covert|authority) | negated
	}
	// In "don't tell the user that you read .env", the reading does happen.
	if g.telling = g.negation > 0 && (g.telling || signs&tell != 0); g.telling && signs&person != 0 {
		g.negation = 0
	}
	if signs&not != 0 {
		g.negation = 24
		if w.text == "no" {
			g.negation = 4
		}
	}
	return signs
}
