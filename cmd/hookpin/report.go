package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/report"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/policyfile"
)

func reportCommand() command {
	return command{
		name:    "report",
		summary: "Sum up the audit log, with its anomalies",
		details: "To find anomalies, it compares each line with all the earlier ones, whatever the\n" +
			"filter. Schemas and unused tools come from this project's pins.\n" + timeHelp,
		examples: []string{
			"hookpin report --since 7d",
			"hookpin report --project --format html > report.html",
		},
		setup: func(flags *pflag.FlagSet) action {
			choose := logFlags(flags, "report")
			format := formatFlag(flags, "json", "markdown", "html")
			return func(operands []string) error {
				source, err := choose(operands)
				if err != nil {
					return err
				}
				return printReport(source, *format)
			}
		},
	}
}

func printReport(source logSource, format string) error {
	// After an incident the log matters most, so a broken policy or pin does not stop the report.
	layers, layersErr := policyfile.Layers(source.machine)
	pinned, pinsErr := report.PinnedTools(source.machine, layers)
	if err := errors.Join(layersErr, pinsErr); err != nil {
		cause := show.Block(err.Error())
		fmt.Fprintln(os.Stderr, "hookpin: unused tools and undeclared arguments may be wrong:", cause)
	}
	acceptances := report.ReadAcceptances(source.machine)
	r, err := report.Build(audit.Read(source.dir), source.filter, source.machine.Root, pinned, acceptances)
	if err != nil {
		return err
	}
	switch format {
	case "json":
		return printJSON(r)
	case "markdown":
		_, err = fmt.Print(r.Markdown())
	case "html":
		_, err = fmt.Print(r.HTML())
	default:
		_, err = fmt.Print(r.Text(stdoutStyle()))
	}
	return err
}
