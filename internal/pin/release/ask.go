package release

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/runner"
)

// maxOutput bounds what is read of a package manager's output, log or lock file.
const maxOutput = 16 << 20

const day = 24 * time.Hour

// ask runs a command line in the server's place, with no input. One that cannot be started prints nothing.
func (t Trial) ask(ctx context.Context, cutOff CutOff, line []string) (stdout, stderr string) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	e := t.Endpoint
	e.Command = line
	var out, errOut boundedText
	conn, err := mcp.Dial(ctx, cutOff.Apply(t.Machine, e), &errOut)
	if err != nil {
		return "", ""
	}
	stop := context.AfterFunc(ctx, conn.Close)
	defer stop()
	if process, ok := conn.(*mcp.Process); ok {
		process.CloseInput()
	}
	for err == nil {
		var text string
		text, err = conn.Receive()
		_, _ = out.Write([]byte(text + "\n"))
	}
	conn.Close()
	return out.text.String(), errOut.text.String()
}

// A boundedText drops what is written after maxOutput.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len() < maxOutput {
		b.text.Write(data)
	}
	return len(data), nil
}

// ownCutOff returns now, or the earlier cut-off that the person or the entry has set for the package manager,
// such as a week's wait for new releases. hookpin's cut-off takes its place, and must not undo that wait.
// exempts is set if their settings make an exception for some package, which one date for all cannot keep.
func (t Trial) ownCutOff(ctx context.Context, now time.Time) (before time.Time, exempts bool) {
	if t.command.Manager == runner.NPM {
		output, _ := t.ask(ctx, CutOff{}, t.command.WithArguments("--call", "npm config list --json"))
		config := gjson.Parse(output)
		before = earliestIn(config.Get("before").String()+" "+config.Get("min-release-age").String(), now)
		return before, before.Before(now) && len(config.Get("min-release-age-exclude").Array()) > 0
	}
	// uv shows its settings only in a form that is meant for debugging. If that changes, none is found.
	output, _ := t.ask(ctx, CutOff{}, t.command.WithArguments("--show-settings", "python"))
	_, setting, _ := strings.Cut(output, "exclude_newer: ExcludeNewer {")
	forAll, byPackage, found := strings.Cut(setting, "package: ExcludeNewerPackage(")
	if !found {
		return now, false
	}
	return earliestIn(forAll, now), !strings.HasPrefix(strings.TrimSpace(byPackage), "{}")
}

// earliestIn reads a time, or an age: npm's is a number of days, and uv's is like "1w 2d".
func earliestIn(setting string, now time.Time) time.Time {
	stamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	units := map[string]time.Duration{"w": 7 * day, "d": day, "": day, "h": time.Hour, "m": time.Minute}
	before := now
	ages := regexp.MustCompile(`(\d+(?:\.\d+)?)([a-z]*)`)
	for _, age := range ages.FindAllStringSubmatch(stamp.ReplaceAllString(setting, ""), -1) {
		n, _ := strconv.ParseFloat(age[1], 64)
		before = before.Add(-time.Duration(n * float64(units[age[2]])))
	}
	if date, err := time.Parse(time.RFC3339, stamp.FindString(setting)); err == nil && date.Before(before) {
		return date
	}
	return before
}

// pythonPackages has uv install the server's environment, and returns the versions in it, if it can tell them.
func (t Trial) pythonPackages(ctx context.Context, cutOff CutOff) map[string]string {
	const script = "import importlib.metadata as m; [print(d.metadata['Name'], d.version) for d in m.distributions()]"
	// Without --refresh, a cached index could hide a release that is older than the cut-off, and would run later.
	line := t.command.WithProgram("--refresh", "python", "-I", "-c", script)
	if t.command.Manager != runner.UV || line == nil {
		return nil
	}
	stdout, _ := t.ask(ctx, cutOff, line)
	packages := map[string]string{}
	for text := range strings.Lines(stdout) {
		if name, version, found := strings.Cut(strings.TrimSpace(text), " "); found {
			addPackage(packages, pythonName(name), version)
		}
	}
	return packages
}
