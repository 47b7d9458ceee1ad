package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/report"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

func logCommand() command {
	return command{
		name:    "log",
		summary: "Show the audit log",
		details: "Lines come oldest first, from all projects. With --format json, each is one\n" +
			"JSON object.\n" + timeHelp,
		examples: []string{
			"hookpin log --decision deny,ask --since 1d",
			"hookpin log --tool 'mcp__mail__*' --follow",
			"hookpin log --session 7927de01 --format json",
		},
		setup: func(flags *pflag.FlagSet) action {
			choose := logFlags(flags, "log")
			last := flags.UintP("last", "n", 0, "only the last `N` lines (with --follow, 10 unless --since is given)")
			follow := flags.BoolP("follow", "f", false, "keep printing lines as they are written")
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				source, err := choose(operands)
				if err != nil {
					return err
				}
				printer := &logPrinter{
					out:     bufio.NewWriter(os.Stdout),
					style:   stdoutStyle(),
					json:    *format == "json",
					holding: flags.Changed("last"),
					last:    *last,
				}
				if *follow {
					return printer.follow(source)
				}
				return printer.print(audit.Read(source.dir), source)
			}
		},
	}
}

// followLast is how many lines --follow starts with, unless --last or --since is given.
const followLast = 10

// A logPrinter prints the entries that a filter picks.
type logPrinter struct {
	out   *bufio.Writer
	style show.Style
	json  bool

	// To print only the last lines, it holds that many back until it reaches the end of the log.
	holding bool
	last    uint
	held    []audit.Entry
}

func (p *logPrinter) follow(source logSource) error {
	if !p.holding && source.filter.Since.IsZero() {
		p.holding = true
		p.last = followLast
	}
	return p.print(audit.Follow(context.Background(), source.dir, p.flush), source)
}

func (p *logPrinter) print(entries iter.Seq2[audit.Entry, error], source logSource) error {
	defer p.flush() // after an error, what came before it is still printed
	var picked, damaged int
	for e, err := range entries {
		switch {
		case errors.Is(err, audit.ErrDamaged):
			damaged++
		case err != nil:
			return err
		case source.filter.Match(&e):
			picked++
			p.add(e)
		}
	}
	p.flush()
	if damaged > 0 {
		fmt.Fprintf(os.Stderr, "hookpin: skipped %s\n", show.Count(damaged, "damaged line"))
	}
	if picked == 0 {
		fmt.Fprintf(os.Stderr, "hookpin: no lines to show from %s\n", show.Line(source.dir))
	}
	return p.out.Flush()
}

// add prints an entry, or holds it back. It leaves write errors to the final Flush.
func (p *logPrinter) add(e audit.Entry) {
	if p.style.NamesOnly {
		e = e.WithoutServedName()
	}
	switch {
	case p.holding:
		p.held = append(p.held, e)
		if uint(len(p.held)) > p.last {
			p.held = p.held[1:]
		}
	case p.json:
		_, _ = p.out.Write(e.AppendLine(nil))
	default:
		fmt.Fprintln(p.out, report.Line(&e, p.style))
	}
}

// flush prints what was held back, at the end of the log. Later entries are printed as they come.
func (p *logPrinter) flush() {
	p.holding = false
	for _, e := range p.held {
		p.add(e)
	}
	p.held = nil
	_ = p.out.Flush()
}
