# Does for PowerShell what the file "hookpin" beside it does for sh.

$exe = if ($IsLinux -or $IsMacOS) { '' } else { '.exe' }
$folders = "$PSScriptRoot/../bin", "$HOME/.local/bin", "$HOME/go/bin", "$HOME/.claude/hooks/hookpin-local"
$folders += ($env:PATH -split [IO.Path]::PathSeparator) -match '^([a-z]:)?[\\/]'
foreach ($folder in $folders) {
    if (Test-Path -LiteralPath "$folder/hookpin$exe" -PathType Leaf -ErrorAction Ignore) {
        # One that cannot be started is for another platform.
        try { & "$folder/hookpin$exe" @args } catch { continue }
        if ($null -ne $LASTEXITCODE) { exit $LASTEXITCODE }
    }
}

$problem = 'hookpin is not installed, and its plugin lets Claude Code do nothing without it.'
$hint = "hint: put the binary in .local/bin in your home folder, or run 'claude plugin disable hookpin'"
# Claude Code shows a reason alone, but stderr only after the whole registered command.
'{"decision":"block","reason":"' + $problem + '\n' + $hint + '"}'
[Console]::Error.WriteLine("$problem`n$hint")
exit 2
