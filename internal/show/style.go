package show

// A Style describes a terminal. The zero Style prints plain text.
type Style struct {
	Colour bool
	Width  int // in columns

	// NamesOnly is set if a model reads the output. Whatever prints an MCP server's
	// text then prints only accepted names and counts, in every format, and Withheld in its place.
	NamesOnly bool
}

// Withheld stands in for a server's text under Style.NamesOnly.
const Withheld = "The text is left out, since an agent reads this output. " +
	"To read it, the person runs the command in a terminal of their own."

// A Pager takes long text off the screen, and shows it after a heading. If it does not, the caller prints the text.
type Pager func(heading, text string) (taken bool)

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
