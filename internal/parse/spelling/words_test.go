package spelling

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string][]string{
		"":            nil,
		"_1_":         nil,
		"toAddress_2": {"to", "address"},
		"X-API-Key":   {"x", "api", "key"},
		"baseURLPath": {"base", "urlpath"},
		"s3bucket":    {"s", "bucket"},
		"paſſÉtat":    {"pass", "état"},
	} {
		if got := Words(name); !slices.Equal(got, want) {
			t.Errorf("Words(%q) = %q, want %q", name, got, want)
		}
	}
}
