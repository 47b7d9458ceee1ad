package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

func scanCommand() command {
	return command{
		name:     "scan",
		operands: "[FILE…]",
		summary:  "Look for poisoned definitions and weak MCP configuration",
		details: `A file is a saved tools/list result, a pin or an .mcp.json; "-" is standard
input. With no file, it scans the project's pins and configuration. It starts
no server. A high finding exits 1. A clean scan is a first filter, not proof.`,
		examples: []string{"hookpin scan", "hookpin scan tools.json", "hookpin scan --format sarif"},
		setup: func(flags *pflag.FlagSet) action {
			all := flags.Bool("all", false, "also show the findings that were accepted at pin")
			format := formatFlag(flags, "json", "sarif", "markdown")
			return func(operands []string) error {
				m, err := findHost()
				if err != nil {
					return err
				}
				scanner := scan.Scanner{Machine: m, All: *all, FlowGuarded: hasFlowRule(m)}
				if len(operands) == 0 {
					scanner.AddProject()
				}
				for _, operand := range operands {
					if err := addOperand(&scanner, operand); err != nil {
						return err
					}
				}
				return printScan(scanner.Report(), *format)
			}
		},
	}
}

// hasFlowRule ignores a broken policy, which is for "hookpin test" to report.
func hasFlowRule(m *machine.Machine) bool {
	layers, _ := policyfile.Layers(m)
	return slices.ContainsFunc(layers.Rules(), func(r policy.LayerRule) bool { return r.Kind == "flow" && !r.Disabled() })
}

func addOperand(scanner *scan.Scanner, operand string) error {
	if operand == "-" {
		data, err := files.ReadAll(os.Stdin, 0, scan.MaxFile)
		if err == nil {
			scanner.Add("stdin", data)
		}
		return err
	}
	path, err := filepath.Abs(operand)
	if err == nil {
		scanner.AddFile(path)
	}
	return err
}

func printScan(report scan.Report, format string) error {
	if format == "markdown" {
		fmt.Printf("## hookpin scan\n\n%s\n\n", scanSummary(report))
	}
	if err := scan.Write(os.Stdout, format, stdoutStyle(), report.Findings); err != nil {
		return err
	}
	for _, note := range report.Notes {
		if format == "markdown" {
			fmt.Printf("Note: %s\n\n", show.Markdown(note))
		} else {
			fmt.Fprintln(os.Stderr, "note:", show.Block(note))
		}
	}
	if format == "text" && (report.Broken == nil || report.Tools+report.Entries > 0) {
		fmt.Println(scanSummary(report))
	}
	if report.Broken == nil && scan.Worst(report.Findings) == scan.High {
		return exitFound
	}
	return errors.Join(report.Broken...)
}

func scanSummary(report scan.Report) string {
	summary := fmt.Sprintf("Scanned %s and %s: %s.", show.Count(report.Tools, "tool"), show.Count(report.Entries, "configured server"), scan.Tally(report.Findings))
	if report.Accepted > 0 {
		summary += fmt.Sprintf("\n%s not shown; --all shows everything.", show.Count(report.Accepted, "accepted finding"))
	}
	if report.Broken != nil {
		summary += fmt.Sprintf("\n%s could not be read.", show.Count(len(report.Broken), "file"))
	}
	return summary
}
