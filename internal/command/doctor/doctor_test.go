package doctor

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStepThatHangsIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := make(chan struct{})
		defer close(hung)
		e := &exam{}
		report := e.watch(func() {
			e.begin("a slow program", time.Minute)
			time.Sleep(time.Minute)
			e.ok("client", "it answered")
			e.begin("/mnt/state", 0)
			<-hung
		})
		if report.OK || len(report.Checks) != 2 || !strings.HasPrefix(report.Checks[1].Message, "/mnt/state does not") {
			t.Errorf("got %+v", report)
		}
	})
}
