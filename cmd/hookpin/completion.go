package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Each script only hands the words typed so far to "hookpin completion --words",
// so it never goes stale. Where that offers nothing, the shell completes file names.
// The word under the cursor is passed after "=", since Windows PowerShell drops an empty argument.
const (
	bashCompletion = `_hookpin() {
	local IFS=$'\n'
	COMPREPLY=($(hookpin completion --words -- ` +
		`"${COMP_WORDS[@]:1:COMP_CWORD-1}" "=${COMP_WORDS[COMP_CWORD]}" | cut -f1))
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
	$before = @($ast.CommandElements | Select-Object -Skip 1 | ` +
		`Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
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
					printOffers(operands)
					return nil
				}
				return printCompletionScript(strings.Join(operands, " "))
			}
		},
	}
}

func printCompletionScript(shell string) error {
	scripts := map[string]string{
		"bash":       bashCompletion,
		"zsh":        zshCompletion,
		"fish":       fishCompletion,
		"powershell": powershellCompletion,
	}
	script, ok := scripts[strings.ToLower(shell)]
	if !ok {
		return usageError("completion", "name one shell: bash, zsh, fish or powershell")
	}
	_, err := fmt.Print(script)
	return err
}

// An offer is a word that a shell can complete to.
type offer struct {
	word    string
	meaning string // may be empty
}

// printOffers prints a line for each way to complete the last of words: the word, a tab and what it means.
func printOffers(words []string) {
	last := len(words) - 1
	partial := strings.TrimPrefix(words[last], "=")
	for _, o := range offersAfter(words[:last], partial) {
		if strings.HasPrefix(o.word, partial) {
			fmt.Println(strings.TrimSpace(o.word + "\t" + o.meaning))
		}
	}
}

// offersAfter returns what can follow the typed words. Flags are offered only if partial starts with a dash.
func offersAfter(typed []string, partial string) []offer {
	if len(typed) == 0 || slices.Equal(typed, []string{"help"}) {
		return commandOffers()
	}
	c, err := findCommand(typed[0])
	if err != nil || slices.Contains(typed, "--") {
		return nil
	}
	flags, _ := c.prepare()

	if flag := flagAwaitingValue(flags, typed[len(typed)-1]); flag != nil {
		if value, isChoice := flag.Value.(*choice); isChoice {
			return wordOffers(value.options)
		}
		return nil
	}
	if strings.HasPrefix(partial, "-") {
		return flagOffers(flags)
	}
	// Operands such as "managed|permissions" are literal words. Placeholders are in capitals.
	operandsAreWords := strings.Contains(c.operands, "|") && c.operands == strings.ToLower(c.operands)
	if operandsAreWords {
		return wordOffers(strings.Split(c.operands, "|"))
	}
	return nil
}

// flagAwaitingValue returns the flag that word names if it takes a value, and otherwise nil.
func flagAwaitingValue(flags *pflag.FlagSet, word string) *pflag.Flag {
	name, isFlag := strings.CutPrefix(word, "--")
	flag := flags.Lookup(name)
	if !isFlag || flag == nil {
		return nil
	}
	if flag.NoOptDefVal != "" { // It is a switch, such as --yes.
		return nil
	}
	return flag
}

func commandOffers() []offer {
	var offers []offer
	for _, c := range commands() {
		offers = append(offers, offer{c.name, c.summary})
	}
	return offers
}

func flagOffers(flags *pflag.FlagSet) []offer {
	var offers []offer
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			_, usage := pflag.UnquoteUsage(flag)
			offers = append(offers, offer{"--" + flag.Name, usage})
		}
	})
	return offers
}

func wordOffers(words []string) []offer {
	var offers []offer
	for _, word := range words {
		offers = append(offers, offer{word: word})
	}
	return offers
}
