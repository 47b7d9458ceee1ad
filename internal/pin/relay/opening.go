package relay

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin"
)

// If a server fails to open, Claude Code tells the model why, in the server's words: the text of its error, or the
// part of its result that was refused. No pin holds those words and no call asked for them, so they are withheld.

// inspectOpening compares the instructions with the pin, and returns the result that the client gets.
func (rt *router) inspectOpening(result gjson.Result) (string, error) {
	opening, err := mcp.ReadOpening(result)
	if err != nil {
		return "", err
	}
	rt.gate.open(opening)
	rt.capabilities = opening.Capabilities
	if !rt.offers(pin.KindTool) {
		// No listing is to come, so this is all that the hook and the history will get.
		rt.report.listed = true
		rt.report.historyDue = true
	}
	rt.report.setFailure(nil)

	if rt.gate.strict() && !rt.gate.withholdsAll() && wouldBeQuoted(result) {
		return "", errors.New("its protocol version or its capabilities are not valid")
	}
	if capabilities := withListChanged(rt.capabilities); capabilities != rt.capabilities.Raw {
		return withMember(result, "capabilities", capabilities), nil
	}
	return result.Raw, nil
}

// wouldBeQuoted reports whether a client would refuse an opening and repeat words of it:
// its version, or the keys that lead to an invalid capability.
func wouldBeQuoted(result gjson.Result) bool {
	if strings.Trim(result.Get("protocolVersion").Str, "0123456789.-") != "" {
		return true
	}
	tables := []string{"experimental", "extensions"} // of objects, under names that the server chooses
	for n := range strictjson.Walk(result.Get("capabilities")) {
		inTable := len(n.Keys) == 2 && slices.Contains(tables, n.Keys[0])
		isBadEntry := inTable && !n.IsKey && !n.IsObject()
		if isBadEntry || math.IsInf(n.Num, 0) {
			return true
		}
	}
	return false
}

// refusedOpening returns what the client gets for the error of an opening. Its text goes to stderr.
func (rt *router) refusedOpening(failure gjson.Result) string {
	if failure.Get("code").Int() != mcp.CodeNoMethod { // a legacy server's usual answer to server/discover
		rt.report.passToStderr(failure.Raw)
	}
	return errorWithText(failure, fmt.Sprintf("the server refused to connect. Tell the user, who can read why with %q.",
		rt.gate.slot.Command("check")))
}
