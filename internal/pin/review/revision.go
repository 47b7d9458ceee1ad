package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/runner"
	"hookpin/internal/pin"
	"hookpin/internal/pin/release"
	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// A Version is a pin as one commit has it, with the server's entry in .mcp.json if there is one.
type Version struct {
	Pin   *pin.Pin // nil if there is none; never a script pin
	Entry *claude.Server
}

// An Account tells how a pin was changed.
type Account struct {
	Summary     string // it holds no text of the pin's, and is empty if the two versions mean the same
	AcceptsMore bool
	Text        string // as a review shows it
}

// DescribeRevision compares two versions of a pin, of which the later must exist. It starts and reads nothing.
func DescribeRevision(style show.Style, before, after Version) Account {
	var text strings.Builder
	r := reviser{page: page{w: &text, style: style}, before: cmp.Or(before.Pin, &pin.Pin{}), after: after.Pin}
	revision := pin.Revise(before.Pin, after.Pin)
	switch {
	case before.Pin == nil:
		r.note(true, "the pin is added, with "+countItems(after.Pin))
	case len(revision.Drift) > 0:
		r.note(revision.Drift.Unaccepted(), revision.Drift.OncePerName().String())
	}
	r.printItemList(true, "has a new variant", revision.MoreVariants)
	r.printItemList(false, "has fewer variants", revision.FewerVariants)
	r.printItemList(true, "is now optional", revision.NowOptional)
	r.printItemList(false, "is no longer optional", revision.NowRequired)
	r.printReleaseChange()
	r.printUpkeep("owner", r.before.Owner, r.after.Owner)
	r.printUpkeep("review date", r.before.ReviewBy, r.after.ReviewBy)

	inEntry, inText := r.newFindings(before, after)
	if r.parts == nil {
		return Account{}
	}
	r.printEntryFindings(inEntry)
	if style.NamesOnly {
		r.printAbilities(after.Pin.Server, revision.Drift, everyName)
		r.printNamesOnly(revision.Drift, inText)
	} else {
		r.printFindingsInBrief(inText, everyName)
		r.printAbilities(after.Pin.Server, revision.Drift, everyName)
		r.printRevisedText(revision.Drift, inText)
	}
	summary := strings.Join(r.parts, ", ") + "; " + scan.Tally(slices.Concat(inEntry, inText))
	return Account{Summary: summary, AcceptsMore: r.acceptsMore, Text: strings.Trim(text.String(), "\n")}
}

// DescribeLaunch shows how a server's entry differs from its pin, or all of it if there is none.
func DescribeLaunch(style show.Style, entry claude.Server, drift pin.Drift) string {
	var text strings.Builder
	p := page{w: &text, style: style}
	p.printEntryFindings(scan.Entry(entry))
	p.printDrift(drift, nil)
	return strings.Trim(text.String(), "\n")
}

// A reviser prints how a pin was changed, and collects the parts of the summary.
type reviser struct {
	page
	before, after *pin.Pin

	parts       []string
	acceptsMore bool
}

func (r *reviser) note(acceptsMore bool, part string) {
	r.parts = append(r.parts, part)
	r.acceptsMore = r.acceptsMore || acceptsMore
}

func (r *reviser) printItemList(acceptsMore bool, what string, items []pin.Item) {
	if len(items) == 0 {
		return
	}
	r.note(acceptsMore, "variants changed")
	r.parts = slices.Compact(r.parts)
	for _, it := range items {
		old, _ := r.before.Find(it.Kind, it.Name)
		shown := r.itemToShow(pin.Change{Pinned: old, Served: it})
		r.say("  ", show.Yellow, "%s %s.", escapeLine(shown.String()), what)
	}
}

// printReleaseChange compares what no hash covers: the cut-off, and the versions that the review ran.
func (r *reviser) printReleaseChange() {
	was, is := r.before.Release, r.after.Release
	command := runner.Find(launchOf(r.after).Words())
	versions := release.Changes(command, was.Packages, is.Packages)
	if sameCutOff(was, is) && versions == nil {
		return
	}
	// The versions count too, since one that is later than the pin's is not started.
	mayBeLater := !is.HasCutOff() || is.Before.After(was.Before) || versions != nil
	if len(r.before.Items) == 0 {
		r.say("  ", plain, "Its release is %s.", describeCutOff(is))
		versions = versions[:len(release.Named(command, is.Packages))] // those come first
	} else {
		r.note(was.HasCutOff() && mayBeLater, "release changed")
		r.say("  ", show.Yellow, "Its release was %s, and is now %s.", describeCutOff(was), describeCutOff(is))
	}
	if r.style.NamesOnly {
		return // packages choose their names and versions
	}
	for _, line := range versions {
		r.say("    ", show.Yellow, "%s", escapeLine(line))
	}
}

func describeCutOff(r pin.Release) string {
	switch {
	case r.HasCutOff():
		return "held at " + r.Date()
	case r.Obstacle != "":
		return fmt.Sprintf("not held (%s)", r.Obstacle)
	}
	return "not held"
}

func (r *reviser) printUpkeep(name, before, after string) {
	if before == after {
		return
	}
	r.note(false, name+" changed")
	if !r.style.NamesOnly {
		r.say("  ", plain, "Its %s was %s, and is now %s.", name, escapeWord(before), escapeWord(after))
	}
}

// launchOf returns the command or the URL that a pin holds.
func launchOf(p *pin.Pin) claude.Launch {
	item, _ := p.Find(pin.KindLaunch, "")
	launch := claude.Launch{URL: gjson.Get(item.JSON, "url").Str}
	for i, word := range gjson.Get(item.JSON, "command").Array() {
		if i == 0 {
			launch.Command = word.Str
		} else {
			launch.Args = append(launch.Args, word.Str)
		}
	}
	return launch
}

// findings returns all that a version has, accepted or not: in its launch and entry, and in its text.
func (v Version) findings() (inEntry, inText []scan.Finding) {
	if v.Pin == nil {
		return nil, nil
	}
	inEntry = scan.Entry(claude.Server{Name: v.Pin.Server, Launch: launchOf(v.Pin)})
	if v.Entry != nil {
		inEntry = append(inEntry, scan.Entry(*v.Entry)...)
	}
	for _, form := range v.Pin.Forms() {
		inText = append(inText, scan.Definitions(form.Server, form.Listing())...)
	}
	return inEntry, inText
}

// newFindings returns the findings that the change brings or accepts. Being accepted by the change hides none.
func (r *reviser) newFindings(before, after Version) (inEntry, inText []scan.Finding) {
	known := map[string]bool{}
	for _, f := range slices.Concat(before.findings()) {
		known[f.Key()] = true
	}
	accepted := map[string]bool{}
	for _, key := range r.after.Accepted {
		accepted[key] = true
	}
	for _, key := range r.before.Accepted {
		delete(accepted, key)
	}
	if len(accepted) > 0 {
		r.note(true, show.Count(len(accepted), "finding")+" accepted")
	}
	keepNew := func(all []scan.Finding) (kept []scan.Finding) {
		for _, f := range all {
			key := f.Key()
			if accepted[key] {
				f.Message += " This change accepts that."
			}
			if accepted[key] || !known[key] {
				kept = append(kept, f)
			}
			known[key] = true
			delete(accepted, key)
		}
		return kept
	}
	inEntry, inText = after.findings()
	inEntry, inText = keepNew(inEntry), keepNew(inText)
	if len(accepted) > 0 {
		r.say("  ", show.Yellow, "It accepts %s that nothing here has.", show.Count(len(accepted), "finding"))
	}
	return inEntry, inText
}

// printRevisedText prints the difference, and then the findings in items that did not change.
func (r *reviser) printRevisedText(drift pin.Drift, found []scan.Finding) {
	r.printDriftToReview(drift, found)
	pending := newPendingFindings(found)
	for _, c := range drift {
		pending.take(c.Item())
	}
	for _, it := range r.after.Items {
		if own := pending.take(it); own != nil {
			r.printItems([]pin.Item{it}, own)
		}
	}
}
