package footprint

import (
	"strings"

	"hookpin/internal/parse/shell"
)

// These tables say what an MCP tool does, by the words of its name.
var (
	readVerbs = []string{
		"read", "get", "list", "search", "find", "view", "show", "describe", "inspect", "query",
		"stat", "info", "cat", "ls", "head", "tail", "grep", "glob", "tree", "count", "diff", "status",
	}
	// One of these outweighs a word for reading, as in get_or_create and find_and_replace.
	writeVerbs = []string{
		"write", "create", "make", "mkdir", "new", "add", "append", "insert", "put", "set", "save", "store",
		"edit", "update", "modify", "change", "patch", "apply", "replace", "fix", "format", "reset", "restore",
		"delete", "remove", "rm", "clear", "clean", "move", "rename", "copy", "sync",
		"download", "export", "extract", "dump", "convert", "generate", "screenshot", "run", "exec", "execute",
	}
	moveVerbs   = []string{"move", "rename"}
	removeVerbs = []string{"delete", "remove", "rm"}
	// Given a folder, these read all that is under it.
	wholeReadVerbs = []string{"copy", "zip", "tar", "archive", "compress", "grep"}

	fileNouns = []string{"file", "files", "filesystem", "fs", "directory", "dir", "folder"}
)

// toolWords returns the words of an MCP tool's own name, and those of its server's.
func toolWords(name string) (own, server []string) {
	end := max(strings.LastIndex(name, "__"), 0)
	return wordsOf(name[end:]), wordsOf(strings.TrimPrefix(name[:end], "mcp"))
}

// accessByName returns how an MCP tool touches its paths. Unless it is named like a read, it may also write.
func accessByName(name string) shell.Access {
	own, _ := toolWords(name)
	if hasAny(own, readVerbs) && !hasAny(own, writeVerbs) {
		return shell.Read
	}
	return readWrite
}

// folderAccess returns how a tool touches what is under a folder that it is given, and how it changes that.
func folderAccess(own []string) (access shell.Access, change shell.Change) {
	if hasAny(own, wholeReadVerbs) || hasAny(own, moveVerbs) {
		access |= shell.Read
	}
	if hasAny(own, removeVerbs) || hasAny(own, moveVerbs) {
		return access | shell.Write, shell.Removes
	}
	return access, shell.Edits
}
