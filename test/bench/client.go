//go:build linux

package main

import (
	"fmt"
	"time"

	"hookpin/test/e2e/sandbox"
)

// callsPerTurn is how many Read calls make one sample.
const callsPerTurn = 10

// clientRows keeps one Claude Code running for each set-up, and gives them turns.
func clientRows(l *lab) []*row {
	hook := func(command ...string) func(*sandbox.Box) {
		return func(box *sandbox.Box) { box.Write(".claude/settings.json", sandbox.Hooks(command, "PreToolUse")) }
	}
	none := clientRow(l, "no hook", false, func(*sandbox.Box) {})
	return []*row{
		none,
		clientRow(l, "a no-op hook", false, hook("/bin/true")).beside(none),
		clientRow(l, "bash and jq", false, hook("allowlist")).beside(none),
		clientRow(l, "hookpin, PreToolUse only", true, hook("hookpin", "hook")).beside(none),
		clientRow(l, "hookpin, as init sets it", true, func(box *sandbox.Box) { box.Must("hookpin", "init", "--yes") }).beside(none),
	}
}

func clientRow(l *lab, name string, guardsSecrets bool, register func(*sandbox.Box)) *row {
	box := sandbox.New(l)
	box.Write(".claude/hookpin.toml", "version = 1\n"+split(50).policy())
	box.Write(".env", "PORT=8080\n")
	register(box)
	session := box.Claude()
	probe := sandbox.Tool("Read", object{"file_path": box.Path(".env")})
	if session.Prompt("go", probe); probe.Ran == guardsSecrets {
		l.Fatalf("%s: %s", name, probe)
	}
	return &row{name: name, sample: func() time.Duration {
		session.Prompt("/clear") // A longer conversation makes every request slower.
		var start, end time.Time
		var calls []*sandbox.Call
		steps := []sandbox.Step{sandbox.Do(func() { start = time.Now() })}
		for i := range callsPerTurn {
			file := fmt.Sprint("note", i)
			box.Write(file, prose(400))
			calls = append(calls, sandbox.Tool("Read", object{"file_path": box.Path(file)}))
			steps = append(steps, calls[i])
		}
		session.Prompt("go", append(steps, sandbox.Do(func() { end = time.Now() }))...)
		for _, call := range calls {
			if !call.Ran {
				l.Fatalf("%s: %s", name, call)
			}
		}
		return end.Sub(start) / callsPerTurn
	}}
}
