package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A shape is a kind of value, and the settings that must have it. One value of
// another shape makes the client ignore the whole file, hooks included, and go
// on. The tables hold what 2.1.328 was seen to refuse; they do not reach every
// nested key.
type shape struct {
	kind string   // a kind that fits knows, or else the words that are allowed
	keys []string // dotted paths
}

var shapes = [...]shape{
	{"a string", []string{
		"apiKeyHelper", "proxyAuthHelper", "awsCredentialExport", "awsAuthRefresh", "gcpAuthRefresh", "processWrapper",
		"attributionProject", "model", "prUrlTemplate", "otelHeadersHelper", "outputStyle", "language", "advisorModel",
		"agent", "minimumVersion", "requiredMinimumVersion", "requiredMaximumVersion", "plansDirectory", "timeZone",
		"timeFormat", "autoMemoryDirectory", "claudeMd", "pluginTrustMessage", "statusLine.command",
		"fileSuggestion.command", "attribution.commit", "attribution.pr",
	}},
	{"true or false", []string{
		"respectGitignore", "syncClaudeAiSkills", "syncClaudeAiPlugins", "wslInheritsWindowsSettings",
		"includeCoAuthoredBy", "includeGitInstructions", "enforceAvailableModels", "enableAllProjectMcpServers",
		"disableClaudeAiConnectors", "disableBundledSkills", "disableAllHooks", "disableReplyCheck", "disableAgentView",
		"disableRemoteControl", "disableWorkflows", "disableArtifact", "enableArtifact", "enableWorkflows",
		"workflowKeywordTriggerEnabled", "disableSkillShellExecution", "disableWindowsBashCommandSplit",
		"bashEditDiffEnabled", "respondToBashCommands", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly",
		"allowManagedMcpServersOnly", "allowAllClaudeAiMcps", "allowClaudeInChromeWithManagedMcp",
		"disableCommandPluginSources", "disableSideloadFlags", "allowNestedModelAccessUnderForceLogin",
		"forceRemoteSettingsRefresh", "skipWebFetchPreflight", "spinnerTipsEnabled", "clawdFileProgressEnabled",
		"syntaxHighlightingDisabled", "terminalTitleFromRename", "alwaysThinkingEnabled", "fastMode",
		"fastModePerSessionOptIn", "promptSuggestionEnabled", "emojiCompletionEnabled", "awaySummaryEnabled",
		"responseComparisonEnabled", "showClearContextOnPlanAccept", "channelsEnabled", "prefersReducedMotion",
		"doneMeansMerged", "totalTokensReminderAfterUserTurn", "autoMemoryEnabled", "autoDreamEnabled",
		"showThinkingSummaries", "skipDangerousModePermissionPrompt", "skipWorkflowUsageWarning", "verbose",
		"autoCompactEnabled", "precomputeCompactionEnabled", "idleCompaction", "switchModelsOnFlag",
		"autoContinueAtUsageLimit", "autoScrollEnabled", "wheelScrollAccelerationEnabled", "fileCheckpointingEnabled",
		"showTurnDuration", "showMessageTimestamps", "terminalProgressBarEnabled", "todoFeatureEnabled",
		"remoteControlAtStartup", "isolatePeerMachines", "autoUploadSessions", "inputNeededNotifEnabled",
		"agentPushNotifEnabled", "sandbox.enabled", "sandbox.autoAllowBashIfSandboxed",
		"sandbox.allowUnsandboxedCommands", "sandbox.network.allowLocalBinding",
	}},
	{"a number", []string{
		"desktopSessionCleanupPeriodDays", "feedbackSurveyRate", "totalTokensReminderBudget", "statusLine.padding",
	}},
	{"a number above 0", []string{"cleanupPeriodDays", "skillListingMaxDescChars", "skillListingBudgetFraction"}},
	{"an object", []string{
		"fileSuggestion", "breakReminder", "quietHours", "permissions", "worktree", "statusLine", "sandbox",
		"spinnerVerbs", "remote", "voice", "remoteTools", "env", "modelOverrides", "skillOverrides", "enabledPlugins",
		"pluginConfigs", "sandbox.network", "sandbox.filesystem",
	}},
	{"an object, true or false", []string{"attribution"}},
	{"a list", []string{
		"permissions.allow", "permissions.ask", "permissions.deny", "strictKnownMarketplaces", "blockedMarketplaces",
		"allowedChannelPlugins", "sshConfigs",
	}},
	{"a list of strings", []string{
		"availableModels", "enabledMcpjsonServers", "disabledMcpjsonServers", "allowedHttpHookUrls",
		"httpHookAllowedEnvVars", "pluginSuggestionMarketplaces", "companyAnnouncements", "claudeMdExcludes",
		"permissions.additionalDirectories", "sandbox.excludedCommands", "sandbox.network.allowedDomains",
	}},
	{"acceptEdits, auto, bypassPermissions, default, dontAsk, manual, plan", []string{"permissions.defaultMode"}},
	{"disable", []string{"disableAutoMode", "permissions.disableBypassPermissionsMode"}},
	{"command", []string{"statusLine.type", "fileSuggestion.type"}},
	{"unrestricted, small, medium, large", []string{"workflowSizeGuideline"}},
	{"bash, powershell", []string{"defaultShell"}},
	{"first-wins, merge", []string{"parentSettingsBehavior", "managedSourcesBehavior"}},
	{"notify, quiet, off", []string{"feedbackDrafts"}},
	{"latest, stable, rc", []string{"autoUpdatesChannel"}},
	{"default, fullscreen", []string{"tui"}},
	{"off, infinite, fixed, countdown, padded-countdown", []string{"totalTokensReminder"}},
	{"transient, ask", []string{"daemonColdStart"}},
}

var handlerShapes = [...]shape{
	{"command, prompt, agent, http, mcp_tool", []string{"type"}},
	{"a string", []string{"command", "prompt", "url", "if", "statusMessage", "model"}},
	{"a list of strings", []string{"args"}},
	{"a number above 0", []string{"timeout"}},
	{"true or false", []string{"async", "asyncRewake", "once"}},
	{"continue, block", []string{"onFailure"}},
	{"bash, powershell", []string{"shell"}},
}

func fits(value gjson.Result, kind string) bool {
	switch kind {
	case "a string":
		return value.Type == gjson.String
	case "true or false":
		return value.IsBool()
	case "a number":
		return value.Type == gjson.Number
	case "a number above 0":
		return value.Num > 0
	case "an object":
		return value.IsObject()
	case "an object, true or false":
		return value.IsObject() || value.IsBool()
	case "a list":
		return value.IsArray()
	case "a list of strings":
		return isStringList(value)
	}
	return slices.Contains(strings.Split(kind, ", "), value.Str)
}

// misfit names a value in object that has the wrong shape, or returns "".
func misfit(object gjson.Result, shapes []shape) string {
	values := map[string]gjson.Result{}
	for key, value := range members(object) {
		values[key.Str] = value
	}
	for _, s := range shapes {
		for _, key := range s.keys {
			top, _, _ := strings.Cut(key, ".")
			value, present := values[top]
			if !present {
				continue
			}
			value = field(value, strings.Split(key, ".")[1:]...)
			if value.Exists() && !fits(value, s.kind) {
				return key + " must be " + s.describe()
			}
		}
	}
	return ""
}

func (s shape) describe() string {
	if strings.HasPrefix(s.kind, "a ") || strings.HasPrefix(s.kind, "an ") || s.kind == "true or false" {
		return s.kind
	}
	return "one of: " + s.kind
}

// Invalid returns why the client ignores the whole file, or "" if no reason is known.
func (f SettingsFile) Invalid() string {
	if len(f.problems) > 0 {
		return fmt.Sprintf("line %d: %s", max(f.problems[0].Line, 1), f.problems[0].Message)
	}
	if cause := misfit(f.root, shapes[:]); cause != "" {
		return cause
	}
	for _, key := range []string{"statusLine", "fileSuggestion"} {
		isComplete := f.Get(key, "type").Exists() && f.Get(key, "command").Exists()
		if f.Get(key).Exists() && !isComplete {
			return key + " needs a type and a command"
		}
	}
	for _, on := range members(f.Get("enabledPlugins")) {
		if !on.IsBool() && !on.IsArray() {
			return "each of enabledPlugins must be true or false"
		}
	}
	// A bad hook for any other event costs only itself.
	for _, event := range []string{"PreToolUse", "PermissionRequest", "PreSkillShellCommand"} {
		if cause := badGroups(f.Get("hooks", event)); cause != "" {
			return "hooks." + event + ": " + cause
		}
	}
	return ""
}

func badGroups(groups gjson.Result) string {
	if groups.Exists() && !groups.IsArray() {
		return "it must be a list"
	}
	for _, group := range groups.Array() {
		if matcher := field(group, "matcher"); matcher.Exists() && matcher.Type != gjson.String {
			return "matcher must be a string"
		}
		if !field(group, "hooks").IsArray() {
			return `each entry needs a list "hooks"`
		}
		for _, handler := range field(group, "hooks").Array() {
			if cause := badHandler(handler); cause != "" {
				return cause
			}
		}
	}
	return ""
}

func badHandler(handler gjson.Result) string {
	needs := "type"
	switch kind := field(handler, "type").Str; kind {
	case "command", "prompt":
		needs = kind
	case "agent":
		needs = "prompt"
	case "http":
		needs = "url"
	case "mcp_tool":
		needs = "tool"
	}
	if !field(handler, needs).Exists() {
		return "a hook has no " + needs
	}
	return misfit(handler, handlerShapes[:])
}

// Familiar reports whether the file holds only everyday settings, so that Invalid has the last word on it.
func (f SettingsFile) Familiar() bool {
	for _, list := range []string{"allow", "ask", "deny"} {
		if !allStrings(f.Get("permissions", list)) {
			return false
		}
	}
	for _, handler := range f.Get("hooks").Get("@values.@flatten.#.hooks|@flatten").Array() {
		if !hasOnly(handler, "type", "command", "args", "timeout", "onFailure") {
			return false
		}
	}
	everydayKeys := hasOnly(f.root, "model", "env", "permissions", "hooks",
		"enableAllProjectMcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers")
	everydayPermissions := hasOnly(f.Get("permissions"), "allow", "ask", "deny", "defaultMode", "additionalDirectories")
	return everydayKeys && everydayPermissions && allStrings(f.Get("env"))
}

func hasOnly(object gjson.Result, keys ...string) bool {
	for key := range members(object) {
		if !slices.Contains(keys, key.Str) {
			return false
		}
	}
	return true
}

func allStrings(container gjson.Result) bool {
	for _, item := range container.ForEach {
		if item.Type != gjson.String {
			return false
		}
	}
	return true
}
