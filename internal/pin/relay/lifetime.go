package relay

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"hookpin/internal/mcp"
)

const (
	// tick is how often the relay looks for a new pin, and for its client.
	tick = 250 * time.Millisecond
	// A server that is told to leave gets timeToAnswer for the answers that it owes, and then timeToExit.
	timeToAnswer = 5 * time.Second
	timeToExit   = 2 * time.Second
)

// wait returns when the relay is over. Nothing that it does can block on either side.
func (r *relay) wait(parent int) error {
	const senders = 2 // neither must block once wait has returned
	stopped := make(chan error, senders)
	go func() { stopped <- r.readClient() }()
	go r.watch(stopped)

	var leaving *departure // nil until the server is told to leave
	ticks := time.Tick(tick)
	for {
		var leave bool
		select {
		case err := <-r.ended:
			return err
		case err := <-stopped:
			if !errors.Is(err, io.EOF) {
				return err
			}
			if p := r.process(); p != nil {
				p.CloseInput()
			}
			leave = true
		case sig := <-r.client.Signals:
			p := r.process()
			if p == nil {
				return nil
			}
			p.Signal(sig)
			leave = sig == os.Interrupt || sig == syscall.SIGTERM
		case <-ticks:
			// A client that dies is not noticed on its pipe while the server is not reading.
			leave = os.Getppid() != parent
		}

		if leaving == nil && leave {
			leaving = &departure{told: time.Now(), lastBusy: time.Now()}
		}
		if leaving == nil {
			continue
		}
		busy := r.busy()
		if busy {
			leaving.lastBusy = time.Now()
		}
		if leaving.overdue(busy, r.process() != nil) {
			return r.stop()
		}
	}
}

// A departure times a server that has been told to leave.
type departure struct {
	told     time.Time
	lastBusy time.Time // when it last owed an answer
}

// overdue reports whether to stop waiting for the server. Only a local process has to exit.
func (d *departure) overdue(busy, local bool) bool {
	if busy {
		return time.Since(d.told) >= timeToAnswer
	}
	return !local || time.Since(d.lastBusy) > timeToExit
}

func (r *relay) connection() mcp.Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.conn
}

// process returns the server's process, or nil if it is remote or not started.
func (r *relay) process() *mcp.Process {
	p, _ := r.connection().(*mcp.Process)
	return p
}

func (r *relay) busy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.router.busy()
}

// stop ends the server's side, and lets through what it has already said.
func (r *relay) stop() error {
	conn := r.connection()
	if conn == nil {
		return nil
	}
	p, local := conn.(*mcp.Process)
	if local {
		p.Stop()
	} else {
		conn.Close()
	}
	select {
	case err := <-r.ended:
		if local {
			return err
		}
	case <-time.After(timeToExit):
	}
	return nil
}

func (r *relay) close() {
	r.mu.Lock()
	r.router.report.catchUp()
	r.router.report.closeRecord()
	conn := r.conn
	r.mu.Unlock()
	if conn != nil {
		conn.Close()
	}
}
