package hook_test

import (
	"fmt"
	"os"

	"hookpin/hook"
)

func ExampleHandle() {
	// A real caller passes os.Environ(). This one uses an empty home, so that only the built-in rules hold.
	home, err := os.MkdirTemp("", "hookpin-example-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	options := hook.Options{
		Env:    []string{"HOME=" + home, "USERPROFILE=" + home, "CLAUDE_PROJECT_DIR=" + home},
		System: home,
	}

	for _, path := range []string{"README.md", "~/.ssh/id_ed25519"} {
		input := fmt.Appendf(nil,
			`{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": %q}}`, path)
		reply, _ := hook.Handle(input, options) // after an error the reply is a denial that names it
		fmt.Println(path, reply.Decision)
	}
	// Output:
	// README.md allow
	// ~/.ssh/id_ed25519 deny
}
