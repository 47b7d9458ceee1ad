package claude

// The names of Claude Code's files. Package machine knows the folders that hold them.
const (
	ServersName        = ".mcp.json"
	ManagedServersName = "managed-mcp.json"
	SettingsName       = "settings.json"
	LocalSettingsName  = "settings.local.json"

	managedSettingsName = "managed-settings.json"
	managedDropInsName  = "managed-settings.d"
	scheduledTasksName  = "scheduled_tasks.json"
	skillsName          = "skills"
	pluginsName         = "plugins"        // in the user's folder
	pluginManifestsName = ".claude-plugin" // in a plugin or a marketplace
)

// Where a server or a settings file comes from, spelled as in a hook's
// mcp_server.source, except that there Managed is "enterprise".
const (
	Managed   = "managed"
	Connector = "claudeai" // a claude.ai connector, which no file shows
	Dynamic   = "dynamic"  // --mcp-config
	InProcess = "sdk"      // part of the program that runs the Agent SDK
	Local     = "local"
	Project   = "project"
	User      = "user"
	Plugin    = "plugin"
)

// OfProject reports whether a source holds in one project only, shared or not.
func OfProject(source string) bool { return source == Project || source == Local }
