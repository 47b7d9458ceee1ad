package ci

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// awaitFlag says that the first line on stdin is the Agent SDK's initialize request, and that it has launch options.
const awaitFlag = "--await-initialize"

// The members of that request which stand for flags that a run reads.
const (
	settingsMember = "settings"
	serversMember  = "mcpServers"
	foldersMember  = "additionalDirectories"
)

// An initialization is the SDK's first message. A run checks its servers and adds to its settings, as for the flags.
// The members are raw JSON, because all the others must be passed on as they are.
type initialization struct {
	message map[string]json.RawMessage
	request map[string]json.RawMessage
	folders []string
	rest    io.Reader // what follows it on stdin
}

// readInitialization reads the first line of stdin, and adds what that holds to the command line's values.
func (c *commandLine) readInitialization(stdin io.Reader) error {
	limited := &io.LimitedReader{R: stdin, N: claude.MaxFile}
	buffered := bufio.NewReader(limited)
	line, readErr := buffered.ReadBytes('\n')
	readAhead, _ := buffered.Peek(buffered.Buffered()) // it is there already
	first := &initialization{rest: io.MultiReader(bytes.NewReader(readAhead), stdin)}

	err := errors.Join(readErr, json.Unmarshal(line, &first.message))
	if err == nil {
		err = json.Unmarshal(first.message["request"], &first.request)
	}
	if folders, given := first.request[foldersMember]; given && err == nil {
		err = json.Unmarshal(folders, &first.folders)
	}
	if err != nil {
		err = fmt.Errorf("with %s, stdin must start with the Agent SDK's initialize request: %w", awaitFlag, err)
		return show.Hint(err, "pass on the stdin that the SDK gives, or leave the flag out")
	}

	if settings, given := first.request[settingsMember]; given {
		c.settings = append(c.settings, string(settings))
	}
	if servers, given := first.request[serversMember]; given {
		c.mcpConfigs = append(c.mcpConfigs, `{"mcpServers":`+string(servers)+"}")
	}
	c.initialization = first
	return nil
}

// carriesSettings reports whether the settings go on stdin. The client then refuses --settings.
func (i *initialization) carriesSettings() bool { return i != nil && i.request[settingsMember] != nil }

// agentsStdin returns the request as the agent is to read it, and then the rest of stdin.
// Its members stay, since the SDK ends the session unless the client confirms each one.
func (j *job) agentsStdin() (io.Reader, error) {
	i := j.agent.initialization
	if i.carriesSettings() {
		i.request[settingsMember] = j.settings
	}
	if servers, given := i.request[serversMember]; given {
		i.request[serversMember] = j.asChecked(servers)
	}
	i.message["request"], _ = json.Marshal(i.request) // every member is JSON already
	line, err := json.Marshal(i.message)
	return io.MultiReader(bytes.NewReader(append(line, '\n')), i.rest), err
}

// asChecked returns the servers of the request as the run starts them. One that it does not start is left out.
func (j *job) asChecked(servers json.RawMessage) json.RawMessage {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(servers, &given) // the check has read it
	var launch struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	data, _ := os.ReadFile(j.path(launchName)) // under a managed-mcp.json there is none, and no other server starts
	_ = json.Unmarshal(data, &launch)

	checked := map[string]json.RawMessage{}
	for name, entry := range launch.Servers {
		if given[name] != nil {
			checked[name] = entry
		}
	}
	encoded, _ := json.Marshal(checked) // every member is JSON already
	return encoded
}
