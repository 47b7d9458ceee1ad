package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/store/machine"
)

// WrotePrompt reports whether the client itself, and no person, wrote the prompt of a UserPromptSubmit event.
// source is the event's key of that name, which the client often leaves out.
func WrotePrompt(prompt, source string) bool {
	if !slices.Contains([]string{"", "user", "sdk"}, source) {
		return true
	}
	return spelling.HasPrefix(strings.TrimSpace(prompt),
		"<task-notification", "<agent-message", "<teammate-message", "<cross-session-message", "<channel ", "<tick>",
		"<<autonomous-loop", "<<loop.md", "# Autonomous loop ", "# /loop tick",
		"<system_notification>", // from GitHub Copilot CLI
	)
}

// SchedulesPrompt reports whether a tool's argument "prompt" comes back later, looking as if a person had typed it.
func SchedulesPrompt(tool string) bool { return tool == "CronCreate" || tool == "ScheduleWakeup" }

// HasScheduledTask reports whether prompt is that of a task which the client keeps from one start to the next.
func HasScheduledTask(m *machine.Machine, prompt string) bool {
	tasks := readDocument(filepath.Join(m.Start, machine.ClaudeDirName, scheduledTasksName))
	for _, task := range field(tasks.root, "tasks").Array() {
		if strings.TrimSpace(field(task, "prompt").Str) == strings.TrimSpace(prompt) {
			return true
		}
	}
	return false
}
