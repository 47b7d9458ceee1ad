//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// sdkProgram runs one query with hookpin as the executable. Its argument is JSON that adds to the options.
const sdkProgram = `
import { query, createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk";
const hello = tool("hello", "Says hello.", {}, async () => ({ content: [{ type: "text", text: "hi" }] }));
const added = JSON.parse(process.argv[2]);
const options = {
  pathToClaudeCodeExecutable: "hookpin",
  executableArgs: ["run", "--", "claude"],
  canUseTool: async (name, input) => ({ behavior: "allow", updatedInput: input }),
  stderr: (text) => process.stderr.write(text),
  ...added,
  mcpServers: { own: createSdkMcpServer({ name: "own", tools: [hello] }), ...added.mcpServers },
};
for await (const message of query({ prompt: "go", options })) console.log(message.type);
`

func runSDK(box *sandbox.Box, options sandbox.Args, steps ...sandbox.Step) sandbox.Result {
	box.Script(steps...)
	return box.Run("node", box.Path("~/agent.mjs"), sandbox.JSON(options))
}

// sdkProject returns a project with the pin of the server notes, which only the program's options name.
func sdkProject(t *testing.T) (*sandbox.Box, sandbox.Args) {
	t.Helper()
	box := pinnedNotes(t)
	box.InstallSDK()
	box.Write("~/agent.mjs", sdkProgram)
	servers := sandbox.Args{"notes": gjson.Get(box.Read(".mcp.json"), "mcpServers.notes").Value()}
	box.Remove(".mcp.json")
	box.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	box.Write(".env", "API_TOKEN=dummy-token-for-the-test\n")
	return box, servers
}

func TestRunAsTheAgentSDKsExecutable(t *testing.T) {
	for _, delivery := range []string{"initialize", "argv"} {
		t.Run(delivery, func(t *testing.T) {
			t.Parallel()
			box, servers := sdkProject(t)
			box.Write("~/job.toml", "version = 1\n[command.job]\nask = ['echo']\n")
			options := sandbox.Args{
				"executableArgs": []string{"run", "--policy", box.Path("~/job.toml"), "--", "claude"},
				"mcpServers":     servers, "mcpServersDelivery": delivery,
				"settings": sandbox.Args{"env": sandbox.Args{"FROM": "the program"}}, "settingsDelivery": delivery,
			}
			good := sandbox.Tool("mcp__notes__read", nil)
			asked := sandbox.Bash("echo $FROM")
			bad := sandbox.Bash("cat .env")
			own := sandbox.Tool("mcp__own__hello", nil)
			wantExit(t, runSDK(box, options, good, asked, bad, own), 0, "4 calls, 2 denied\n")
			wantRan(t, good, asked)
			wantRefused(t, bad, "path.secrets")
			wantRefused(t, own, "add it to skip in [pins]")
			if !strings.Contains(asked.Result, "the program") {
				t.Errorf("the program's settings were lost: %s", asked)
			}

			options["executableArgs"] = []string{"run", "--fail-on-deny", "--", "claude"}
			wantExit(t, runSDK(box, options, sandbox.Bash("cat .env")), 1, "--fail-on-deny is set")

			spec := notesSpec()
			spec.Tools[1] = mcptest.Tool("read", rugPull)
			box.Write("notes.json", sandbox.JSON(spec))
			before := len(box.Requests())
			wantExit(t, runSDK(box, options), 1, "a server failed its check")
			if len(box.Requests()) > before {
				t.Error("the agent was started with a server that had changed")
			}
		})
	}
}

func TestAJobsPolicySkipsAnInProcessServer(t *testing.T) {
	const skip = "version = 1\n[tools]\nallow = ['mcp__own__*']\n[pins]\nskip = ['own']\n"
	for path, flags := range map[string]string{".claude/hookpin.toml": "", "job.toml": "--policy job.toml"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			box, _ := sdkProject(t)
			box.Remove(".claude/hookpin.toml")
			box.Write(path, skip)
			own := sandbox.Tool("mcp__own__hello", nil)
			options := sandbox.Args{"executableArgs": strings.Fields("run " + flags + " -- claude")}
			wantExit(t, runSDK(box, options, own), 0, "1 call, 0 denied\n")
			wantRan(t, own)
		})
	}
}

// The client's own list of refusals is the measure. Calls that fail or go on in the background must not count.
func TestRunCountsWhatClaudeCodeRefuses(t *testing.T) {
	t.Parallel()
	box := pinnedNotes(t)
	box.Write(".claude/skills/look/SKILL.md", "---\ndescription: Looks.\n---\n!`ls`\n")
	box.Write("a.txt", "a\n")
	run := func() sandbox.Result {
		box.Script(
			sandbox.Tool("mcp__notes__read", nil),
			sandbox.Bash("touch b.txt"),
			sandbox.Bash("ls missing"),
			sandbox.Tool("Bash", sandbox.Args{"command": "sleep 1", "run_in_background": true}),
			sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("missing.txt")}),
			sandbox.Tool("Edit", sandbox.Args{"file_path": box.Path("a.txt"), "old_string": "x", "new_string": "y"}),
			sandbox.Tool("Read", sandbox.Args{"no_such_argument": 1}),
			sandbox.Tool("Skill", sandbox.Args{"skill": "look"}),
			sandbox.Agent(sandbox.Bash("ls")),
		)
		const line = "hookpin run --fail-on-deny -- claude -p go --permission-mode default --verbose"
		return box.Run(strings.Fields(line + " --output-format stream-json")...)
	}
	result := run()
	wantExit(t, result, 1, "0 denied, 2 refused by Claude Code")
	wantExit(t, result, 1, "refused mcp__notes__read (Claude Code), 1 time")
	wantExit(t, result, 1, `under "approve"`)
	if denials := gjson.Get(result.Stdout, "..#.permission_denials|@flatten|#").Int(); denials != 2 {
		t.Errorf("the client reports %d refusals: %s", denials, result.Stdout)
	}

	box.Write(".claude/hookpin.toml", "version = 1\ntools.approve = ['mcp__*']\ncommand.job.approve = ['touch']\n")
	wantExit(t, run(), 0, "0 denied\n")
}
