// Command libraries links what hookpin cannot do without, and runs none of it.
// No hook on those libraries can be faster.
package main

import (
	"net/http"
	"os"

	"github.com/BurntSushi/toml"
	"github.com/gobwas/glob"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

func main() {
	if len(os.Args) > 1 {
		// Naming them here keeps the linker from dropping them.
		log := zerolog.New(os.Stdout)
		log.Print([]any{
			toml.Decode, glob.Compile, gjson.Get,
			(*syntax.Parser).Parse, (*http.Client).Do, (*auth.AuthorizationCodeHandler).Authorize,
		})
	}
}
