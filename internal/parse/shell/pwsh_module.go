package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// A cmdlet that the table lacks is followed as an unknown program, with what its verb tells besides.

// cmdletVerbs start the names of most cmdlets.
var cmdletVerbs = []string{
	"get-", "set-", "new-", "add-", "remove-", "clear-", "start-", "stop-", "restart-", "invoke-", "install-",
	"uninstall-", "update-", "enable-", "disable-", "register-", "unregister-", "import-", "export-", "publish-",
	"save-", "out-", "read-", "write-", "copy-", "move-", "send-", "test-", "show-", "connect-", "convert-",
	"convertfrom-", "convertto-",
}

// argumentsByVerb returns the arguments that a cmdlet may read.
func (p *pwsh) argumentsByVerb(name string, args []argument, input piped) []argument {
	switch {
	case spelling.HasPrefix(name, "export-", "save-", "out-"):
		return p.takeOutputPaths(args)
	case spelling.HasPrefix(name, "write-", "show-", "convertto-"): // of a piped file, these take only the properties
		return args
	}
	return append(args, positional(filesAmong(input.items))...)
}

// spreadOut makes an argument of each parameter and each value. A program gets -Path:a,b as one
// word, but a cmdlet or a script gets two paths.
func spreadOut(args []argument) (spread []argument) {
	for _, x := range args {
		switch {
		case x.isOff():
			spread = append(spread, x)
		case x.parameter != "":
			spread = append(spread, argument{parameter: x.parameter})
			spread = append(spread, positional(x.items)...)
		case len(x.items) > 1:
			spread = append(spread, positional(x.items)...)
		default:
			spread = append(spread, x)
		}
	}
	return spread
}

// takeOutputPaths reports the files that a cmdlet such as Export-Excel writes. It returns the other arguments.
func (p *pwsh) takeOutputPaths(args []argument) (others []argument) {
	names := []string{"path", "literalpath", "filepath", "destination", "destinationpath", "outfile", "outputpath"}
	isOutput := false
	for _, x := range args {
		if x.parameter != "" {
			isOutput = slices.Contains(names, strings.ToLower(x.parameter))
		} else if isOutput {
			p.touch(p.localPath(stringOf(x.items)), File{Access: Write, Change: Edits})
			isOutput = false
			continue
		}
		others = append(others, x)
	}
	return others
}
