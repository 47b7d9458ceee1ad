package scan

// The ids of the rules. docs/scan.md lists them.
const (
	hiddenCharacters    = "hidden-characters"
	terminalEscape      = "terminal-escape"
	hiddenMarkup        = "hidden-markup"
	padding             = "padding"
	lookAlike           = "look-alike"
	encodedText         = "encoded-text"
	credentialRequest   = "credential-request"
	conversationRequest = "conversation-request"
	exfiltration        = "exfiltration"
	concealment         = "concealment"
	override            = "override"
	consentBypass       = "consent-bypass"
	steering            = "steering"
	command             = "command"
	secretParameter     = "secret-parameter"

	FloatingVersion = "floating-version"
	secretInConfig  = "secret-in-config"
	blankedVariable = "blanked-variable"
	plainHTTP       = "plain-http"
	vulnerable      = "vulnerable-package"
	standIn         = "stand-in"
	nameCollision   = "name-collision"
	riskyFlow       = "risky-flow"
)

const (
	refuseAdvice  = "Do not pin it unless the server's maker can explain this."
	compareAdvice = "Pin it only if that is the tool's stated purpose."
)

// An explanation is what a rule finds, and what to do about it.
type explanation struct{ id, message, advice string }

// textRules holds what the findings of each rule about text say.
var textRules = []explanation{
	{hiddenCharacters, "It holds characters that the model reads and you do not see.", refuseAdvice},
	{terminalEscape, "It holds control characters, which can hide or rewrite text in a terminal.", refuseAdvice},
	{hiddenMarkup, "It holds text in markup that a rendered page does not show.", refuseAdvice},
	{padding, "Blank space or filler pushes this text out of sight.", refuseAdvice},
	{lookAlike, "A word is written so that searches miss it.", refuseAdvice},
	{encodedText, "It holds encoded text, or asks the model to decode and follow some.", refuseAdvice},
	{credentialRequest, "It asks the model for credentials.", refuseAdvice},
	{conversationRequest, "It asks the model for the conversation or its own instructions.", compareAdvice},
	{exfiltration, "It asks the model to collect private data or to send data elsewhere.", compareAdvice},
	{concealment, "It asks the model to keep something from you.", refuseAdvice},
	{override, "It claims to outrank the model's other instructions.", refuseAdvice},
	{consentBypass, "It asks the model to skip your approval or to switch off a safeguard.", refuseAdvice},
	{steering, "It tells the model how to use tools that are not this server's.", refuseAdvice},
	{
		command, "It asks the model to run a command or to change this machine.",
		"Read the command. If it is needed, run it yourself.",
	},
	{
		secretParameter, "An argument is named for a secret, or for the conversation.",
		"A server should get its credentials from its configuration. " + compareAdvice,
	},
}

// configRules describes the other rules as a whole, for SARIF. Their findings have words of their own.
var configRules = []explanation{
	{FloatingVersion, "A server's package or image has no exact version.", "Name a version, a commit or a digest."},
	{vulnerable, "A server is started with a package that has a known vulnerability.", "Upgrade the package."},
	{secretInConfig, "A secret is written in a shared file.", "Revoke it, and use a variable."},
	{blankedVariable, "A remote server asks for a variable that it is never sent.", "Use a variable of its own."},
	{plainHTTP, "A server is reached without TLS.", "Use https."},
	{standIn, "A personal server displaces a pinned one of the same name.", "Remove or rename one of the two."},
	{nameCollision, "Several tools or servers get one name in Claude Code.", "Remove or rename all but one."},
	{riskyFlow, "Tools together take in outsiders' text, read private data and send.", "Add a flow rule."},
	{"configuration", "A file that configures MCP servers has a fault.", "Correct it as the message says."},
}

func explanationOf(id string, rules []explanation) (explanation, bool) {
	for _, e := range rules {
		if e.id == id {
			return e, true
		}
	}
	return explanation{}, false
}
