package sessions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

const key = "rate.x"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSession(t testing.TB) *Session { return Open(&machine.Machine{StateDir: t.TempDir()}, "s") }

func marks(description string) []policy.Mark {
	return []policy.Mark{{Key: key, Time: time.Unix(1e9, 5), Call: description}}
}

// record runs the call with this id, as one run of the hook would.
func record(s *Session, id string) error {
	call := s.Call(id, "content")
	defer call.Close()
	return call.Record(marks(id))
}

func first(s *Session, id, tag string) bool {
	call := s.Call(id, "content")
	defer call.Close()
	return call.First(tag)
}

// history returns the marks that the call with this id sees, the latest first.
func history(s *Session, id string) (string, error) {
	call := s.Call(id, "content")
	defer call.Close()
	var seen []string
	for {
		mark, found, err := call.Recent(key, len(seen)+1)
		if !found {
			return strings.Join(seen, " "), err
		}
		seen = append(seen, mark.Call)
	}
}

func wantHistory(t *testing.T, s *Session, id, want string) {
	t.Helper()
	if got, err := history(s, id); got != want || err != nil {
		t.Errorf("call %q sees %q, %v; want %q", id, got, err, want)
	}
}

func wantLost(t *testing.T, s *Session) {
	t.Helper()
	if got, err := history(s, "next"); !errors.Is(err, errLost) {
		t.Errorf("the history reads as %q, %v", got, err)
	}
}

func TestCallSeesOnlyTheCallsBeforeIt(t *testing.T) {
	s := newSession(t)
	wantHistory(t, s, "a", "")
	for _, id := range []string{"a", "b", "c", "b"} {
		must(t, record(s, id))
	}
	wantHistory(t, s, "next", "c b a")
	wantHistory(t, s, "b", "a")
}

func TestCallsWithoutAnIDAllCount(t *testing.T) {
	s := newSession(t)
	for range 2 {
		call := s.Call("", "content")
		must(t, call.Record(marks("same")))
		if !call.First("tag") {
			t.Error("it was taken for a twin")
		}
		call.Close()
	}
	wantHistory(t, s, "", "same same")
}

func TestParallelCallsAreCountedExactly(t *testing.T) {
	const calls = 20
	s := newSession(t)
	var wg sync.WaitGroup
	for i := range 2 * calls { // each arrives twice
		wg.Go(func() {
			if err := record(s, fmt.Sprint(i/2)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got, err := history(s, "next"); len(strings.Fields(got)) != calls {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLongDescriptionFitsItsRecord(t *testing.T) {
	s := newSession(t)
	must(t, record(s, "\n"+strings.Repeat("é", recordSize)))
	wantHistory(t, s, "next", `\n`+strings.Repeat("é", maxDescription/2-1)+"…")
}

func TestFirstKnowsOnlyTheLatestInputs(t *testing.T) {
	s := newSession(t)
	if !first(s, "a", "call") || !first(s, "a", "result") {
		t.Error("a new input was taken for a twin")
	}
	for i := range seenWindow - 1 {
		first(s, fmt.Sprint(i), "call")
	}
	if first(s, "a", "result") {
		t.Error("the oldest input in the window was forgotten")
	}
	if !first(s, "a", "call") {
		t.Error("more than the window was read")
	}
}

func TestHeldMarksCountOnceSettled(t *testing.T) {
	s := newSession(t)
	for _, id := range []string{"refused", "ran"} {
		call := s.Call(id, "content")
		must(t, call.Hold(marks(id), nil))
		call.Close()
	}
	wantHistory(t, s, "next", "")
	for range 2 {
		call := s.Call("ran", "result")
		must(t, call.Settle())
		call.Close()
	}
	wantHistory(t, s, "next", "ran")
}

func TestDamageIsNeverAnEmptyHistory(t *testing.T) {
	for name, content := range map[string]string{
		callsName:                "garbage",
		"marks-" + digestOf(key): "half a record",
	} {
		s := newSession(t)
		must(t, record(s, "a"))
		must(t, s.Write(name, []byte(content)))
		wantLost(t, s)
	}
}

func TestLossOutlastsLaterCalls(t *testing.T) {
	s := newSession(t)
	call := s.Call("a", "content")
	must(t, s.Write(call.askedName(), []byte("garbage")))
	if err := call.Settle(); err == nil {
		t.Error("damaged marks were settled")
	}
	call.Close()
	for i := range seenWindow {
		first(s, fmt.Sprint(i), "call")
	}
	wantLost(t, s)
	if first(s, "7", "call") {
		t.Error("a twin was not recognised")
	}
}

// Other versions keep binary digests in the rest of the header.
func TestHeaderOfAnotherVersionKeepsItsMeaning(t *testing.T) {
	s := newSession(t)
	must(t, record(s, "a"))
	if data, _ := s.Read(callsName); len(data) < 4096 {
		t.Errorf("another version would take %d bytes for a loss", len(data))
	}
	digests := strings.Repeat("\x00\xff", 2041)
	must(t, s.Write(callsName, []byte("hookpin 1 ok\n\n"+digests)))
	first(s, "b", "call")
	wantHistory(t, s, "next", "a")
	for _, lost := range []string{"h", "hookpin 1 no\n\n" + digests} {
		must(t, s.Write(callsName, []byte(lost)))
		wantLost(t, s)
	}
}

func TestSessionIDCannotLeaveTheStateFolder(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	for _, id := range []string{"", ".", "../x", "a/b", "UPPER", strings.Repeat("a", 300)} {
		dir := Open(m, id).Dir
		if filepath.Dir(dir) != filepath.Join(m.StateDir, "sessions") || len(filepath.Base(dir)) != 32 {
			t.Errorf("%q is kept in %s", id, dir)
		}
	}
}

func TestSweepKeepsSessionsInUse(t *testing.T) {
	m := &machine.Machine{StateDir: t.TempDir()}
	longAgo := time.Now().Add(-keepFor - time.Hour)
	survives := map[string]bool{"own": true, "busy": true, "idle": false}
	for id := range survives {
		s := Open(m, id)
		must(t, record(s, "a"))
		must(t, os.Chtimes(s.Dir, longAgo, longAgo))
		must(t, os.Chtimes(filepath.Join(s.Dir, callsName), longAgo, longAgo))
	}
	first(Open(m, "busy"), "b", "call")
	Open(m, "own").Sweep(time.Now())
	for id, want := range survives {
		if got := files.Exists(Open(m, id).Dir); got != want {
			t.Errorf("%s exists: %v", id, got)
		}
	}
}

func TestLastDecisionIsKeptForEachProject(t *testing.T) {
	shop := &machine.Machine{StateDir: t.TempDir(), Root: "/shop"}
	must(t, SaveLast(shop, time.Now(), "Bash", policy.Decision{Effect: policy.Deny}))
	if last, err := LoadLast(shop); last.Tool != "Bash" || last.Effect != policy.Deny {
		t.Errorf("got %+v, %v", last, err)
	}
	if _, err := LoadLast(shop.WithRoot("/blog")); !files.Missing(err) {
		t.Errorf("another project: %v", err)
	}
}

func BenchmarkCall(b *testing.B) {
	for _, earlier := range []int{1, 10_000} {
		s := newSession(b)
		for i := range earlier {
			must(b, record(s, fmt.Sprint(i)))
			first(s, fmt.Sprint(i), "call")
		}
		b.Run(fmt.Sprint("after ", earlier), func(b *testing.B) {
			for b.Loop() { // as a twin, so that the session does not grow
				call := s.Call("twin", "content")
				_, _, _ = call.Recent(key, 1)
				must(b, call.Record(marks("twin")))
				call.First("call")
				call.Close()
			}
		})
	}
}
