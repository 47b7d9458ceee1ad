package standing

import (
	"cmp"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/policy"
)

// A Catalogue holds the tools, or the prompts, that a connection has been served.
type Catalogue struct {
	// ByName has the definitions of each name in the order in which they were served.
	// Those that cannot be read have the name "".
	ByName map[string][]pin.Item
	// Complete is set once a listing was read to its end. A name that is missing then is not served.
	Complete bool
}

// catalogueOf returns the catalogue of a complete listing.
func catalogueOf(items []pin.Item) Catalogue {
	c := Catalogue{ByName: map[string][]pin.Item{}, Complete: true}
	for _, item := range items {
		c.ByName[item.Name] = append(c.ByName[item.Name], item)
	}
	return c
}

// Newest returns the last definition of a name, and the one before if there is one: two show a duplicate.
func (c Catalogue) Newest(name string) []pin.Item {
	all := c.ByName[name]
	if last := len(all) - 1; last > 0 {
		return []pin.Item{all[last], all[last-1]}
	}
	return all
}

// Matches reports whether one tool or prompt is as it was pinned. The relay
// asks this for each that it passes on, and the hook through MatchingTools.
func (c Catalogue) Matches(pinned *pin.Pin, kind pin.Kind, name string) bool {
	if definitions := c.ByName[name]; len(definitions) > 0 {
		_, differs := pinned.Judge(definitions[0])
		return !differs && len(definitions) == 1 // a name that is served twice matches nothing
	}
	// A server may answer to a name that it does not list.
	item, isPinned := pinned.Find(kind, name)
	wasRemoved := isPinned && c.Complete && !item.Optional
	return !wasRemoved && !pinned.Lacks(kind, name)
}

// MatchingTools returns the client's names of the tools that match the pin; never nil. The client spells
// several names alike and calls the first, so a spelling counts only if every served tool behind it matches.
func (c Catalogue) MatchingTools(server string, pinned *pin.Pin) []string {
	names := []string{}
	if pinned == nil {
		return names
	}
	differs := map[string]bool{}
	for name := range c.ByName {
		if !c.Matches(pinned, pin.KindTool, name) {
			differs[claude.ToolName(server, name)] = true
		}
	}
	for _, tool := range pinned.Of(pin.KindTool) {
		spelling := claude.ToolName(server, tool.Name)
		if c.Matches(pinned, pin.KindTool, tool.Name) && !differs[spelling] {
			names = append(names, spelling)
		}
	}
	return names
}

// A finding is how a server stands for calls, whether a relay or a check has found that out.
type finding struct {
	// These are of the server as a whole. The status is PinOK if only single tools or prompts differ.
	status policy.PinStatus
	detail string
	denial string

	byTool     bool     // tools were compared one by one; if not, all stand as the server does
	matching   []string // from MatchingTools
	otherTools string   // the detail for any other tool, if it is not the usual one
}

// forTool returns the facts for a call to a tool, or with "" to the server's resources.
func (f finding) forTool(tool string) policy.PinFacts {
	differs := f.byTool && tool != "" && !slices.Contains(f.matching, tool)
	if !differs {
		return policy.PinFacts{Status: f.status, Detail: f.detail, Denial: f.denial}
	}
	return policy.PinFacts{
		Status:         policy.PinChanged,
		Detail:         cmp.Or(f.otherTools, "this tool is not as it was pinned"),
		AlsoUnverified: f.status == policy.PinUnverified,
		Denial:         f.denial,
	}
}
