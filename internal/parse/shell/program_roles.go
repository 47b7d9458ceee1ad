package shell

// These are the words that programs.txt may use. docs/programs.md explains each
// role and trait, and a test checks that the table uses no others.

// role is what a program does with one argument.
type role string

// Data.
const (
	roleText  role = "text"
	roleRest  role = "rest"  // data that also ends the options
	roleValue role = "value" // a value that is set
	roleName  role = "name"  // a variable that is set
)

// Paths; see program_files.go and program_copy.go.
const (
	roleRead     role = "read"
	roleFolder   role = "folder" // read whole, although an option names it
	roleWrite    role = "write"  // replaced
	roleAmend    role = "amend"  // created or added to
	roleEdit     role = "edit"   // read and written
	roleAlter    role = "alter"  // changed in place, as by chmod
	roleList     role = "list"
	roleUse      role = "use"
	roleRemove   role = "remove"
	roleSweep    role = "sweep" // a folder of which some files are removed, as by git clean
	roleMove     role = "move"
	roleAddTree  role = "addtree"  // a new work tree of git's
	roleDropTree role = "droptree" // a work tree that is removed only if it is clean
	roleMkdir    role = "mkdir"
	roleLink     role = "link"   // what a link points to
	roleDest     role = "dest"   // where the other operands are copied to
	roleInto     role = "into"   // the same, but always a folder
	roleGuess    role = "guess"  // read, if it looks like a path
	roleLoose    role = "loose"  // the same, but only with a dot or a slash in it
	roleArgs     role = "args"   // a guess that also ends the options
	roleDomain   role = "domain" // macOS's name for a file of preferences, or its path
	roleCd       role = "cd"     // the folder that the program runs in
	roleBase     role = "base"   // the folder that its later operands start from
)

// Filters on the names in a folder; see program_filter.go.
const (
	roleInclude   role = "include"
	roleExclude   role = "exclude"
	roleRegex     role = "regex"
	roleExtension role = "extension"
	roleGlob      role = "glob" // ripgrep's --glob
	roleType      role = "type" // ripgrep's --type
	roleRule      role = "rule" // a filter in a language of the program's own
)

// Places on the network; see program_network.go.
const (
	roleURL    role = "url"
	roleHost   role = "host"
	roleRemote role = "remote" // a URL, if it looks like one
	roleRepo   role = "repo"   // the same, or host:path
	roleVia    role = "via"    // it sends the request somewhere that the URL does not say
)

// Things that are run; see program_delegate.go.
const (
	roleCmd     role = "cmd"     // a command, with the arguments after it
	roleMarker  role = "marker"  // what xargs -I replaces
	roleScript  role = "script"  // shell text
	roleLine    role = "line"    // shell text, with the arguments after it
	roleParam   role = "param"   // a parameter of shell text
	roleSource  role = "source"  // a shell's script file
	roleProgram role = "program" // an interpreter's script file
	rolePackage role = "package" // the source that go run builds
	roleSetting role = "setting" // the key=value of git -c
	roleFind    role = "find"    // find's whole expression

	rolePowerShell role = "powershell" // all the arguments of pwsh; see pwsh_start.go
	roleBatch      role = "batch"      // all those of cmd; see batch.go
)

// Arguments in a syntax of their program's own; see program_structured.go.
const (
	roleCode      role = "code"
	roleSed       role = "sed"
	roleAwk       role = "awk"
	roleSQL       role = "sql"       // for SQLite, which may also name files
	roleStatement role = "statement" // SQL for a server
	roleManifest  role = "manifest"  // a file that lists files to be read
	roleStore     role = "store"     // a file of settings
	roleQuery     role = "query"     // yq's query, or a file
	roleRef       role = "ref"       // git checkout's branch, or a path
	roleRev       role = "rev"       // git show's revision:path
	roleData      role = "data"      // curl's @file
	roleUpload    role = "upload"    // curl's {a,b} and [a-z]
	roleMount     role = "mount"     // docker's source:target
	roleSocket    role = "socket"    // socat's TCP:host:port
)

// trait is a set of facts about a program.
type trait uint64

const (
	traitNeutral trait = 1 << iota // it only steers other commands
	traitNetwork                   // it talks to other machines
	traitTest                      // it is expected to fail at times

	traitLongOptions // it has options like -name, and no clusters like -xvf
	traitAbbreviates // it takes --har for --hard
	traitDashless    // its first word may be options without a dash: tar czf
	traitSlashed     // its options look like /x, in any letter case
	traitKeyValues   // its options look like if=x
	traitTargets     // each operand is a task to run: mvn clean deploy
	traitRequotes    // its line is a command line of Windows, where a word with blanks has double quotes

	traitTree          // it goes through folders
	traitDefaultsToDot // without a path, it takes the working folder
	traitSkipsHidden   // it leaves out names that start with a dot
	traitEdits         // it also writes what it reads
	traitNamesOnly     // it shows names, and no content
	traitWritesHere    // it writes in its working folder
	traitUnpacksHere   // it writes files of any name there
	traitKeeps         // it overwrites nothing
	traitEmptyFolders  // the folders that it makes stay empty
	traitBlind         // it shows nothing of what it reads
	traitFilter        // what it reads goes to its output, and nowhere else

	traitRemotePaths   // it takes host:path
	traitSlashContents // it copies the contents of x/, and not x
	traitContents      // it does so for any folder
	traitMirrors       // it deletes what the source lacks
	traitOnto          // it copies onto its destination, never into it
	traitSymbolic      // its links are symbolic

	traitSameShell       // it runs its command in the shell itself
	traitEachInput       // it runs its command on the words of its input
	traitRunsAfterDashes // it runs what follows --
	traitRunsDash        // with - as its first operand, it runs its input as code
	traitMayWrap         // a command may stand among its operands
	traitElsewhere       // it runs its command on another machine, or in a container
	traitRunsSQL         // it is a database client
	traitPassesNames     // it prints file names that it is given, as sort does
	traitRunsLines       // each line of its input is arguments for it

	traitCredential // it prints a credential
	traitLogin      // it is handed a credential of its own service, in order to keep it
	traitRecords    // it stores a message in a repository
)

// traitNames spells the traits as the table does.
var traitNames = []struct {
	name  string
	trait trait
}{
	{"neutral", traitNeutral},
	{"net", traitNetwork},
	{"test", traitTest},
	{"words", traitLongOptions},
	{"abbrev", traitAbbreviates},
	{"dashless", traitDashless},
	{"slashed", traitSlashed},
	{"keys", traitKeyValues},
	{"targets", traitTargets},
	{"requotes", traitRequotes},
	{"tree", traitTree},
	{"dot", traitDefaultsToDot},
	{"visible", traitSkipsHidden},
	{"edit", traitEdits},
	{"names", traitNamesOnly},
	{"here", traitWritesHere},
	{"unpacks", traitUnpacksHere},
	{"keeps", traitKeeps},
	{"empty", traitEmptyFolders},
	{"blind", traitBlind},
	{"filter", traitFilter},
	{"scp", traitRemotePaths},
	{"slash", traitSlashContents},
	{"contents", traitContents},
	{"mirror", traitMirrors},
	{"onto", traitOnto},
	{"symbolic", traitSymbolic},
	{"same", traitSameShell},
	{"each", traitEachInput},
	{"dashes", traitRunsAfterDashes},
	{"stdin", traitRunsDash},
	{"wraps", traitMayWrap},
	{"elsewhere", traitElsewhere},
	{"sql", traitRunsSQL},
	{"pass", traitPassesNames},
	{"console", traitRunsLines},
	{"secret", traitCredential},
	{"login", traitLogin},
	{"records", traitRecords},
}

// parseTrait returns the trait called name, or 0 if there is none.
func parseTrait(name string) trait {
	for _, t := range traitNames {
		if t.name == name {
			return t.trait
		}
	}
	return 0
}

func (t trait) has(other trait) bool { return t&other != 0 }
