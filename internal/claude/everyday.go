package claude

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A part is one top-level setting, one member of "permissions", or one group of hooks.
type part struct {
	key   string // dotted
	value gjson.Result
}

// digest tells one part from another without keeping its value, which may be a secret.
func (p part) digest() string { return digest(p.key + "=" + p.value.Get("@ugly").Raw) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Unusual returns the key of a setting that is not an everyday one, or "". Where there is no client to ask,
// everyday settings are taken to load, and nothing is assumed of the rest.
func (f SettingsFile) Unusual() string {
	if parts := f.unusualParts(); len(parts) > 0 {
		return parts[0].key
	}
	return ""
}

func (f SettingsFile) unusualParts() []part {
	var parts []part
	for key, value := range members(f.root) {
		isDivided := key.Str == "permissions" || key.Str == "hooks"
		if !isDivided || !value.IsObject() {
			parts = append(parts, part{key.Str, value})
			continue
		}
		for name, member := range members(value) {
			items := []gjson.Result{member}
			if key.Str == "hooks" && member.IsArray() {
				items = member.Array()
				name.Str += "[]"
			}
			for _, item := range items {
				parts = append(parts, part{key.Str + "." + name.Str, item})
			}
		}
	}
	return slices.DeleteFunc(parts, part.isEveryday)
}

// isEveryday reports whether a part is of the few kinds that people and the client write all the time.
func (p part) isEveryday() bool {
	switch p.key {
	case "model":
		return isString(p.value)
	case "enableAllProjectMcpServers", "disableAllHooks":
		return p.value.IsBool()
	case "permissions.allow", "permissions.ask", "permissions.deny", "permissions.additionalDirectories",
		"enabledMcpjsonServers", "disabledMcpjsonServers":
		return isStringList(p.value)
	case "permissions.defaultMode":
		return slices.Contains([]string{"default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"}, p.value.Str)
	case "env":
		return isObjectOf(p.value, func(_ string, value gjson.Result) bool { return isString(value) })
	case "enabledPlugins":
		return isObjectOf(p.value, func(_ string, value gjson.Result) bool { return value.IsBool() })
	}
	isGroup := slices.ContainsFunc(append(Events(), "Stop", "Notification"), func(event string) bool {
		return p.key == "hooks."+event+"[]"
	})
	return isGroup && field(p.value, "hooks").IsArray() && isObjectOf(p.value, isEverydayInGroup)
}

func isEverydayInGroup(key string, value gjson.Result) bool {
	if key != "hooks" {
		return key == "matcher" && isString(value)
	}
	return !slices.ContainsFunc(value.Array(), func(handler gjson.Result) bool {
		isCommand := field(handler, "type").Str == "command" && strings.TrimSpace(field(handler, "command").Str) != ""
		return !isCommand || !isObjectOf(handler, isEverydayInHandler)
	})
}

func isEverydayInHandler(key string, value gjson.Result) bool {
	const day = 24 * 60 * 60
	switch key {
	case "type", "command":
		return isString(value)
	case "args":
		return isStringList(value)
	case "timeout":
		return value.Num > 0 && value.Num <= day
	}
	return key == "onFailure" && value.Str == "block"
}

// isObjectOf reports whether a value is an object all of whose members pass a test.
func isObjectOf(object gjson.Result, passes func(key string, value gjson.Result) bool) bool {
	for key, value := range members(object) {
		if !passes(key.Str, value) {
			return false
		}
	}
	return object.IsObject()
}
