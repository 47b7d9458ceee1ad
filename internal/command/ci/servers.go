package ci

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
)

// findServers returns the servers that the agent's own command line would start, less those that a run leaves out.
func (j *job) findServers() ([]claude.Server, error) {
	config, err := j.loadConfig()
	if err != nil {
		return nil, err
	}
	for _, problem := range config.Problems {
		if problem.Broken && problem.Server == "" { // a whole file, and not one entry
			return nil, problem
		}
	}
	// The client does not apply this list to a server of --mcp-config, which is how a run passes every server.
	disabledNames := j.agentSettings().Strings("disabledMcpjsonServers")
	var servers []claude.Server
	for _, s := range config.Servers {
		disabledByName := strings.HasSuffix(s.File, claude.ServersName) && slices.Contains(disabledNames, s.Name)
		if s.Disabled || disabledByName {
			continue
		}
		switch {
		case s.Source == claude.Project && j.PolicyRef != "":
			// The ref's own servers are loaded as --mcp-config, so only the checkout has this one.
			j.say(fmt.Sprintf("server %s is left out: %s does not have it", s.Name, j.PolicyRef))
		case s.Source == claude.Plugin:
			j.say("server " + s.Name + " is left out: it comes from a plugin; to use it, pass it with --mcp-config")
		case s.Source == claude.Managed && filepath.Base(s.File) != claude.ManagedServersName:
			j.say("server " + s.Name + " is left out: it is in managed settings; to use it, pass it with --mcp-config")
		case s.Source == claude.Dynamic, s.Source == claude.Managed, j.agent.loads(s.Source):
			servers = append(servers, s)
		}
	}
	return servers, nil
}

// loadConfig returns Claude Code's servers and their problems, with the agent's MCP flags applied.
func (j *job) loadConfig() (claude.Config, error) {
	given, err := j.readGivenConfigs()
	if err != nil {
		return claude.Config{}, err
	}
	// Package claude reads files from the disk, so it gets a copy of each configuration.
	var copies []string
	originalNames := map[string]string{} // by the path of the copy
	for i, config := range given {
		name := fmt.Sprintf("given-%d.json", i)
		if err := j.write(name, config.data); err != nil {
			return claude.Config{}, err
		}
		copies = append(copies, j.path(name))
		originalNames[j.path(name)] = config.name
	}

	m := j.machine
	if j.PolicyRef != "" {
		m = j.frozen() // A frozen machine takes no variables from the checkout's settings.
	}
	config := claude.LoadWith(m, claude.Options{MCPConfig: copies, Strict: j.agent.strict})
	if j.PolicyRef != "" {
		// The checkout's own .mcp.json is not used, so it does not matter if it is broken.
		config.Problems = slices.DeleteFunc(config.Problems, func(p claude.Problem) bool {
			return filepath.Base(p.File) == claude.ServersName
		})
	}

	for i, problem := range config.Problems {
		if name, isCopy := originalNames[problem.File]; isCopy {
			config.Problems[i].File = name
		}
	}
	for i, s := range config.Servers {
		if name, isCopy := originalNames[s.File]; isCopy {
			config.Servers[i].File = name
		}
	}
	return config, nil
}

// A givenConfig is the content of an MCP configuration, and its name in messages.
type givenConfig struct {
	name string
	data []byte
}

// readGivenConfigs returns the .mcp.json files of --policy-ref and
// then the values of the agent's --mcp-config, the lowest precedence first.
func (j *job) readGivenConfigs() ([]givenConfig, error) {
	var configs []givenConfig
	if j.PolicyRef != "" && !j.agent.strict {
		for _, dir := range slices.Backward(j.origin.foldersUpward(j.machine.Start)) {
			path := filepath.Join(dir, claude.ServersName)
			data, err := j.origin.read(path)
			if files.Missing(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			configs = append(configs, givenConfig{j.origin.Name(path), data})
		}
	}
	for _, value := range j.agent.mcpConfigs {
		name, data, err := j.origin.readFlag(mcpConfigFlag, value, j.machine.Start)
		if err != nil {
			return nil, err
		}
		configs = append(configs, givenConfig{name, data})
	}
	return configs, nil
}
