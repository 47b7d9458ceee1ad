package copilot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
)

func patch(lines ...string) string {
	return strictjson.Quote(beginPatch + "\n" + strings.Join(lines, "\n") + "\n" + endPatch + "\n")
}

func TestCalls(t *testing.T) {
	cwd := t.TempDir()
	if err := os.Mkdir(filepath.Join(cwd, "my src"), 0o700); err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name, tool, input string
		want              []string
	}{
		{"view", "Read", `{"path":"a","view_range":[1,2]}`, []string{`Read {"file_path":"a","view_range":[1,2]}`}},
		{"create", "Write", `{"path":"a","file_text":"x"}`, []string{`Write {"file_path":"a","content":"x"}`}},
		{
			"edit", "Edit", `{"path":"a","old_str":"x","new_str":"y"}`,
			[]string{`Edit {"file_path":"a","old_string":"x","new_string":"y"}`},
		},
		{"an escaped key", "Read", `{"p\u0061th":"a"}`, []string{`Read {"file_path":"a"}`}},
		{"another name", "skill", `{"skill":"x"}`, []string{`Skill {"skill":"x"}`}},
		{"an unknown tool", "sql", `{ "path":"a"}`, []string{`sql { "path":"a"}`}},
		{"a tilde", "Read", `{"path":"~/../a"}`, []string{`Read {"file_path":"~/../a"}`, `Read {"file_path":"./a"}`}},
		{"a last space", "Read", `{"path":"a "}`, []string{`Read {"file_path":"a "}`, `Read {"file_path":"./a /."}`}},
		{"no path", "Grep", `{"pattern":"x","paths":[]}`, []string{`Grep {"pattern":"x"}`}},
		{
			"several paths", "Glob", `{"paths":["a","b"],"path":"c"}`,
			[]string{`Glob {"path":"a"}`, `Glob {"path":"b"}`, `Glob {"path":"c"}`},
		},
		{
			"joined paths", "Grep", `{"paths":"a b"}`,
			[]string{`Grep {"path":"a b"}`, `Grep {"path":"a"}`, `Grep {"path":"b"}`},
		},
		{"a name with a space", "Grep", `{"paths":"my src"}`, []string{`Grep {"path":"my src"}`}},
		{"one glob", "Grep", `{"glob":"*.{a,b}"}`, []string{`Grep {"glob":"*.{a,b}"}`}},
		{"one glob that looks like two", "Grep", `{"glob":"!.env x"}`, []string{`Grep {}`}},
		{
			"add and delete", "Edit", patch(addFile+"a", "+1", "+"+deleteFile+"x", deleteFile+"b"),
			[]string{
				`Write {"file_path":"a","content":"1\n*** Delete File: x\n"}`,
				`Write {"file_path":"b","content":""} removes`,
			},
		},
		{
			"update", "Edit", patch(updateFile+"a b \ufeff", "@@ func f()", " same", "", "-old", "+new", endOfFile),
			[]string{`Edit {"file_path":"a b","old_string":"old\n","new_string":"new\n"}`},
		},
		{
			"move", "Edit", patch(updateFile+"a", moveTo+"b", "@@", "+new"),
			[]string{
				`Edit {"file_path":"a","old_string":"","new_string":"new\n"}`, `Read {"file_path":"a"}`,
				`Write {"file_path":"a","content":""} removes`, `Write {"file_path":"b","content":"new\n"}`,
			},
		},
		{
			"a CR alone", "Edit", patch(addFile+"a", "+1\r"+deleteFile+"b"),
			[]string{`Write {"file_path":"a","content":"1\n"}`, `Write {"file_path":"b","content":""} removes`},
		},
		{
			"CRLF", "Edit", strings.ReplaceAll(patch(addFile+"a", "+1"), `\n`, `\r\n`),
			[]string{`Write {"file_path":"a","content":"1\n"}`},
		},
	}
	for _, test := range tests {
		calls, err := Calls(test.tool, gjson.Parse(test.input), cwd)
		var got []string
		for _, call := range calls {
			if call.Removes {
				call.Input += " removes"
			}
			got = append(got, call.Tool+" "+call.Input)
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q and %v, want %q", test.name, got, err, test.want)
		}
	}
}

func TestCallsThatCannotBeRead(t *testing.T) {
	tests := []struct{ tool, input, want string }{
		{"Edit", `""`, "must start with"},
		{"Edit", `"*** Begin Patch\n*** Add File: a\n+1\n"`, "must start with"},
		{"Edit", patch(), "names no file"},
		{"Edit", patch("+1"), "line 2 comes before"},
		{"Edit", patch(addFile+" ", "+1"), "line 2 has no path"},
		{"Edit", patch(addFile+"a", "+1", "  "+addFile+".env"), "line 4 is an indented header"},
		{"Edit", patch(updateFile+"a", " "+moveTo+"b"), "line 3 is an indented header"},
		{"Edit", patch(updateFile+"a", moveTo+"b", moveTo+"c"), "line 4 is neither"},
		{"Edit", patch(addFile+"a", "*** Copy File: b"), "line 3 is neither"},
		{"Edit", patch(deleteFile+"a", endPatch, beginPatch, deleteFile+"b"), "line 3 is neither"},
		{"Edit", patch(slices.Repeat([]string{deleteFile + "a"}, maxPaths+1)...), "more than 1000 paths"},
		{"Grep", `{"paths":"` + strings.Repeat("a ", maxPaths) + `"}`, "more than 1000 paths"},
		{"Grep", `{"paths":"a","paths":".env"}`, "twice"},
	}
	for _, test := range tests {
		_, err := Calls(test.tool, gjson.Parse(test.input), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.100s: got %v, want %q", test.input, err, test.want)
		}
	}
}

// The names that fit are those that Copilot 1.0.102 offered.
func TestFits(t *testing.T) {
	long := strings.Repeat("x", 70)
	tests := []struct {
		name, server, tool string
		want               bool
	}{
		{"mail-send_email", "mail", "send_email", true},
		{"mail-send-email", "mail", "send_email", false},
		{"mail-send", "mail", "send_email", false},
		{"my-srv-x-a-b", "my.srv x", "a.b", true},
		{"xn--s-bga-k-xn--9ca", "sé", "k.é", true},
		{"a-" + long[:62], "a", long, true},
		{"a-" + long[:61] + "2", "a", long, true},
		{"a-" + long[:61] + "y", "a", long, false},
		{"a-" + long[:61], "a", long, false},
		{long[:64], long, "c", true},
	}
	for _, test := range tests {
		_, fitsServer := ToolOf(test.name, test.server)
		if got := Fits(test.name, test.server, test.tool); got != test.want || !fitsServer || !IsMCP(test.name) {
			t.Errorf("%+v: got %t, and %t for its server", test, got, fitsServer)
		}
	}
}

// No line that Copilot could take for a header is passed over.
func FuzzPatch(f *testing.F) {
	f.Add(updateFile + "a\n" + moveTo + "b\n@@\n-x\n+y\n" + addFile + "c\n+z")
	f.Fuzz(func(t *testing.T, body string) {
		changes, err := parsePatch(beginPatch + "\n" + body + "\n" + endPatch)
		if err != nil {
			return
		}
		for line := range strings.Lines(strings.ReplaceAll(body, "\r", "\n")) {
			header, path := cutHeader(trim(line))
			isNamed := func(c *change) bool { return c.path == path || c.movedTo == path }
			if header != "" && !slices.ContainsFunc(changes, isNamed) {
				t.Errorf("%q is left out", path)
			}
		}
	})
}
