package machine

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestStartTimeTellsProcessesApart(t *testing.T) {
	own := startTime(os.Getpid())
	oddName := filepath.Join(t.TempDir(), "a) b c")
	if err := os.Symlink("/bin/sh", oddName); err != nil {
		t.Fatal(err)
	}
	time.Sleep(30 * time.Millisecond) // the clock ticks every 10
	child := exec.Command(oddName, "-c", ":")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	later, _ := strconv.Atoi(startTime(child.Process.Pid))
	_ = child.Wait()
	first, err := strconv.Atoi(own)
	stable := own == startTime(os.Getpid())
	if err != nil || later <= first || !stable {
		t.Errorf("this process started at %q, and its child at %d", own, later)
	}
}
