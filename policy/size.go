package policy

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"hookpin/internal/parse/strictjson"
)

// parseBytes reads a size such as "64KiB", "1.5 mb" or "1500".
func parseBytes(s string) (int, error) {
	lower := strings.ToLower(strings.TrimSpace(s))
	digits := strings.TrimRight(lower, "abcdefghijklmnopqrstuvwxyz \u00a0")
	scale := 0.0
	switch strings.TrimSpace(lower[len(digits):]) {
	case "", "b", "byte", "bytes":
		scale = 1
	case "kb":
		scale = 1e3
	case "kib":
		scale = 1 << 10
	case "mb":
		scale = 1e6
	case "mib":
		scale = 1 << 20
	}
	n, err := strconv.ParseFloat(digits, 64)
	// "1.500" bytes is a thousands separator, not a fraction.
	if err != nil || scale == 0 || n*scale > 1<<40 || strings.Trim(digits, "0123456789.") != "" || scale == 1 && strings.Contains(digits, ".") {
		return 0, &keyError{key: "max", message: fmt.Sprintf("max %.40q is not a size", s), hint: `write a number without separators, and KB, KiB, MB, MiB or bytes, such as "64KiB"`}
	}
	return int(n * scale), nil
}

// MaxBytes returns the limit of a size or output rule, if it has one.
func (r *Rule) MaxBytes() (int, bool) {
	n, err := parseBytes(r.Limit)
	return n, err == nil
}

type sizeRule struct{ max int }

func compileSize(r *Rule) (checker, error) {
	limit, err := parseBytes(r.Limit)
	return sizeRule{limit}, err
}

func (r sizeRule) judge(q inquiry) {
	if size := len(q.Input); len(q.args) == 0 {
		if size > r.max {
			size = strictjson.CompactSize(q.Input)
		}
		r.measure(q, "the input", size)
		return
	}
	// A list counts whole, or splitting a text would get it past the limit.
	for n := range q.selected(true) {
		if n.IsString() {
			r.measure(q, "the argument "+keyEnd(n.Key()), len(n.Text()))
		} else {
			r.measure(q, "the argument "+keyEnd(n.Key()), strictjson.CompactSize(n.Raw))
		}
	}
}

func (r sizeRule) measure(q inquiry, subject string, size int) {
	if size <= r.max {
		q.say(outcome{effect: Allow, key: "max"}, subject, "")
		return
	}
	o := outcome{effect: cmp.Or(q.rule.Effect, Deny), key: "max", problem: fmt.Sprintf("is %d bytes, over the limit of %d", size, r.max)}
	q.say(o, subject, "").Instead = "Send less: only what the task needs."
}
