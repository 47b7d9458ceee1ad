package show

// A Style describes a terminal. The zero Style prints plain text.
type Style struct {
	Colour bool
	Width  int // in columns
}

// A Colour is the parameter of a terminal's "select graphic rendition" sequence.
type Colour string

// The colours that hookpin prints.
const (
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Paint colours s, which must already be escaped, if the terminal shows colour.
func (st Style) Paint(c Colour, s string) string {
	if !st.Colour || s == "" {
		return s
	}
	return "\x1b[" + string(c) + "m" + s + "\x1b[0m"
}
