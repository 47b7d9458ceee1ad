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
			all := flags.Bool("all", false, "also show the findings that were accepted in a review")
			format := formatFlag(flags, "json", "sarif", "markdown")
			return func(operands []string) error { return runScan(operands, *all, *format) }
		},
	}
}

func runScan(operands []string, all bool, format string) error {
	m, err := findMachine()
	if err != nil {
		return err
	}
	scanner := scan.Scanner{Machine: m, All: all, FlowGuarded: hasFlowRule(m)}
	if len(operands) == 0 {
		scanner.AddProject()
	}
	for _, operand := range operands {
		if err := addScanOperand(&scanner, operand); err != nil {
			return err
		}
	}

	report := scanner.Report()
	if err := printScan(m, report, format); err != nil {
		return err
	}
	if len(report.Broken) > 0 {
		return errors.Join(report.Broken...)
	}
	if scan.Worst(report.Findings) == scan.High {
		return exitFound
	}
	return nil
}

// hasFlowRule reports whether a flow rule is in force. A broken policy is left for "hookpin test" to report.
func hasFlowRule(m *machine.Machine) bool {
	layers, _ := policyfile.Layers(m)
	return slices.ContainsFunc(layers.Rules(), func(r policy.LayerRule) bool {
		return r.Kind == "flow" && !r.Disabled()
	})
}

func addScanOperand(scanner *scan.Scanner, operand string) error {
	if operand == "-" {
		data, err := files.ReadAll(os.Stdin, 0, scan.MaxFile)
		if err != nil {
			return err
		}
		scanner.Add("stdin", data)
		return nil
	}
	path, err := filepath.Abs(operand)
	if err != nil {
		return err
	}
	scanner.AddFile(path)
	return nil
}

func printScan(m *machine.Machine, report scan.Report, format string) error {
	if format == "markdown" {
		fmt.Printf("## hookpin scan\n\n%s\n\n", scanSummary(report))
	}
	var err error
	if format == "sarif" {
		err = scan.WriteSARIF(os.Stdout, m, versionString(), scan.Fit(stdoutStyle(), report.Findings))
	} else {
		err = scan.Write(os.Stdout, format, stdoutStyle(), report.Findings)
	}
	if err != nil {
		return err
	}
	for _, note := range report.Notes {
		if format == "markdown" {
			fmt.Printf("Note: %s\n\n", show.Markdown(note))
		} else {
			fmt.Fprintln(os.Stderr, "note:", show.Block(note))
		}
	}
	nothingWasReadable := len(report.Broken) > 0 && report.Tools+report.Entries == 0
	if format == "text" && !nothingWasReadable {
		fmt.Println(scanSummary(report))
	}
	return nil
}

func scanSummary(report scan.Report) string {
	summary := fmt.Sprintf("Scanned %s and %s: %s.",
		show.Count(report.Tools, "tool"), show.Count(report.Entries, "configured server"), scan.Tally(report.Findings))
	if report.Accepted > 0 {
		summary += "\n" + show.Count(report.Accepted, "accepted finding") + " not shown; --all shows everything."
	}
	if len(report.Broken) > 0 {
		summary += "\n" + show.Count(len(report.Broken), "file") + " could not be read."
	}
	return summary
}
