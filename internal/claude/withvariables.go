package claude

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/jsonedit"
	"hookpin/internal/parse/strictjson"
)

// WithVariables returns the server with these NAME=value in the text of its entry. Its Launch stays as it was.
func (s Server) WithVariables(variables []string) Server {
	entry, err := jsonedit.Parse(s.entry.Raw)
	if err != nil || s.Problem != nil {
		return s // it is not started
	}
	if !entry.Get("env").Exists() {
		entry.Add("env", "{}")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		entry.Add(name, strictjson.Quote(value), "env") // of two keys, the client takes the last
	}
	s.entry = gjson.Parse(entry.String())
	return s
}
