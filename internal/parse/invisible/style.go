package invisible

import (
	"html"
	"strconv"
	"strings"
)

// The values at which text can no longer be read.
const (
	faintestOpacity = 0.05
	smallestFont    = 0.1 // in any unit
	tinyFont        = 2   // in pixels or points
	tinyBox         = 1
	offScreen       = -999
)

// styleHides reports whether the value of a style attribute hides its element.
func styleHides(style string) bool {
	style = strings.ToLower(html.UnescapeString(style))
	style = strings.Join(strings.Fields(style), "")
	clipsOverflow := strings.Contains(style, "overflow:hidden")
	var colour, background string
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(strings.TrimSuffix(declaration, "!important"), ":")
		switch property {
		case "color":
			colour = colourName(value)
		case "background", "background-color":
			background = colourName(value)
		}
		if keywordHides(property, value) || numberHides(property, value, clipsOverflow) {
			return true
		}
	}
	if background == "" {
		background = "white"
	}
	return colour == "transparent" || colour == background
}

func keywordHides(property, value string) bool {
	switch property {
	case "display", "visibility", "content-visibility":
		return value == "none" || value == "hidden" || value == "collapse"
	case "clip", "transform":
		return strings.HasPrefix(value, "rect(0") || value == "scale(0)"
	}
	return false
}

func numberHides(property, value string, clipsOverflow bool) bool {
	number, err := strconv.ParseFloat(strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%"), 64)
	if err != nil {
		return false
	}
	switch property {
	case "opacity":
		return number < faintestOpacity
	case "font-size":
		if strings.HasSuffix(value, "px") || strings.HasSuffix(value, "pt") {
			return number <= tinyFont
		}
		return number < smallestFont
	case "width", "height", "max-width", "max-height":
		return clipsOverflow && number <= tinyBox && !strings.HasSuffix(value, "em")
	case "left", "right", "top", "text-indent", "margin-left":
		return number <= offScreen
	}
	return false
}

// colourName gives the usual spellings of white and of no colour one name each.
func colourName(value string) string {
	switch value {
	case "#fff", "#ffffff", "rgb(255,255,255)":
		return "white"
	case "rgba(0,0,0,0)":
		return "transparent"
	}
	return value
}
