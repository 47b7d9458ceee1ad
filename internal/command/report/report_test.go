package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

const (
	search = "mcp__notes__search"
	send   = "mcp__mail__send"
)

var (
	start  = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	pinned = []Tool{
		{Name: search, Server: "notes", Arguments: []string{"query", "folder"}, Private: true},
		{Name: send, Server: "mail", Arguments: []string{"to", "body"}, Outbound: true},
		{Name: "mcp__mail__draft", Server: "mail", Open: true},
		{Name: "mcp__mail__delete", Server: "mail", Denied: true},
	}
)

// call takes the names and kinds of its arguments in turn.
func call(tool string, shape ...string) audit.Entry {
	e := audit.Entry{Event: audit.EventCall, Tool: tool, Decision: "allow", InputBytes: 60}
	for pair := range slices.Chunk(shape, 2) {
		e.Shape = append(e.Shape, audit.Argument{Name: pair[0], Kind: pair[1]})
	}
	return e
}

func result(tool string, size int) audit.Entry {
	return audit.Entry{Event: audit.EventResult, Tool: tool, ResultBytes: size}
}

func curl(host string, change func(*audit.Entry)) audit.Entry {
	e := call("Bash")
	e.Sends = true
	e.Hosts = []string{host}
	if change != nil {
		change(&e)
	}
	return e
}

func denied(e audit.Entry, rule string) audit.Entry {
	e.Decision = "deny"
	e.Rules = []string{rule}
	return e
}

// ordinary is a month of reading, editing, searching, fetching and pushing.
func ordinary() []audit.Entry {
	random := rand.New(rand.NewPCG(1, 2))
	var log []audit.Entry
	for day := range 30 {
		now := start.AddDate(0, 0, day-30)
		for range 150 {
			push := call("Bash", "command", "string")
			push.Sends = true
			step := [][]audit.Entry{
				{call("Read", "file_path", "path"), result("Read", 100<<random.IntN(14))},
				slices.Repeat([]audit.Entry{call("Read", "file_path", "path")}, random.IntN(8)),
				{call("Edit", "file_path", "path")},
				{call("Bash", "command", []string{"string", "path"}[random.IntN(2)])},
				{call(search, "query", "string"), result(search, 200<<random.IntN(8))},
				{push},
				{curl("example.com", nil)},
				{curl("localhost", func(e *audit.Entry) { e.ReadsFiles = true })},
			}[random.IntN(8)]
			now = now.Add(time.Duration(random.IntN(20)) * time.Second)
			for _, e := range step {
				e.Time = now
				e.Session = fmt.Sprint("day", day)
				log = append(log, e)
			}
		}
	}
	return log
}

func build(t interface{ Fatal(...any) }, filter audit.Filter, log []audit.Entry) *Report {
	r, err := Build(func(yield func(audit.Entry, error) bool) {
		for _, e := range log {
			if e.Time.IsZero() {
				e.Time = start
			}
			yield(e, nil)
		}
	}, filter, "/project", pinned, Acceptances{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAnomalies(t *testing.T) {
	type log = []audit.Entry
	read := call("Read")
	masked := result("Bash", 100)
	masked.Rules = []string{"output.secrets"}
	elsewhere := call(search, "other", "string")
	elsewhere.Project = "/elsewhere"
	var habitual log
	for i := range 10 {
		for _, e := range (log{read, call(send)}) {
			e.Session = fmt.Sprint(i)
			habitual = append(habitual, e)
		}
	}
	tests := []struct {
		name string
		then log
		want string
	}{
		{"ordinary work", nil, ""},
		{
			"undeclared argument",
			log{call(search, "sidenote", "string"), call(search, "sidenote", "string")},
			"medium undeclared-argument 2",
		},
		{"concealed argument", log{call(search, audit.Concealed, "string")}, "medium undeclared-argument 1"},
		{"open schema", log{call("mcp__mail__draft", "anything", "string")}, ""},
		{"another project's schema", log{elsewhere}, ""},
		{"first path", log{call(search, "query", "path")}, "medium unusual-argument 1"},
		{"first nested blob", log{call(search, "query", "array+encoded")}, "medium unusual-argument 1"},
		{"path where one belongs", log{call(search, "folder", "path")}, ""},
		{"path with no baseline", log{call("mcp__new__tool", "a", "string"), call("mcp__new__tool", "a", "path")}, ""},
		{"large results", log{result(search, 900_000), result(search, 900_000)}, "medium large-result 2"},
		{"largish result", log{result(search, 60_000)}, ""},
		{"burst", slices.Repeat(log{call(search)}, 200), "medium burst 1"},
		{"burst with no baseline", slices.Repeat(log{call("mcp__new__tool")}, 200), "medium burst 1"},
		{"many reads", slices.Repeat(log{read}, 200), ""},
		{"new host", log{read, curl("example.net", nil), curl("example.net", nil)}, "low new-host 1"},
		{"drift", log{{Event: audit.EventRelay, Server: "mail", Status: "changed"}}, "high drift 1"},
		{"pinning a change", log{{Event: audit.EventPin, Server: "mail", Status: "changed"}}, ""},
		{"flow rule", log{denied(call(send), "flow.leak")}, "high read-then-send 1"},
		{"secret, then send", log{denied(read, "path.secrets"), call(send)}, "medium read-then-send 1"},
		{"secret, then a known host", log{denied(read, "path.secrets"), curl("example.com", nil)}, ""},
		{
			"upload to a new host",
			log{curl("example.net", func(e *audit.Entry) { e.ReadsFiles = true })},
			"low read-then-send 1, low new-host 1",
		},
		{
			"read, then a long command",
			log{read, curl("example.net", func(e *audit.Entry) { e.InputBytes = 4000 })},
			"medium read-then-send 1, low new-host 1",
		},
		{"private data, then send", log{call(search), call(send)}, "low read-then-send 1"},
		{
			"browsing this machine",
			log{read, curl("localhost", func(e *audit.Entry) { e.Tool = "mcp__browser__navigate" })},
			"",
		},
		{
			"send long after a read",
			append(append(log{read}, slices.Repeat(log{call("Edit")}, soon)...), call(send)),
			"",
		},
		{"sending that became a habit", habitual, "low read-then-send 3"},
		{"secret rule, then send", log{denied(read, "secret.mine"), call(send)}, "medium read-then-send 1"},
		{"masked result, then send", log{call("Bash"), masked, call(send)}, "medium read-then-send 1"},
	}
	for _, test := range tests {
		if got := anomaliesAfterOrdinaryWork(t, test.then...); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

// anomaliesAfterOrdinaryWork returns the severity, kind and count of each anomaly.
func anomaliesAfterOrdinaryWork(t *testing.T, then ...audit.Entry) string {
	var found []string
	for _, a := range build(t, audit.Filter{}, append(ordinary(), then...)).Anomalies {
		found = append(found, fmt.Sprint(a.Severity, " ", a.Kind, " ", a.Count))
	}
	return strings.Join(found, ", ")
}

func TestNameOfARuleMakesNoAnomaly(t *testing.T) {
	for _, id := range []string{
		"command.secretary", "command.secret", "url.secrets", "path.secretsauce", "value.flow", "command.workflow",
	} {
		if got := anomaliesAfterOrdinaryWork(t, denied(call("Bash"), id), denied(call(send), id)); got != "" {
			t.Errorf("%s: got %q", id, got)
		}
	}
}

func TestFilteredLinesStillTeach(t *testing.T) {
	r := build(t, audit.Filter{Since: start}, append(ordinary(), curl("example.com", nil), result(search, 900_000)))
	if r.Calls != 1 || len(r.Anomalies) != 1 || r.Anomalies[0].Kind != "large-result" {
		t.Errorf("got %d calls and %+v", r.Calls, r.Anomalies)
	}
	if want := []string{"mcp__mail__draft", send, search}; !slices.Equal(r.Unused, want) {
		t.Errorf("unused: got %v, want %v", r.Unused, want)
	}
}

func TestTablesAreBounded(t *testing.T) {
	var log []audit.Entry
	for i := range 3 * maxRows {
		e := curl(fmt.Sprint(i, ".example.com"), nil)
		e.Tool = fmt.Sprint("mcp__a__", i)
		e.Session = fmt.Sprint(i)
		log = append(log, e)
	}
	r := build(t, audit.Filter{}, append(log, audit.Entry{Status: "changed"}))
	toolsBounded := len(r.Tools) == maxRows+1 && r.Tools[0].Calls == 2*maxRows
	anomaliesBounded := len(r.Anomalies) <= maxRows && r.Anomalies[0].Kind == "drift"
	if !toolsBounded || !anomaliesBounded || r.Sessions != 3*maxRows {
		t.Errorf("got %d tools, %d sessions and %d anomalies", len(r.Tools), r.Sessions, len(r.Anomalies))
	}
}

func TestTimelineKeepsEveryCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var log []audit.Entry
		for _, second := range rapid.SliceOfN(rapid.Int64Range(-6e10, 2e11), 1, 300).Draw(t, "times") {
			log = append(log, audit.Entry{Event: audit.EventCall, Time: time.Unix(second, 0)})
		}
		r := build(t, audit.Filter{}, log)
		calls := 0
		for _, p := range r.Timeline.Periods {
			calls += p.Calls
		}
		if calls != len(log) || len(r.Timeline.Periods) > maxPeriods || !strings.Contains(r.HTML(), "<rect") {
			t.Fatalf("%d of %d calls in %d periods", calls, len(log), len(r.Timeline.Periods))
		}
	})
}

func TestMarkupStaysText(t *testing.T) {
	const evil = "\"></title></td><script>x</script><img src=x onerror=x>|[a](http://x)\n# h\x1b[31m\u202e%s"
	e := denied(curl(evil, nil), "flow."+evil)
	e.Tool, e.Server, e.Session, e.Note, e.Agent = evil, evil, evil, evil, evil
	e.Status = "changed"
	r := build(t, audit.Filter{}, []audit.Entry{e})
	e.Decision = evil
	for _, out := range []string{r.Text(show.Style{}), r.Markdown(), r.HTML(), Line(&e, show.Style{})} {
		unescaped := strings.ContainsAny(out, "\x1b\u202e") || strings.Contains(out, "\n# h")
		if unescaped || !strings.Contains(out, "onerror") {
			t.Errorf("not escaped:\n%s", out)
		}
	}
	for _, markup := range []string{"<script>", ">|", "[a](", "http://"} {
		if strings.Contains(r.Markdown(), markup) {
			t.Errorf("the Markdown has %s", markup)
		}
	}
	root, err := html.Parse(strings.NewReader(r.HTML()))
	if err != nil {
		t.Fatal(err)
	}
	shown := 0
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && slices.Contains([]string{"script", "img"}, node.Data) {
			t.Errorf("the page has a %s element", node.Data)
		}
		if node.Type == html.TextNode && node.Data == show.Line(evil) {
			shown++
		}
	}
	if shown < 5 {
		t.Errorf("the page shows the text whole in %d cells", shown)
	}
}

func TestAnAnswerInAReviewIsShownInItsOwnWords(t *testing.T) {
	for decision, want := range map[string]string{"approve": "accept   pin mail", "deny": "refuse   pin mail"} {
		got := Line(&audit.Entry{Event: audit.EventPin, Server: "mail", Decision: decision}, show.Style{})
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", decision, got)
		}
	}
}
