package policy

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/strictjson"
)

var sizeUnits = []struct {
	name  string
	bytes float64
}{
	{"", 1}, {"b", 1}, {"byte", 1}, {"bytes", 1},
	{"kb", 1e3}, {"kib", 1 << 10}, {"mb", 1e6}, {"mib", 1 << 20},
}

const largestSize = 1 << 40

// parseBytes reads a size such as "64KiB", "1.5 mb" or "1500".
func parseBytes(written string) (int, error) {
	lower := strings.ToLower(strings.TrimSpace(written))
	number := strings.TrimRight(lower, "abcdefghijklmnopqrstuvwxyz \u00a0")
	unitName := strings.TrimSpace(lower[len(number):])
	n, err := strconv.ParseFloat(number, 64)
	isNumber := err == nil && strings.Trim(number, digits+".") == ""
	for _, unit := range sizeUnits {
		// In "1.500" bytes the dot must be a thousands separator, which is not guessed at.
		hasSeparator := unit.bytes == 1 && strings.Contains(number, ".")
		if unit.name == unitName && isNumber && !hasSeparator && n*unit.bytes <= largestSize {
			return int(n * unit.bytes), nil
		}
	}
	return 0, &keyError{
		key:     "max",
		message: fmt.Sprintf("max %.40q is not a size", written),
		hint:    `write a number without separators, and KB, KiB, MB, MiB or bytes, such as "64KiB"`,
	}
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

func (s sizeRule) judgeCall(r activeRule, q *inquiry) ruling {
	size := len(q.input.Raw)
	if size > s.max { // the compact form is never longer
		size = strictjson.CompactSize(q.input.Raw)
	}
	return s.judgeSize(r, "the input", size)
}

func (s sizeRule) judgeArgument(r activeRule, _ *inquiry, n strictjson.Node) ruling {
	size := len(n.Str)
	if !n.IsString() {
		size = strictjson.CompactSize(n.Raw)
	}
	return s.judgeSize(r, "the argument "+footprint.ShortName(n.Key()), size)
}

func (s sizeRule) judgeSize(r activeRule, subject string, size int) ruling {
	v := Verdict{Effect: Allow, Key: "max", Subject: subject}
	if size > s.max {
		v.Effect = cmp.Or(r.Effect, Deny)
		v.Problem = fmt.Sprintf("is %d bytes, over the limit of %d", size, s.max)
		v.Instead = "Send less: only what the task needs."
	}
	return rulingOf(v)
}
