package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"hookpin/internal/command/replay"
	"hookpin/internal/show"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

func replayCommand() command {
	return command{
		name:     "replay",
		operands: "[TRANSCRIPT…]",
		summary:  "Show what the policy would have done to past sessions",
		details: `It reads this project's sessions, or the transcripts and folders that you name.
It runs nothing and leaves out pins, [servers] and output rules. A policy in
audit mode is judged as if it were enforced.
` + timeHelp,
		examples: []string{"hookpin replay --since 14d", "hookpin replay --policy draft.toml --all"},
		setup: func(flags *pflag.FlagSet) action {
			var options replay.Options
			loadPolicy := policyFlag(flags, policyfile.Layers)
			sinceFlag(flags, &options.Since)
			flags.BoolVar(&options.All, "all", false, "list every interrupted call, not three for each rule")
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				m, layers, err := loadPolicy()
				if err != nil {
					return err
				}
				options.Transcripts = operands
				result, err := replay.Run(m, layers, options)
				if err != nil {
					return err
				}
				if *format == "json" {
					return printJSON(result)
				}
				printReplay(result, stdoutStyle())
				return nil
			}
		},
	}
}

func printReplay(r *replay.Result, style show.Style) {
	fmt.Printf("%s in %s: %d allowed, %d approved, %d asked, %d denied.\n",
		show.Count(r.Calls, "call"), show.Count(r.Sessions, "session"), r.Allow, r.Approve, r.Ask, r.Deny)
	if r.Interrupted == 0 {
		fmt.Println("The policy would have interrupted nothing.")
	} else {
		fmt.Printf("The policy would have interrupted %s.\n", show.Count(r.Interrupted, "session"))
	}
	if r.Damaged > 0 {
		fmt.Printf("Skipped %s.\n", show.Count(r.Damaged, "damaged line"))
	}
	for _, group := range r.Rules {
		printReplayGroup(group, style)
	}
}

// printReplayGroup prints the calls that one rule would have interrupted.
func printReplayGroup(group *replay.Group, style show.Style) {
	colour := show.Yellow
	if group.Decision == policy.Deny.String() {
		colour = show.Red
	}
	decision := style.Paint(colour, group.Decision)
	rule := style.Paint(show.Bold, show.Line(group.Rule))
	fmt.Printf("\n%s %s, %s\n", decision, rule, show.Count(group.Count, "call"))

	for _, call := range group.Calls {
		where := fmt.Sprintf("%s:%d", show.Line(call.File), call.Line)
		fmt.Printf("  %s: %s\n", show.Line(call.Tool), show.Line(call.Message))
		fmt.Printf("    %s\n", style.Paint(show.Dim, where))
	}
	if more := group.Count - len(group.Calls); more > 0 {
		fmt.Printf("  …and %d more, which --all lists.\n", more)
	}
}
