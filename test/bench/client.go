//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"time"

	"hookpin/test/e2e/sandbox"
)

// callsPerTurn is how many Read calls make one sample.
const callsPerTurn = 10

// A clientSetUp is one way to register a hook in Claude Code.
type clientSetUp struct {
	name          string
	register      func(*sandbox.Box)
	guardsSecrets bool // it stops a Read of .env
}

// clientRows keeps one Claude Code running for each set-up, and gives them turns.
func clientRows(l *lab) []*row {
	hook := func(command ...string) func(*sandbox.Box) {
		return func(box *sandbox.Box) { box.Write(".claude/settings.json", sandbox.Hooks(command, "PreToolUse")) }
	}
	// As a project's hook must be: before and after the call, and by a shell, which finds the binary.
	librariesTwice := func(box *sandbox.Box) {
		command := []string{"/bin/sh", "-c", "exec libraries hook"}
		box.Write(".claude/settings.json", sandbox.Hooks(command, "PreToolUse", "PostToolUse"))
	}
	runInit := func(box *sandbox.Box) { box.Must("hookpin", "init", "--yes") }
	setUps := []clientSetUp{
		{name: "a no-op hook", register: hook("/bin/true")},
		{name: "bash and jq", register: hook("allowlist")},
		{name: "the libraries, twice", register: librariesTwice},
		{name: "hookpin, PreToolUse only", register: hook("hookpin", "hook"), guardsSecrets: true},
		{name: "hookpin, as init sets it", register: runInit, guardsSecrets: true},
	}
	none := clientRow(l, clientSetUp{name: "no hook", register: func(*sandbox.Box) {}})
	rows := []*row{none}
	for _, setUp := range setUps {
		rows = append(rows, clientRow(l, setUp).beside(none))
	}
	return rows
}

func clientRow(l *lab, setUp clientSetUp) *row {
	box := sandbox.New(l)
	box.Write(".claude/hookpin.toml", "version = 1\n"+usualPolicy())
	box.Write(".env", "DATABASE_PASSWORD="+rand.Text()+"\n")
	setUp.register(box)
	session := box.Claude()

	readSecret := sandbox.Tool("Read", object{"file_path": box.Path(".env")})
	session.Prompt("go", readSecret)
	if stopped := !readSecret.Ran; stopped != setUp.guardsSecrets {
		l.Fatalf("%s: %s", setUp.name, readSecret)
	}

	sample := func() time.Duration {
		session.Prompt("/clear") // A longer conversation makes every request slower.
		var start, end time.Time
		var calls []*sandbox.Call
		steps := []sandbox.Step{sandbox.Do(func() { start = time.Now() })}
		for i := range callsPerTurn {
			file := fmt.Sprint("note", i)
			box.Write(file, usualText())
			call := sandbox.Tool("Read", object{"file_path": box.Path(file)})
			calls = append(calls, call)
			steps = append(steps, call)
		}
		steps = append(steps, sandbox.Do(func() { end = time.Now() }))
		session.Prompt("go", steps...)
		for _, call := range calls {
			if !call.Ran {
				l.Fatalf("%s: %s", setUp.name, call)
			}
		}
		return end.Sub(start) / callsPerTurn
	}
	return &row{name: setUp.name, sample: sample}
}
