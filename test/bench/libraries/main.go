// Command libraries links what hookpin cannot do without. No hook on those libraries can be faster.
//
// Without arguments it runs none of them. With "hook" it has them read a call, its script and the project's policy,
// and log a line. It looks at no rule and no path, and decides nothing.
package main

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"runtime/debug"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/gobwas/glob"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

func main() {
	switch strings.Join(os.Args[1:], " ") {
	case "":
	case "hook":
		if err := readAndLog(); err != nil {
			panic(err)
		}
	default:
		// Naming them here keeps the linker from dropping them.
		log := zerolog.New(os.Stdout)
		log.Print([]any{glob.Compile, (*http.Client).Do, (*auth.AuthorizationCodeHandler).Authorize})
	}
}

func readAndLog() error {
	debug.SetGCPercent(-1)
	event, inputErr := io.ReadAll(os.Stdin)
	script := gjson.GetBytes(event, "tool_input.command").Str
	_, scriptErr := syntax.NewParser().Parse(strings.NewReader(script), "")

	var policy map[string]any
	_, policyErr := toml.DecodeFile(os.Getenv("CLAUDE_PROJECT_DIR")+"/.claude/hookpin.toml", &policy)

	file, logErr := os.OpenFile(os.Getenv("HOME")+"/libraries.log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	log := zerolog.New(file)
	log.Log().Str("script", script).Send()
	return cmp.Or(inputErr, scriptErr, policyErr, logErr)
}
