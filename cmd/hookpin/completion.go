package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Each script only hands the words typed so far to "hookpin completion --words",
// so it never goes stale. Where that offers nothing, the shell completes file names.
const (
	bashCompletion = `_hookpin() {
	local IFS=$'\n'
	COMPREPLY=($(hookpin completion --words -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "=${COMP_WORDS[COMP_CWORD]}" | cut -f1))
}
complete -o default -F _hookpin hookpin
`
	zshCompletion = `#compdef hookpin
_hookpin() {
	local -a offers
	offers=(${(f)"$(hookpin completion --words -- "${(@)words[2,CURRENT-1]}" "=$words[CURRENT]")"})
	offers=("${(@)offers/$'\t'/:}")
	_describe hookpin offers || _files
}
if [[ $funcstack[1] == _hookpin ]]; then _hookpin; else compdef _hookpin hookpin; fi
`
	fishCompletion = `function __hookpin_offers
	set -l word (commandline -ct)
	set -l offers (hookpin completion --words -- (commandline -opc)[2..] "=$word")
	set -q offers[1]; and printf '%s\n' $offers; or __fish_complete_path "$word"
end
complete -c hookpin -f -a '(__hookpin_offers)'
`
	powershellCompletion = `Register-ArgumentCompleter -Native -CommandName hookpin -ScriptBlock {
	param($word, $ast, $cursor)
	$before = @($ast.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
	hookpin completion --words '--' @before "=$word" | ForEach-Object {
		$offer, $summary = $_.Split([char]9)
		[System.Management.Automation.CompletionResult]::new($offer, $offer, 'ParameterValue', "$summary ")
	}
}
`
)

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "bash|zsh|fish|powershell",
		summary:  "Print a script that completes hookpin's commands in a shell",
		details: `To load it in every shell, add one line to the shell's start-up file:
  bash        eval "$(hookpin completion bash)"
  zsh         eval "$(hookpin completion zsh)"     (after compinit)
  fish        hookpin completion fish | source
  PowerShell  hookpin completion powershell | Out-String | Invoke-Expression`,
		examples: []string{"hookpin completion bash"},
		setup: func(flags *pflag.FlagSet) action {
			words := flags.Bool("words", false, "")
			flags.Lookup("words").Hidden = true
			return func(operands []string) error {
				if *words && len(operands) > 0 {
					// The last word comes after "=", since Windows PowerShell drops an empty argument.
					printOffers(operands[:len(operands)-1], strings.TrimPrefix(operands[len(operands)-1], "="))
					return nil
				}
				scripts := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion, "powershell": powershellCompletion}
				script, ok := scripts[strings.ToLower(strings.Join(operands, " "))]
				if !ok {
					return usageError("completion", "name one shell: bash, zsh, fish or powershell")
				}
				_, err := fmt.Print(script)
				return err
			}
		},
	}
}

// printOffers prints each word that can follow before and starts with prefix, a tab and what it means.
func printOffers(before []string, prefix string) {
	offer := func(word, meaning string) {
		if strings.HasPrefix(word, prefix) {
			fmt.Println(strings.TrimSpace(word + "\t" + meaning))
		}
	}
	if len(before) == 0 || len(before) == 1 && before[0] == "help" {
		for _, c := range commands() {
			offer(c.name, c.summary)
		}
		return
	}
	c, err := findCommand(before[0])
	if err != nil || slices.Contains(before, "--") {
		return
	}
	flags, _ := c.prepare()
	name, isFlag := strings.CutPrefix(before[len(before)-1], "--")
	var words []string
	switch flag := flags.Lookup(name); {
	case isFlag && flag != nil && flag.NoOptDefVal == "": // The flag takes a value.
		if value, ok := flag.Value.(*choice); ok {
			words = value.options
		}
	case strings.HasPrefix(prefix, "-"):
		flags.VisitAll(func(flag *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
				offer("--"+flag.Name, usage)
			}
		})
	case strings.Contains(c.operands, "|") && c.operands == strings.ToLower(c.operands): // Placeholders are in capitals.
		words = strings.Split(c.operands, "|")
	}
	for _, word := range words {
		offer(word, "")
	}
}
