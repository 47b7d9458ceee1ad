package standing

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
)

// reviewLinger is how long a review waits for a server to announce tools that its first listing lacked.
const reviewLinger = time.Second

// linger returns how long a listing waits for late tools. A check waits only for those that the pin has,
// so a server that serves them at once costs no time. A review cannot know what is to come.
func (r Result) linger(tools []json.RawMessage) time.Duration {
	isListed := map[string]bool{}
	for _, tool := range tools {
		isListed[gjson.GetBytes(tool, "name").Str] = true
	}
	isMissing := func(pinned pin.Item) bool { return !isListed[pinned.Name] && !pinned.Optional }
	switch {
	case r.Pinned != nil && slices.ContainsFunc(r.Pinned.Of(pin.KindTool), isMissing):
		return mcp.MaxLinger
	case !r.forReview:
		return 0
	case len(tools) == 0:
		return mcp.MaxLinger
	}
	return reviewLinger
}
