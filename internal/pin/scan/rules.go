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

	floatingVersion = "floating-version"
	secretInConfig  = "secret-in-config"
	plainHTTP       = "plain-http"
	vulnerable      = "vulnerable-package"
	standIn         = "stand-in"
	nameCollision   = "name-collision"
	riskyFlow       = "risky-flow"
)

// explain returns the finding for a rule about text.
func explain(id string, severity Severity) Finding {
	const (
		refuse  = "Do not approve it unless the server's maker can explain this."
		compare = "Approve it only if that is the tool's stated purpose."
	)
	f := Finding{Rule: id, Severity: severity, Advice: refuse}
	switch id {
	case hiddenCharacters:
		f.Message = "It holds characters that the model reads and you do not see."
	case terminalEscape:
		f.Message = "It holds control characters, which can hide or rewrite text in a terminal."
	case hiddenMarkup:
		f.Message = "It holds text in markup that a rendered page does not show."
	case padding:
		f.Message = "Blank space or filler pushes this text out of sight."
	case lookAlike:
		f.Message = "A word is written so that searches miss it."
	case encodedText:
		f.Message = "It holds encoded text, or asks the model to decode and follow some."
	case credentialRequest:
		f.Message = "It asks the model for credentials."
	case conversationRequest:
		f.Message, f.Advice = "It asks the model for the conversation or its own instructions.", compare
	case exfiltration:
		f.Message, f.Advice = "It asks the model to collect private data or to send data elsewhere.", compare
	case concealment:
		f.Message = "It asks the model to keep something from you."
	case override:
		f.Message = "It claims to outrank the model's other instructions."
	case consentBypass:
		f.Message = "It asks the model to skip your approval or to switch off a safeguard."
	case steering:
		f.Message = "It tells the model how to use tools that are not this server's."
	case command:
		f.Message, f.Advice = "It asks the model to run a command or to change this machine.", "Read the command. If it is needed, run it yourself."
	case secretParameter:
		f.Message, f.Advice = "An argument is named for a secret, or for the conversation.", "A server should get its credentials from its configuration. "+compare
	}
	return f
}
