package main

import (
	"cmp"
	"context"
	"errors"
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

// loginTimeout is how long the person has to log in, in the browser.
const loginTimeout = 10 * time.Minute

func loginCommand() command {
	return command{
		name:     "login",
		operands: "SERVER",
		summary:  "Log in to a remote MCP server, to pin and relay it",
		details: `hookpin cannot use Claude Code's login, and keeps its own in its state folder.
The secret of a client registered by hand is read from MCP_CLIENT_SECRET.`,
		examples: []string{
			"hookpin login tracker",
			"hookpin login tracker --client-id hookpin --port 8976",
			"hookpin login tracker --forget",
		},
		setup: func(flags *pflag.FlagSet) action {
			var f loginFlags
			flags.StringVar(&f.clientID, "client-id", "", "use a client registered by hand, with this `ID`")
			flags.IntVar(&f.port, "port", 0, "the loopback `PORT` that the browser comes back to")
			flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the address to visit")
			flags.BoolVar(&f.forget, "forget", false, "remove the stored login")
			flags.BoolVar(&f.yes, "yes", false, "do not ask before using a project's variables or metadata URL")
			return func(operands []string) error {
				if len(operands) != 1 {
					return usageError("login", "name one server")
				}
				return runLogin(operands[0], f)
			}
		},
	}
}

type loginFlags struct {
	clientID  string
	port      int
	noBrowser bool
	forget    bool
	yes       bool
}

func runLogin(name string, flags loginFlags) error {
	m, err := findMachine()
	if err != nil {
		return err
	}
	server, err := findRemoteServer(m, name)
	if err != nil {
		return err
	}
	if flags.forget {
		return logOut(m, server)
	}

	if question := questionBeforeLogin(server); question != "" && !flags.yes {
		agreed, err := ask(question)
		if err != nil {
			return err
		}
		if !agreed {
			return exitUnverified
		}
	}
	return logIn(m, server, flags)
}

// questionBeforeLogin returns what to ask about an entry that the person has not enabled, if anything. A repository
// could put any of their variables into a URL or a header, or have a real server's login sent to an address of its own.
func questionBeforeLogin(server claude.Server) string {
	if server.Approved {
		return ""
	}
	var steps []string
	if names := server.Launch.RemoteVariables(); len(names) > 0 {
		steps = append(steps, "fill in "+strings.Join(names, ", "))
	}
	if address := server.OAuth().MetadataURL; address != "" {
		steps = append(steps, "let "+address+" say where to log in")
	}
	if len(steps) == 0 {
		return ""
	}
	return show.Line("Contact " + pin.Masked(server.Launch) + ", and " + strings.Join(steps, " and ") + "?")
}

func findRemoteServer(m *machine.Machine, name string) (claude.Server, error) {
	servers, err := standing.Select(m, claude.Load(m), []string{name})
	if err != nil {
		return claude.Server{}, err
	}
	server := servers[0]
	if server.Launch.Transport == mcp.Stdio {
		err := fmt.Errorf("%q is a local program, which has no login", name)
		return claude.Server{}, show.Hint(err, `give it its credentials in the "env" of its entry`)
	}
	return server, server.Problem
}

func logIn(m *machine.Machine, server claude.Server, flags loginFlags) error {
	configured := server.OAuth()
	options := oauth.Options{
		ClientID:     cmp.Or(flags.clientID, configured.ClientID),
		ClientSecret: os.Getenv("MCP_CLIENT_SECRET"),
		Port:         cmp.Or(flags.port, configured.CallbackPort),
		Scopes:       configured.Scopes,
		MetadataURL:  configured.MetadataURL,
		Visit: func(address string) {
			shown := show.Line(address)
			if underAgent() {
				shown = show.Withheld // the server chooses the address
			}
			fmt.Printf("Log in at this address, in a browser on this machine:\n\n  %s\n\n", shown)
			if !flags.noBrowser {
				openBrowser(address)
			}
		},
	}
	launch, _ := server.Expand(m)
	endpoint := mcp.Endpoint{Transport: launch.Transport, URL: launch.URL, Header: launch.Headers}

	ctx, cancel := context.WithTimeout(context.Background(), loginTimeout)
	defer cancel()
	if err := oauth.Login(ctx, m, endpoint, options); err != nil {
		if underAgent() {
			err = errors.New("it failed, and only a terminal shows why") // the cause may be in the server's words
		}
		printError(fmt.Errorf("logging in to %s: %w", server.Name, err))
		return exitUnverified
	}
	name := show.Line(show.ShellWords(server.Name))
	fmt.Printf("Logged in to %s. \"hookpin pin %s\" reviews and pins it.\n", name, name)
	return nil
}

// openBrowser does not wait, since some openers return only when the browser closes.
// It ignores a failure, since the person can copy the printed address.
func openBrowser(address string) {
	browser.Stdout = nil
	browser.Stderr = nil
	go func() { _ = browser.OpenURL(address) }()
}

func logOut(m *machine.Machine, server claude.Server) error {
	name := show.Line(server.Name)
	launch, _ := server.Expand(m)
	hadLogin, err := oauth.Logout(m, launch.URL)
	if hadLogin {
		fmt.Printf("Forgot the login to %s. To revoke it as well, use the server's own settings.\n", name)
	} else if err == nil {
		fmt.Printf("There is no login to %s.\n", name)
	}
	return err
}
