package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// checkServers returns the servers for the agent, or the status of a pin check that stops the run.
func (j *job) checkServers() (results []standing.Result, status int, err error) {
	withEnv := *j.machine
	withEnv.Env = slices.Concat(j.machine.Env, j.given.Env(j.machine))
	j.machine = &withEnv
	frozen := j.machine.Frozen(j.dir)
	layers, err := policyfile.Layers(frozen)
	if err != nil {
		return nil, 0, err
	}
	servers, err := j.findServers()
	if err != nil || len(servers) == 0 {
		return nil, 0, err
	}
	if err := j.checkPrograms(servers); err != nil {
		j.say(err.Error())
		return nil, statusFound, nil
	}
	results = standing.Check(context.Background(), frozen, layers, servers, standing.Options{})
	j.summary.WriteString("\n")
	err = errors.Join(j.report(j.Log, "text", results), j.report(&j.summary, "markdown", results))
	status = review.ExitCode(slices.DeleteFunc(slices.Clone(results), mayRunWith))
	if status != 0 {
		j.say("the agent was not started, because a server failed its check")
	}
	return results, status, err
}

// mayRunWith reports whether the agent may start with this server. Nobody is there to answer an ask.
// A broken pin stops a job under any policy, as every broken file does.
func mayRunWith(r standing.Result) bool {
	return r.Decision().Effect.Passes() && r.Facts.Status != policy.PinBroken
}

// report prints a check, naming each pin by where people keep it and not by its copy.
func (j *job) report(w io.Writer, format string, results []standing.Result) error {
	frozen := j.machine.Frozen(j.dir)
	var report strings.Builder
	if err := review.Report(&report, frozen, format, show.Style{Width: 80}, results, nil); err != nil {
		return err
	}
	var names []string
	for _, dirs := range [][2]string{{frozen.ProjectDir, j.origin.name(j.machine.ProjectDir)}, {frozen.ConfigDir, j.machine.ConfigDir}} {
		copied, kept := frozen.Short(dirs[0]), frozen.Short(dirs[1])
		names = append(names, show.Markdown(copied), show.Markdown(kept), copied, show.Line(kept))
	}
	_, err := strings.NewReplacer(names...).WriteString(w, report.String())
	return err
}

// findServers returns those that the agent's own command line would start.
func (j *job) findServers() ([]claude.Server, error) {
	m := j.machine
	if j.PolicyRef != "" {
		m = m.Frozen(j.dir) // which takes no variables from the checkout's settings
	}
	configs, names, err := j.copyConfigs()
	if err != nil {
		return nil, err
	}
	config := claude.LoadWith(m, claude.Options{MCPConfig: configs, Strict: j.agent.strict})
	for _, problem := range config.Problems {
		fromCheckout := j.PolicyRef != "" && filepath.Base(problem.File) == ".mcp.json"
		if name, ok := names[problem.File]; ok {
			problem.File = name
		}
		if problem.Broken && problem.Server == "" && !fromCheckout {
			return nil, problem
		}
	}
	// The client does not hold these lists against a server of --mcp-config, which every one is about to be.
	turnedOff := j.settings().Strings("disabledMcpjsonServers")
	var servers []claude.Server
	for _, s := range config.Servers {
		if name, ok := names[s.File]; ok {
			s.File = name
		}
		switch {
		case s.Disabled, strings.HasSuffix(s.File, ".mcp.json") && slices.Contains(turnedOff, s.Name):
		case s.Source == claude.Project && j.PolicyRef != "":
			j.say(fmt.Sprintf("server %s is left out: %s does not have it", s.Name, j.PolicyRef))
		case s.Source == claude.Plugin:
			j.say(fmt.Sprintf("server %s is left out: it comes from a plugin; to use it, pass it with --mcp-config", s.Name))
		case s.Source == claude.Dynamic, s.Source == claude.Managed, j.agent.loads(s.Source):
			servers = append(servers, s)
		}
	}
	return servers, nil
}

// settings returns those that the agent will load.
func (j *job) settings() claude.Settings {
	loaded := slices.DeleteFunc(claude.LoadSettings(j.machine).Files, func(f claude.SettingsFile) bool {
		return f.Source != claude.Managed && (!j.agent.loads(f.Source) || j.PolicyRef != "" && f.Source != claude.User)
	})
	return claude.Settings{Files: append(loaded, j.given.Files...)}
}

// copyConfigs returns copies of what stands for --mcp-config, the lowest
// precedence first, and the name of each. With a ref, that begins with its .mcp.json files.
func (j *job) copyConfigs() (paths []string, names map[string]string, err error) {
	names = map[string]string{}
	add := func(name string, data []byte, err error) error {
		if err != nil {
			return err
		}
		file := fmt.Sprintf("given-%d.json", len(paths))
		paths = append(paths, filepath.Join(j.dir, file))
		names[filepath.Join(j.dir, file)] = name
		return j.write(file, data)
	}
	if j.PolicyRef != "" && !j.agent.strict {
		for _, dir := range slices.Backward(j.origin.upward(j.machine.Start)) {
			path := filepath.Join(dir, ".mcp.json")
			data, err := j.origin.read(path)
			if err := add(j.origin.name(path), data, err); err != nil && !files.Missing(err) {
				return nil, nil, err
			}
		}
	}
	for _, value := range j.agent.servers {
		if err := add(j.origin.readFlag("--mcp-config", value, j.machine.Start)); err != nil {
			return nil, nil, err
		}
	}
	return paths, names, nil
}

// checkPrograms refuses a launch such as "node server.js" if the checkout has
// changed that file: the pin check itself would run the checkout's code.
func (j *job) checkPrograms(servers []claude.Server) error {
	for _, s := range servers {
		launch, _ := s.Expand(j.machine)
		for _, word := range slices.Concat(launch.Words(), strings.Fields(launch.HeadersHelper)) {
			_, value, _ := strings.Cut(word, "=")
			if j.origin.altered(absolute(word, j.machine.Start)) || j.origin.altered(absolute(value, j.machine.Start)) {
				return fmt.Errorf("the agent was not started, because server %s runs %s, which differs from %s", s.Name, word, j.PolicyRef)
			}
		}
	}
	return nil
}

// writeServers writes the checked servers, and returns the flags that make them the agent's only ones.
func (j *job) writeServers(servers []standing.Result) ([]string, error) {
	// With a managed-mcp.json the client starts no other server, and refuses both flags.
	if files.Exists(filepath.Join(j.machine.ManagedDir, "managed-mcp.json")) {
		return nil, j.write("mcp.json", j.entries(servers, nil))
	}
	byName, byPath := claude.ViaPath(), []string{j.program}
	// The client holds these lists against the launch that it sees, so wrapping would defeat or trip them.
	if slices.ContainsFunc(j.settings().Files, func(f claude.SettingsFile) bool {
		return f.Get("allowedMcpServers").Exists() || f.Get("deniedMcpServers").Exists()
	}) {
		byName, byPath = nil, nil
	}
	// The project's own hook may be another binary, which would not know this one's path for hookpin's.
	errs := []error{j.write("mcp.json", j.entries(servers, byName)), j.write("launch.json", j.entries(servers, byPath))}
	for _, r := range servers {
		errs = append(errs, j.adoptPin(r.Server))
	}
	return []string{"--mcp-config", filepath.Join(j.dir, "launch.json"), strictFlag}, errors.Join(errs...)
}

// entries returns an --mcp-config file, with each server behind the relay if via says how to run hookpin.
func (j *job) entries(servers []standing.Result, via []string) []byte {
	var members []string
	for _, r := range servers {
		s, entry := r.Server, r.Server.Entry()
		// The policy lets this one through unlisted, perhaps because only the client has its login.
		unlisted := r.Decision().Skipped || r.Facts.Status == policy.PinUnverified
		if via != nil && !unlisted {
			// One that cannot be wrapped is checked by the hook instead.
			if wrapped, err := s.Wrap(via, "--run", j.dir); err == nil {
				entry = wrapped
			}
		}
		if s.Problem == nil {
			members = append(members, strictjson.Quote(s.Name)+":"+entry)
		}
	}
	return []byte(`{"mcpServers":{` + strings.Join(members, ",") + "}}")
}
