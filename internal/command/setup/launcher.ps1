# The hookpin launcher. "hookpin init" writes this file; commit it.
#
# It does for PowerShell what the file "hookpin" beside it does for sh.

$version = 'VERSION'

# Windows PowerShell 5.1 has none of these variables, and runs nowhere else.
$os = if ($IsLinux) { 'linux' } elseif ($IsMacOS) { 'darwin' } else { 'windows' }
$exe = if ($os -eq 'windows') { '.exe' } else { '' }
$cpu = if ($os -eq 'windows') { $env:PROCESSOR_ARCHITECTURE } else {
    [Runtime.InteropServices.RuntimeInformation]::OSArchitecture
}
$arch = if ($cpu -eq 'arm64') { 'arm64' } else { 'amd64' }

$folders = @("$PSScriptRoot/hookpin-local")
# The copy that git ignores is missing from a linked work tree, so that uses the main checkout's.
if (Test-Path -LiteralPath "$PSScriptRoot/../../.git" -PathType Leaf) {
    $record = Get-Content -LiteralPath "$PSScriptRoot/../../.git" -Force -Encoding UTF8
    if ("$record" -match '^gitdir: (.*)/\.git/worktrees/') {
        $folders += [IO.Path]::Combine("$PSScriptRoot/../..", $Matches[1]) + '/.claude/hooks/hookpin-local'
    }
}
# A relative folder on PATH would run a file that the agent wrote.
$folders += ($env:PATH -split [IO.Path]::PathSeparator) -match '^([a-z]:)?[\\/]' -notmatch '\.claude.hooks.?$'
$folders += "$HOME/.local/bin", "$HOME/go/bin", "$HOME/bin", "$HOME/.claude/hooks/hookpin-local"

$files = @("$PSScriptRoot/hookpin-bin/hookpin-$os-$arch$exe")
foreach ($folder in $folders) { $files += "$folder/hookpin$exe" }
foreach ($file in $files) {
    if (Test-Path -LiteralPath $file -PathType Leaf -ErrorAction Ignore) {
        # One that cannot be started is for another platform.
        try { & $file @args } catch { continue }
        if ($null -ne $LASTEXITCODE) { exit $LASTEXITCODE }
    }
}

$problem = "hookpin is not installed. Version $version set this project up, and Claude Code can do nothing here without it."
$hint = 'hint: put a release binary of that version or a later one on PATH, ' +
    "or run 'go install ./cmd/hookpin' in a clone of its source."
# Claude Code shows a reason alone, but stderr only after the whole registered command.
'{"decision":"block","reason":"' + $problem + '\n' + $hint + '"}'
[Console]::Error.WriteLine("$problem`n$hint")
exit 2
