package standing

import (
	"encoding/json"
	"testing"
	"time"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
)

func TestOnlyAReviewOrAMissingToolCostsAWait(t *testing.T) {
	pinned := &pin.Pin{Items: []pin.Item{
		{Kind: pin.KindTool, Name: "a"},
		{Kind: pin.KindTool, Name: "b", Optional: true},
	}}
	a, b := json.RawMessage(`{"name":"a"}`), json.RawMessage(`{"name":"b"}`)
	for i, c := range []struct {
		result Result
		tools  []json.RawMessage
		want   time.Duration
	}{
		{Result{Pinned: pinned}, []json.RawMessage{a}, 0},
		{Result{Pinned: pinned}, []json.RawMessage{b}, mcp.MaxLinger},
		{Result{}, nil, 0},
		{Result{forReview: true}, nil, mcp.MaxLinger},
		{Result{forReview: true, Pinned: pinned}, []json.RawMessage{a}, reviewLinger},
	} {
		if got := c.result.linger(c.tools); got != c.want {
			t.Errorf("case %d: %v, want %v", i, got, c.want)
		}
	}
}
