package spelling

import "testing"

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"alow": "allow", "DENY": "deny", "recipient": ""} {
		if got, _ := Nearest(word, []string{"allow", "ask", "deny"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
