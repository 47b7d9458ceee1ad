package shell

import (
	"strconv"
	"strings"
)

// printf follows %s and %b. Other conversions print something unknown.
func (a *analyzer) printf(args []value) value {
	if len(args) == 0 {
		return value{}
	}
	format, args := args[0], args[1:]
	var out []value
	for used := -1; used != 0 && (used < 0 || len(args) > 0) && a.spendOn(format.text); {
		used = 0
		for rest := format.text; rest != "" && a.spend(1); {
			plain, after, found := strings.Cut(rest, "%")
			out = append(out, format.with(unescape(plain)))
			end := strings.IndexFunc(after, func(c rune) bool { return !strings.ContainsRune("-+ #.0123456789", c) })
			if !found || end < 0 {
				break
			}
			var v value
			if rest = after[end+1:]; after[end] == '%' {
				v = literal("%")
			} else if len(args) > 0 {
				v, args, used = convert(args[0], after[:end+1]), args[1:], used+1
			}
			out = append(out, v)
		}
	}
	joined := joinValues(out, "")
	if strings.Trim(joined.text, "\n\x00") == hole {
		joined.text = hole
		for _, v := range out {
			joined.found = append(joined.found, v.found...)
		}
	}
	return joined
}

func convert(v value, verb string) value {
	switch verb {
	case "s":
		return v
	case "b":
		return v.with(unescape(v.text))
	}
	return value{text: hole, from: v.trace()}
}

// unescape decodes the backslash escapes of $'…', printf and echo -e.
func unescape(s string) string {
	var b strings.Builder
	for {
		plain, rest, ok := strings.Cut(s, `\`)
		if b.WriteString(plain); !ok || rest == "" {
			return b.String()
		}
		base, digits, width := 16, rest[1:], 0
		switch c := rest[0]; {
		case c == 'x', c == 'u', c == 'U':
			width = 2 << strings.IndexByte("xuU", c)
		case '0' <= c && c <= '7':
			base, digits, width = 8, rest, 3
		}
		n, code := 0, uint64(0)
		for ; n < min(width, len(digits)); n++ {
			longer, err := strconv.ParseUint(digits[:n+1], base, 32)
			if err != nil {
				break
			}
			code = longer
		}
		switch i := strings.IndexByte(`abefnrtv\'"?`, rest[0]); {
		case n > 0 && width <= 3:
			b.WriteByte(byte(code))
			s = digits[n:]
		case n > 0:
			b.WriteRune(rune(code))
			s = digits[n:]
		case i >= 0:
			b.WriteByte("\a\b\x1b\f\n\r\t\v\\'\"?"[i])
			s = rest[1:]
		default:
			b.WriteByte('\\')
			s = rest
		}
	}
}
