package mcp

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

const versionKey = "io.modelcontextprotocol/protocolVersion"

// A mirror is an argument that a tool's schema wants repeated in a header.
type mirror struct {
	path   string // for gjson, from the request's params
	header string
}

// findMirrors returns the sound mirrors in the schema of the value at path.
func findMirrors(schema gjson.Result, path string) (found []mirror) {
	if !strings.Contains(schema.Raw, "x-mcp-header") {
		return nil // no property at any depth has one
	}
	for name, property := range schema.Get("properties").ForEach {
		path := path + "." + gjson.Escape(name.Str)
		header := property.Get("x-mcp-header").Str
		hasPlainType := slices.Contains([]string{"string", "integer", "boolean"}, property.Get("type").Str)
		if hasPlainType && httpguts.ValidHeaderFieldName(header) {
			found = append(found, mirror{path, "Mcp-Param-" + header})
		}
		found = append(found, findMirrors(property, path)...)
	}
	return found
}

// subschemas are the keywords that hold a schema or a list of them. schemaTables hold them by name.
var (
	subschemas = []string{
		"items", "prefixItems", "contains", "additionalProperties", "unevaluatedProperties", "unevaluatedItems",
		"propertyNames", "oneOf", "anyOf", "allOf", "not", "if", "then", "else",
	}
	schemaTables = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)

// HasBadMirror reports whether a tool's definition misuses x-mcp-header. A modern client on HTTP must leave it out.
func HasBadMirror(tool json.RawMessage) bool {
	schema := gjson.GetBytes(tool, "inputSchema")
	headers := map[string]bool{}
	for _, m := range findMirrors(schema, "") {
		headers[strings.ToLower(m.header)] = true
	}
	return countMirrors(schema) != len(headers)
}

// countMirrors returns how often x-mcp-header stands in a schema, whether or not it may stand there.
func countMirrors(schema gjson.Result) (count int) {
	if !strings.Contains(schema.Raw, "x-mcp-header") {
		return 0
	}
	for keyword, value := range schema.ForEach {
		isSubschema := slices.Contains(subschemas, keyword.Str)
		isTable := slices.Contains(schemaTables, keyword.Str)
		switch {
		case keyword.Str == "x-mcp-header":
			count++
		case isSubschema && value.IsObject():
			count += countMirrors(value)
		case isSubschema || isTable:
			for _, inner := range value.ForEach {
				count += countMirrors(inner)
			}
		}
	}
	return count
}

// headers returns the protocol's headers for m. A modern server refuses a
// request whose headers do not repeat parts of its body.
func (c *httpConn) headers(m Message) http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{}
	set := func(name, value string) {
		if value != "" {
			header.Set(name, value)
		}
	}
	if version := m.Params.Get("_meta." + gjson.Escape(versionKey)).Str; version != "" {
		c.version = version // notifications do not repeat it
	}
	if m.Method == "initialize" {
		return header
	}
	set(versionHeader, c.version)
	set(sessionHeader, c.session)
	if isLegacy := c.handshake != nil; isLegacy {
		return header
	}
	set("Mcp-Method", m.Method)
	name := m.Params.Get("name").Str
	switch m.Method {
	case "resources/read":
		set("Mcp-Name", headerValue(m.Params.Get("uri").Str))
	case "tasks/get", "tasks/update", "tasks/cancel":
		set("Mcp-Name", headerValue(m.Params.Get("taskId").Str))
	case "prompts/get":
		set("Mcp-Name", headerValue(name))
	case "tools/call":
		set("Mcp-Name", headerValue(name))
		for _, mirror := range c.mirrors[name] {
			value := m.Params.Get(mirror.path)
			isScalar := value.Type != gjson.Null && value.Type != gjson.JSON
			if isScalar {
				header.Set(mirror.header, headerValue(value.String()))
			}
		}
	}
	return header
}

// headerValue wraps text that a header cannot carry as it is.
func headerValue(s string) string {
	const prefix, suffix = "=?base64?", "?="
	isUnprintable := func(r rune) bool { return r < ' ' || r > '~' }
	fitsInHeader := s == strings.TrimSpace(s) && !strings.ContainsFunc(s, isUnprintable)
	looksWrapped := strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix)
	if fitsInHeader && !looksWrapped {
		return s
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
}
