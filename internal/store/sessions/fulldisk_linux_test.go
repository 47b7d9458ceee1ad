package sessions

import (
	"syscall"
	"testing"
)

// onFullDisk runs f while this process can write no file past its first byte.
func onFullDisk(t *testing.T, f func()) {
	t.Helper()
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1, Max: usual.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	f()
}

func TestMarkLostOnAFullDiskIsRemembered(t *testing.T) {
	begun, fresh := newSession(t), newSession(t)
	must(t, record(begun, "a"))
	for _, s := range []*Session{begun, fresh} {
		var err error
		onFullDisk(t, func() { err = record(s, "b") })
		if err == nil {
			t.Error("the mark was recorded")
		}
		wantLost(t, s)
	}
}
