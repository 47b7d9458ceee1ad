package review

import (
	"fmt"
	"strings"
	"testing"

	"hookpin/internal/pin"
)

func TestAHashIsFoundAboveAHashWithoutDotenv(t *testing.T) {
	item := pin.Instructions("{secret}", nil)
	p, err := pin.Decode(fmt.Appendf(nil,
		`{"version":1,"launch":{"definition":%s,"hash":%q,"hash_without_dotenv":"h1:other"}}`, item.JSON, item.Hash))
	if err != nil {
		t.Fatal(err)
	}
	data, err := p.Encode()
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(data), item.Hash)
	want := strings.Count(before, "\n") + 1
	if got := hashLines(p)[itemID{kind: pin.KindLaunch}]; got != want {
		t.Errorf("the line is %d, want %d of\n%s", got, want, data)
	}
}
