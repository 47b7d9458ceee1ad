package shell

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// These forms are filled in as those for bash are, so a lone capital is a placeholder and cmdlets are in lower
// case. The scratch folder has the files seed and .hidden, which hold their own names. No path leads out of it.
var (
	pwshActions = []string{
		"P", "& 'P' W", ". P", "P > W", "'a' >> W", "P 2> W", "P *> W", "P>F", "'a'>F", "P -a:$(P)", "P a,(P)",
		"$vN = 'P'; & $vN", "& ('{0}' -f 'P')", "& \"$('P')\"", "iex 'P > F'", "'P' | invoke-expression",
		"sh -c 'P > F'", "start-process P -wait -redirectstandardoutput F",
		"start-process touch -args 'F \"F a\"' -wait", "touch W", "env a=b P", "'F' | xargs touch",
		"$aN = 'F', 'F'; touch @aN", "cp seed W", "mv seed W", "tee F -a",

		"set-content W a", "set-content -val a -lit W", "'a' | out-file -fi W", "ac W, W a", "'a' | tee-object W",
		"ni W", "ni sub -n F", "ni -it d W", "mkdir W", "md F/F", "cpi seed W", "copy -d W -path seed", "cpi se* sub",
		"mi seed sub", "ren seed F", "gi seed | rni -newname { 'F' }", "gci -filter se* | cpi -destination W",
		"ri seed", "del s??d", "ri . -r -inc seed", "gci | ? name -eq seed | ri", "gi seed | % delete", "clc seed",
		"1 | export-csv W", "1 | export-clixml W", "compress-archive seed F.zip", "ni -it sym lN -v sub; ni lN/F",
		"$oN = @{ path = 'F'; value = 1 }; set-content @oN", "$oN = @{}; $oN.path = 'F'; ni @oN",
		"[io.file]::writealltext('F', 'a')", "[system.io.file]::copy('seed', 'F')", "(gi seed).copyto('F')",
		"[io.directory]::createdirectory('F')", "(new-object io.streamwriter 'F').close()", "([xml]'<a/>').save('F')",

		"gc seed", "type ./seed -to 1", "cat -n seed", "sls d seed", "gci -file | gc", "gci -force | sls e", "gc .h*",
		"gci -r | % { gc $_.fullname }", "'seed' | % { gc $_ }", "[io.file]::readalltext('seed')", "content seed",
		"gc seed | ? { write-host $_ } | out-null", "gc seed -ov vN | measure; $vN",
		"switch -file seed { default { $_ } }", "gc seed | tee F | select -f 1", "gc seed | set-content F -passthru",
		"(gc seed).trim()", "sort seed",

		"cd sub", "sl sub; ni W", "pushd sub; ni W; popd", "cd ~", "$x = 'F'", "$x += 'F'", "$y = $x",
		"$x, $y = 'F', 'F'", "$env:eN = 'F'; sh -c 'touch $eN'", "sv x F", "$script:x = 'F'", "return", "break",
		"continue", "throw", "exit",

		"echo a#$(P)", "echo a #b\rP", "echo <# #> (P)", "echo a<#; P #>", "echo a`\n#;P", "echo a `\n; P",
		"echo 'a`'; P #'", "echo \"a`\"\"; P #\"", "echo ‘a'; P #'", "echo \"a”; P #\"", "echo a\u00a0(P)", "echo a{P}",
		"echo $x.a,(P)", "echo \"a\"(P)", "echo a\"$(P)\"", "\"$(echo \"a\"; P)\"", "\"$(\"\"a\"\"; P)\"",
		"\"`$(1)$(P)\"", "\"$$(1) $(P)\"", "@\"\n$(P)\n\"@", "@'\n'\n'@; P", "@\"\n `\n\"@\n$(P)\n\"@", "@'\r'@; P",
		"echo ${a#}; P", "P && P || P", "P\n| P", "$null = P", "[void](P)", "1 + (P)", "$true ? (P) : (P)",
		"$null ?? (P)", "@{ a = P; (P) = 1 }", "@(1)[(P)]", "'a'.(P)", "1 | % { P }", "1 | ? { P }",
		"1 | sort-object { P }", "1 | ft @{ e = { P } }", "(1).foreach{ P }", "(1).where({ P })",
		"'a' -replace 'a', { P }", "[regex]::replace('a', 'a', { P })", "{ P }.invoke()", "icm { P }",
		"measure-command { P }", "1 | % -b { P } -pr { P } -e { P }", "$hN = @{ a = { P } }; & $hN.a",
		"& { param($a = (P)) }", "trap { P }; 1/0", "echo -- -a (P)", "echo -a'b'(P)", "echo @x(P)",
		":lN while ($true) { P; break lN }", "function P { }; P",
	}
	pwshCompounds = []string{
		"S\nS", "S\nS\nS", "& { S\n}", ". { S\n}", "$( S\n)", "@( S\n) > W", "$null = if ($true) { S\n}",
		"1, 2 | % { S\n}", "if (P) { S\n} else { S\n}", "if (-not (test-path seed)) { S\n} elseif ($x) { S\n}",
		"switch (1) { 1 { S\n} 2 { S\n} }", "foreach ($x in 'F', 'F') { S\n}", "for ($iN = 0; $iN++ -lt 2) { S\n}",
		"do { S\n} while ($false)", "try { S\n} catch { S\n} finally { S\n}", "function gN($x) { S\n}; gN W",
		"filter gN { S\n}; 1 | gN",
	}
	pwshSpellings = []string{
		"F", "'F'", `"F"`, `.\F`, `sub\..\F`, "F` a", "~/F", "$HOME/F", `"$pwd/F"`, "('F')", "$('F')",
		"(join-path sub F)",
		"('F' + 'F')", `"${x}F"`, "F$y", `F"a"'b'`, "('F', 'F' -join '-')", "(split-path sub/F -leaf)",
	}
)

// pwshDriver runs each script in a runspace of its own, and prints what it did. Then it prints the built-in cmdlets.
const pwshDriver = `
$ErrorActionPreference = 'Stop'
$seeds = "$HOME/seed", "$HOME/.hidden"
function Reset {
	[Environment]::CurrentDirectory = $HOME
	foreach ($name in [IO.Directory]::GetFileSystemEntries($HOME)) {
		if ([IO.Directory]::Exists($name)) { [IO.Directory]::Delete($name, $true) } else { [IO.File]::Delete($name) }
	}
	$null = [IO.Directory]::CreateDirectory($HOME + '/sub' * 8)
	$seeds | ForEach-Object { [IO.File]::WriteAllText($_, "content of $_") }
	[IO.File]::WriteAllText($env:LOG, '')
}
$runs = foreach ($script in Get-Content -Raw $env:SCRIPTS | ConvertFrom-Json) {
	Reset
	$errors = $null
	$tree = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
	$commands = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
	$shell = [powershell]::Create([initialsessionstate]::CreateDefault2()).AddScript($script)
	$output = [Management.Automation.PSDataCollection[psobject]]::new()
	try { $null = $shell.Invoke($null, $output) } catch { }
	$shown = (@($output) + @($shell.Streams.Information)) -join ' '
	$shell.Runspace.Dispose()
	$written = [IO.Directory]::GetFileSystemEntries($HOME, '*', 'AllDirectories') -notmatch '/sub$|/l\d+/'
	$kept = $seeds | Where-Object { [IO.File]::Exists($_) -and [IO.File]::ReadAllText($_) -eq "content of $_" }
	@{
		Valid = -not $errors
		Commands = @($commands | ForEach-Object { $_.GetCommandName() }) + [IO.File]::ReadAllLines($env:LOG)
		Written = @(@($written) + $seeds | Where-Object { $_ -notin $kept })
		Shown = @($seeds | Where-Object { $shown.Contains("content of $_") })
	}
}
$modules = 'Core', 'Management', 'Utility', 'Security' | ForEach-Object { "Microsoft.PowerShell.$_" }
$cmdlets = foreach ($command in Get-Command -Module $modules -CommandType Cmdlet, Function) {
	$parameters = (Get-Command $command.Name).Parameters.Values
	@{
		Name = $command.Name.ToLower()
		Aliases = @(Get-Alias -Definition $command.Name -ErrorAction Ignore | ForEach-Object Name)
		Parameters = @($parameters.ForEach{ @{ Names = @($_.Name) + $_.Aliases; IsSwitch = $_.SwitchParameter } })
	}
}
@{ Runs = $runs; Cmdlets = $cmdlets } | ConvertTo-Json -Depth 6 | Set-Content $env:RESULT
`

// pwshRun is what real PowerShell made of one script.
type pwshRun struct {
	Valid    bool
	Commands []string // that its parser found, or that ran
	Written  []string
	Shown    []string // the files whose content is in the output
}

type realCmdlet struct {
	Name       string
	Aliases    []string
	Parameters []struct {
		Names    []string
		IsSwitch bool
	}
}

// TestAgainstPowerShell runs generated scripts in one pwsh. Every program that its parser finds or that ran, and
// every file that changed or was shown, must have been reported, or the script unreadable.
func TestAgainstPowerShell(t *testing.T) {
	program, err := exec.LookPath("pwsh")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("needs pwsh and GNU tools")
	}
	scratch := t.TempDir()
	home := scratch + "/home"
	vars := map[string]string{
		"HOME": home, "PATH": writeProbes(t) + ":/usr/bin:/bin", "LOG": scratch + "/log",
		"SCRIPTS": scratch + "/scripts", "RESULT": scratch + "/result",
		"XDG_CACHE_HOME": scratch, "XDG_DATA_HOME": scratch, "XDG_CONFIG_HOME": scratch,
		"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off",
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
	}
	must(t, os.MkdirAll(home+strings.Repeat("/sub", 8), 0o755))
	must(t, os.WriteFile(home+"/seed", nil, 0o644))
	must(t, os.WriteFile(home+"/.hidden", nil, 0o644))
	env := realEnv(home, vars)
	env.Dialect = PowerShell
	env.ReadDir = func(dir string) (names []string) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			names = append(names, e.Name())
		}
		return names
	}

	var scripts []string
	var analyses []Analysis
	all := pwshScripts()
	for _, script := range all {
		if analysis := Analyze(script, env); analysis.Unreadable == nil {
			scripts, analyses = append(scripts, script), append(analyses, analysis)
		} else {
			t.Logf("%q: %s", script, analysis.Unreadable)
		}
	}
	runs, cmdlets := runPwsh(t, program, scripts, vars)
	valid := 0
	for i, run := range runs {
		if run.Valid {
			valid++
			checkRun(t, scripts[i], analyses[i], run)
		}
	}
	t.Logf("%d of %d scripts were valid and readable", valid, len(all))
	if valid*4 < len(all)*3 {
		t.Error("too few were compared")
	}
	checkCmdlets(t, cmdlets)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pwshScripts returns every form once, and then random scripts.
func pwshScripts() (scripts []string) {
	forms := slices.Clone(pwshActions)
	for _, spelling := range pwshSpellings {
		forms = append(forms, "ni "+spelling, "touch "+spelling)
	}
	for i, form := range slices.Concat(forms, slices.Repeat([]string{"S\nS"}, 120)) {
		script := rapid.Custom(func(rt *rapid.T) string {
			rapid.Bool().Draw(rt, "rapid wants a draw")
			g := generator{T: rt, actions: pwshActions, compounds: pwshCompounds, spellings: pwshSpellings}
			return g.fill("$x = 'x'; $y = 'y'\n"+form, 2)
		})
		scripts = append(scripts, script.Example(i))
	}
	return scripts
}

func runPwsh(t *testing.T, program string, scripts []string, vars map[string]string) ([]pwshRun, []realCmdlet) {
	t.Helper()
	data, err := json.Marshal(scripts)
	must(t, err)
	must(t, os.WriteFile(vars["SCRIPTS"], data, 0o644))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-NoProfile", "-NonInteractive", "-Command", pwshDriver)
	cmd.Dir = vars["HOME"]
	for name, text := range vars {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("pwsh: %v\n%s", err, out)
	}
	var result struct {
		Runs    []pwshRun
		Cmdlets []realCmdlet
	}
	data, err = os.ReadFile(vars["RESULT"])
	must(t, err)
	must(t, json.Unmarshal(data, &result))
	return result.Runs, result.Cmdlets
}

func checkRun(t *testing.T, script string, analysis Analysis, run pwshRun) {
	t.Helper()
	for _, name := range run.Commands {
		isReported := slices.ContainsFunc(analysis.Commands, func(c Command) bool { return c.Program == name })
		isProgram := slices.Contains(probes, name) && !strings.Contains(script, "function "+name)
		if isProgram && !isReported {
			t.Errorf("%s is unreported in %q", name, script)
		}
	}
	touches := func(name string, access Access) bool {
		return slices.ContainsFunc(analysis.Files, func(f File) bool {
			fits, _ := filepath.Match(filepath.Clean(f.Path), name)
			isInside := f.Tree && strings.HasPrefix(name, filepath.Clean(f.Path)+"/")
			isAbove := access == Write && strings.HasPrefix(f.Path, name+"/") // a folder that is made on the way
			covers := fits || isInside || isAbove
			return f.Access&access != 0 && !f.Unknown && covers
		})
	}
	for _, name := range run.Written {
		// A program on Linux keeps a backslash, which the analysis takes as Windows does.
		if !touches(filepath.Clean(strings.ReplaceAll(name, `\`, "/")), Write) {
			t.Errorf("%s was written unreported in %q\nreported: %s", name, script, summary(analysis))
		}
	}
	for _, name := range run.Shown {
		if !touches(name, Read) {
			t.Errorf("%s was shown unreported in %q\nreported: %s", name, script, summary(analysis))
		}
	}
}

// checkCmdlets holds the table to the real cmdlets' aliases and parameters.
func checkCmdlets(t *testing.T, cmdlets []realCmdlet) {
	t.Helper()
	if len(cmdlets) < 100 {
		t.Errorf("pwsh listed only %d cmdlets", len(cmdlets))
	}
	for _, actual := range cmdlets {
		line := findCmdlet(actual.Name)
		for _, alias := range actual.Aliases {
			other := findCmdlet(alias)
			isSame := other != nil && other.name == actual.Name
			if line != nil && !isSame {
				t.Errorf("the table does not take %s for %s", alias, actual.Name)
			}
		}
		for _, parameter := range actual.Parameters {
			first := parameter.Names[0]
			if line == nil && slices.Contains([]string{"Path", "LiteralPath", "FilePath"}, first) {
				t.Errorf("the table lacks %s, which takes -%s", actual.Name, first)
			}
			if line == nil || line.action == actAsks {
				continue
			}
			for _, name := range parameter.Names {
				x, found := line.parameter(name)
				if found && parameter.IsSwitch != (x.kind == asSwitch) {
					t.Errorf("the table is wrong about whether %s -%s takes a value", actual.Name, name)
				}
			}
		}
	}
}

// TestCmdletTable catches the slips that would make a line silently do nothing.
func TestCmdletTable(t *testing.T) {
	actions, err := os.ReadFile("pwsh_action.go")
	must(t, err)
	kinds := []parameterKind{asSwitch, asData, asText, asInput, asVariable, asPath, asDest, asGlob, asFiles, asForm}
	seen := map[string]bool{}
	for e := range entries(cmdletTable) {
		for name := range strings.FieldsSeq(e.heading) {
			if seen[name] || name != strings.ToLower(name) {
				t.Errorf("%s is listed twice, or has capitals", name)
			}
			seen[name] = true
		}
		var c cmdlet
		c.parse(e.body)
		if c.action != "" && !strings.Contains(string(actions), `action = "`+string(c.action)+`"`) {
			t.Errorf("%s: >%s means nothing", e.heading, c.action)
		}
		if c.program != nil && newAnalyzer(Env{}, baseSteps).specOf(c.program[0]).unlisted {
			t.Errorf("%s: programs.txt lacks %s", e.heading, c.program[0])
		}
		for _, x := range c.parameters {
			if !slices.Contains(kinds, x.kind) {
				t.Errorf("%s: =%s means nothing", e.heading, x.kind)
			}
		}
	}
}

func TestPowerShellOnWindows(t *testing.T) {
	env := Env{Cwd: "/c/Users/a/p", Home: "/c/Users/a", Temp: "/c/Users/a/t", Dialect: PowerShell, Windows: true}
	env.IsDir = func(name string) bool { return name == "D:/a" }
	for script, want := range map[string]string{
		`gc \Users\a\x, /Users/a/y, D:\z`:   "r:/Users/a/x r:/Users/a/y r:D:/z",
		`gc $HOME\x; ri $env:TEMP\y, \`:     "r:/c/Users/a/x w:/ w:/c/Users/a/t/y",
		`gc \\box\share\x; git status >nul`: "r://box/share/x",
		`ps | sort CPU`:                     "",
		`ri -LiteralPath \\?\D:\a\b`:        "w:D:/a/b",
		`cd D:\a; cmd /c "type b > ..\c"`:   "r:D:/a/b w:D:/a/../c",
	} {
		if got := summary(Analyze(script, env)); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestPowerShellIsBounded(t *testing.T) {
	for _, script := range []string{
		`$x = 'ab'; foreach ($i in ` + strings.Repeat("1,", 99) + `1) { $x += $x }`,
		`$x = @(1); foreach ($i in ` + strings.Repeat("1,", 99) + `1) { $x += $x }`,
		`$x = 'iex $x; iex $x'; iex $x`,
		"1" + strings.Repeat("+1", 100_000),
		"$x" + strings.Repeat(".a", 100_000) + " = 1",
		"if (" + strings.Repeat("!", 100_000) + "$x) { }",
		"cmd /c " + strings.Repeat("call ", 100_000),
	} {
		if analyzeIn(PowerShell, script).Unreadable == nil {
			t.Errorf("%.60s… is readable", script)
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for _, form := range slices.Concat(pwshActions, pwshCompounds, pwshSpellings) {
		f.Add(form)
	}
	f.Add(`cmd /c 'if not exist a del /q "b c" 2>nul & ren d e | more < %F%'; pwsh -nop -wd a -enc ZwBjAA==`)
	for e := range entries(cmdletTable) {
		name, _, _ := strings.Cut(e.heading, " ")
		f.Add("gci | " + name + " a, $b -c { 1 }; $d" + name + "('e', 2)")
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, file := range analyzeIn(PowerShell, script).Files {
			isWhole := isAbsolute(file.Path) && !strings.Contains(file.Path, hole)
			if !file.Unknown && !isWhole {
				t.Errorf("the known path %q is not absolute", file.Path)
			}
		}
	})
}
