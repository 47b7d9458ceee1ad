package pin

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A script pin is a file of the form {"TOOL": "SHA-256 in hex", …}, as a Python
// script that pins tools writes it. hookpin reads such files, so that people who
// have them need not start again, but never writes one. A script pin says nothing
// about the launch, the instructions or the prompts.

func decodeScript(fields map[string]gjson.Result) (*Pin, error) {
	p := &Pin{Script: true}
	for name, value := range fields {
		sum, err := hex.DecodeString(value.Str)
		if err != nil || len(sum) != sha256.Size {
			return nil, errors.New("it has no version, and is not a table of tools and their SHA-256")
		}
		p.Items = append(p.Items, Item{Kind: KindTool, Name: name, Hash: strings.ToLower(value.Str)})
	}
	p.Sort()
	return p, nil
}

// scriptHash returns what a script pin holds for a tool: the SHA-256 of
// Python's json.dumps({name, description, inputSchema}, sort_keys=True).
func scriptHash(it Item) string {
	tool := it.source
	if !tool.Exists() { // the item comes from the history, not from a server
		tool = gjson.Parse(it.JSON)
	}
	description := `""`
	if given := tool.Get("description"); given.Type != gjson.Null {
		description = given.Raw
	}
	schema := cmp.Or(tool.Get("inputSchema").Raw, "{}")
	hashed := fmt.Sprintf(`{"name":%s,"description":%s,"inputSchema":%s}`, tool.Get("name").Raw, description, schema)
	sum := sha256.Sum256(form{python: true}.append(nil, gjson.Parse(hashed)))
	return hex.EncodeToString(sum[:])
}
