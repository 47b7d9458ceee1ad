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
	// A server that is told to leave gets leaveBusy to give the answers that it owes, and then leaveIdle to go.
	leaveBusy = 5 * time.Second
	leaveIdle = 2 * time.Second
)

// wait returns when the relay is over. Nothing that it does can block on either side.
func (r *relay) wait(parent int) error {
	input := make(chan error, 2)
	go func() { input <- r.readClient() }()
	go r.watch(input)
	var told, lastBusy time.Time // when the server was told to leave, and when it last owed an answer since
	for ticks := time.Tick(tick); ; {
		var leave bool
		select {
		case err := <-r.ended:
			return err
		case err := <-input:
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
		if told.IsZero() {
			if !leave {
				continue
			}
			told, lastBusy = time.Now(), time.Now()
		}
		if r.busy() && time.Since(told) < leaveBusy {
			lastBusy = time.Now()
		} else if r.busy() || r.process() == nil || time.Since(lastBusy) > leaveIdle {
			return r.stop()
		}
	}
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
	case <-time.After(leaveIdle):
	}
	return nil
}

func (r *relay) close() {
	r.mu.Lock()
	r.router.keep()
	r.router.closeRecord()
	conn := r.conn
	r.mu.Unlock()
	if conn != nil {
		conn.Close()
	}
}
