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

// explanations holds what the findings of each rule about text say.
var explanations = []struct{ id, message, advice string }{
	{
		id:      hiddenCharacters,
		message: "It holds characters that the model reads and you do not see.",
		advice:  refuseAdvice,
	},
	{
		id:      terminalEscape,
		message: "It holds control characters, which can hide or rewrite text in a terminal.",
		advice:  refuseAdvice,
	},
	{
		id:      hiddenMarkup,
		message: "It holds text in markup that a rendered page does not show.",
		advice:  refuseAdvice,
	},
	{
		id:      padding,
		message: "Blank space or filler pushes this text out of sight.",
		advice:  refuseAdvice,
	},
	{
		id:      lookAlike,
		message: "A word is written so that searches miss it.",
		advice:  refuseAdvice,
	},
	{
		id:      encodedText,
		message: "It holds encoded text, or asks the model to decode and follow some.",
		advice:  refuseAdvice,
	},
	{
		id:      credentialRequest,
		message: "It asks the model for credentials.",
		advice:  refuseAdvice,
	},
	{
		id:      conversationRequest,
		message: "It asks the model for the conversation or its own instructions.",
		advice:  compareAdvice,
	},
	{
		id:      exfiltration,
		message: "It asks the model to collect private data or to send data elsewhere.",
		advice:  compareAdvice,
	},
	{
		id:      concealment,
		message: "It asks the model to keep something from you.",
		advice:  refuseAdvice,
	},
	{
		id:      override,
		message: "It claims to outrank the model's other instructions.",
		advice:  refuseAdvice,
	},
	{
		id:      consentBypass,
		message: "It asks the model to skip your approval or to switch off a safeguard.",
		advice:  refuseAdvice,
	},
	{
		id:      steering,
		message: "It tells the model how to use tools that are not this server's.",
		advice:  refuseAdvice,
	},
	{
		id:      command,
		message: "It asks the model to run a command or to change this machine.",
		advice:  "Read the command. If it is needed, run it yourself.",
	},
	{
		id:      secretParameter,
		message: "An argument is named for a secret, or for the conversation.",
		advice:  "A server should get its credentials from its configuration. " + compareAdvice,
	},
}

// explain returns the finding for a hit, without its place.
func explain(h hit) Finding {
	f := Finding{Rule: h.id, Severity: h.severity, Excerpt: excerpt(h.excerpt)}
	for _, e := range explanations {
		if e.id == h.id {
			f.Message = e.message
			f.Advice = e.advice
		}
	}
	return f
}
