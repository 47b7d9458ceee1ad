package shell

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"

	"hookpin/internal/parse/spelling"
)

// powerShellOptions are those of pwsh and powershell that take a value, and the shortest start of each that counts.
var powerShellOptions = []struct{ name, shortest string }{
	{"command", "c"}, {"commandwithargs", "commandw"}, {"cwa", "cwa"}, {"file", "f"},
	{"encodedcommand", "e"}, {"ec", "ec"}, {"workingdirectory", "wo"}, {"wd", "wd"},
	{"executionpolicy", "ex"}, {"ep", "ep"}, {"windowstyle", "w"}, {"inputformat", "inp"}, {"if", "if"},
	{"outputformat", "o"}, {"of", "of"}, {"version", "v"},
}

// powerShellSwitches take no value.
var powerShellSwitches = []string{
	"noprofile", "nologo", "noninteractive", "noexit", "noprofileloadtime", "sta", "mta", "login", "interactive",
	"help", "?",
}

// powerShellOption returns the full name of an option that takes a value, and whether word is an option at all.
func powerShellOption(word string) (name string, isOption bool) {
	spelled := strings.ToLower(strings.TrimLeft(word, "-/\u2013\u2014\u2015"))
	if len(spelled) == len(word) || spelled == "" || strings.ContainsAny(spelled, "/.") {
		return "", false
	}
	for _, o := range powerShellOptions {
		if strings.HasPrefix(o.name, spelled) && strings.HasPrefix(spelled, o.shortest) {
			return o.name, true
		}
	}
	if slices.ContainsFunc(powerShellSwitches, func(name string) bool { return strings.HasPrefix(name, spelled) }) {
		return "", true
	}
	return spelled, true
}

// followPowerShell follows the arguments of pwsh or powershell.
func (r *invocation) followPowerShell(words []value) {
	r.runsOthers = true
	// Without an option, the older one takes a command and the newer one a file.
	mode := "file"
	if strings.HasPrefix(r.cmd.Program, "powershell") {
		mode = "command"
	}
	for len(words) > 0 {
		option, isOption := powerShellOption(words[0].text)
		if !isOption {
			break
		}
		words = words[1:]
		switch option {
		case "":
		case "command", "commandwithargs", "cwa", "file", "encodedcommand", "ec":
			r.runPowerShellAs(option, words)
			return
		case "workingdirectory", "wd":
			if len(words) > 0 {
				r.enter(r.localPath(words[0]), true)
			}
			if slices.ContainsFunc(words, value.isBlock) {
				r.unreadable("a script block that runs in another folder is not followed")
			}
			fallthrough
		case "executionpolicy", "ep", "windowstyle", "inputformat", "if", "outputformat", "of", "version":
			words = words[min(1, len(words)):]
		default:
			r.unreadable("the option -" + starForHoles(option) + " of " + r.cmd.Program + " is not followed")
		}
	}
	r.runPowerShellAs(mode, words)
}

// runPowerShellAs follows the words after the option that says what they are.
func (r *invocation) runPowerShellAs(option string, words []value) {
	switch {
	case len(words) == 0 || words[0].text == "-":
		if r.stdin != nil {
			script := r.input()
			r.withStdin(value{}, func() { r.runPowerShell(script, nil) })
		}
	case words[0].isBlock():
		// PowerShell has followed it, as it does any block that a program is given.
	case option == "command":
		r.runPowerShell(joinValues(words, " "), nil)
	case option == "file":
		file := r.localPath(words[0])
		r.touch(file, File{Access: Read})
		if isStream(file.text) {
			r.runPowerShell(r.content(file), words[1:])
		}
		r.runIfWrittenHere(file, func(script value) { r.runPowerShell(script, words[1:]) })
	case strings.HasPrefix(option, "e"):
		r.runPowerShell(decodeCommand(words[0]), nil)
		for _, word := range words[1:] {
			if later, _ := powerShellOption(word.text); spelling.HasPrefix(later, "wo", "wd", "c", "f", "ec", "en") {
				r.unreadable("an option after -EncodedCommand changes what runs")
			}
		}
	default:
		r.runPowerShell(words[0], words[1:])
	}
}

// decodeCommand returns the text of -EncodedCommand, which is UTF-16 in Base64.
func decodeCommand(encoded value) value {
	data, err := base64.StdEncoding.DecodeString(encoded.text)
	if err != nil {
		return unknown()
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return literal(string(utf16.Decode(units)))
}

// splitCommandLine splits a line as a program on Windows does: at blanks outside double quotes.
func splitCommandLine(line value) (words []value) {
	var word strings.Builder
	inQuotes, started := false, false
	text := line.text + " "
	for i := 0; i < len(text); i++ {
		isBlank := strings.IndexByte(" \t\r\n", text[i]) >= 0
		endsWord := !inQuotes || i == len(text)-1
		switch {
		case strings.HasPrefix(text[i:], `\"`):
			word.WriteByte('"')
			i++
		case text[i] == '"':
			inQuotes = !inQuotes
		case isBlank && endsWord:
			if started {
				words = append(words, line.withText(word.String()))
			}
			word.Reset()
			started = false
			continue
		default:
			word.WriteByte(text[i])
		}
		started = true
	}
	return words
}
