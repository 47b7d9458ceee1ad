package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/oauth"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

func loginCommand() command {
	return command{
		name:     "login",
		operands: "SERVER",
		summary:  "Log in to a remote MCP server, so that it can be pinned and relayed",
		details: "hookpin cannot use Claude Code's login, and keeps its own in its state folder.\n" +
			"The secret of a client registered by hand is read from MCP_CLIENT_SECRET.",
		examples: []string{"hookpin login tracker", "hookpin login tracker --client-id hookpin --port 8976", "hookpin login tracker --forget"},
		setup: func(flags *pflag.FlagSet) action {
			options := oauth.Options{ClientSecret: os.Getenv("MCP_CLIENT_SECRET")}
			flags.StringVar(&options.ClientID, "client-id", "", "use a client registered by hand, with this `ID`")
			flags.IntVar(&options.Port, "port", 0, "the loopback `PORT` that the browser comes back to")
			noBrowser := flags.Bool("no-browser", false, "only print the address to visit")
			forget := flags.Bool("forget", false, "remove the stored login")
			yes := flags.Bool("yes", false, "do not ask before putting variables into a project's URL")
			return func(operands []string) error {
				if len(operands) != 1 {
					return usageError("login", "name one server")
				}
				m, err := findHost()
				if err != nil {
					return err
				}
				server, err := findRemote(m, operands[0])
				if err != nil {
					return err
				}
				if *forget {
					return logOut(m, server)
				}
				options.Visit = visitor(*noBrowser)
				return logIn(m, server, options, confirmer(*yes))
			}
		},
	}
}

func findRemote(m *machine.Machine, name string) (claude.Server, error) {
	servers, err := standing.Select(m, claude.Load(m), []string{name})
	if err != nil {
		return claude.Server{}, err
	}
	server := servers[0]
	if server.Launch.Transport == mcp.Stdio {
		return server, show.Hint(fmt.Errorf("%q is a local program, which has no login", name), `give it its credentials in the "env" of its entry`)
	}
	return server, server.Problem
}

func logIn(m *machine.Machine, server claude.Server, options oauth.Options, confirm func(string) (bool, error)) error {
	// A repository could name any variable in a URL of its own.
	if !server.Approved && strings.Contains(server.Launch.URL, "${") {
		if ok, err := confirm("Fill in the variables and contact " + show.Line(pin.Masked(server.Launch)) + "?"); err != nil {
			return err
		} else if !ok {
			return exitUnverified
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	id, port := server.OAuthClient()
	options.ClientID, options.Port = cmp.Or(options.ClientID, id), cmp.Or(options.Port, port)
	launch, _ := server.Expand(m)
	if err := oauth.Login(ctx, m, mcp.Endpoint{Transport: launch.Transport, URL: launch.URL}, options); err != nil {
		fmt.Fprintln(os.Stderr, "hookpin:", show.Block(fmt.Sprintf("logging in to %s: %v", server.Name, err)))
		return exitUnverified
	}
	name := show.Line(show.ShellWords(server.Name))
	fmt.Printf("Logged in to %s. \"hookpin pin %s\" reviews and pins it.\n", name, name)
	return nil
}

func logOut(m *machine.Machine, server claude.Server) error {
	launch, _ := server.Expand(m)
	had, err := oauth.Logout(m, launch.URL)
	if had {
		fmt.Printf("Forgot the login to %s. To revoke it as well, use the server's own settings.\n", show.Line(server.Name))
	} else if err == nil {
		fmt.Printf("There is no login to %s.\n", show.Line(server.Name))
	}
	return err
}

func visitor(printOnly bool) func(address string) {
	return func(address string) {
		fmt.Printf("Log in at this address, in a browser on this machine:\n\n  %s\n\n", show.Line(address))
		if !printOnly {
			browser.Stdout, browser.Stderr = nil, nil
			// Some openers wait until the browser closes. If there is none, the address is above.
			go func() { _ = browser.OpenURL(address) }()
		}
	}
}
