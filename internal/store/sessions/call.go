package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"hookpin/internal/store/files"
)

// The file "calls" has a header, and then one line for each hook input that the session has seen:
//
//	hookpin 1 ok
//	(an empty line, and spaces up to headerSize)
//	DIGEST
//	DIGEST
//
// The lines let an input that arrives through two registrations of the hook be logged once.
// The header says that no mark has been lost. A file that starts with anything else says that one has.
const (
	callsName   = "calls"
	soundHeader = "hookpin 1 ok\n\n"
	// A project and its user can register different versions of hookpin, which then share this file.
	// Some versions keep their own digests within the header, and take a shorter file for a lost mark.
	headerSize = 4096

	seenLineSize = digestLength + len("\n")
	// An input's twin is looked for among this many of the latest, so a long session is no slower than a short one.
	seenWindow = 512
)

var errLost = errors.New("the session's history is damaged, or could not be saved")

// A Call is the session's state as one tool call sees it. From its first use
// until Close it holds the session's lock, so that a count is exact under
// parallel calls. It is a policy.History.
type Call struct {
	session *Session
	useID   string // Claude Code's id of the call; may be empty
	digest  string // of the id and the content

	opened  bool
	openErr error
	unlock  func()
	file    *os.File // "calls"
	lost    bool     // a mark was lost, so the history is incomplete
}

// Call returns the view of the call with this id and content.
func (s *Session) Call(useID, content string) *Call {
	return &Call{session: s, useID: useID, digest: digestOf(useID + " " + content)}
}

// Close releases the session's lock.
func (c *Call) Close() {
	if c.file != nil {
		c.file.Close()
	}
	if c.unlock != nil {
		c.unlock()
	}
}

// open takes the lock and opens the file, on first use.
func (c *Call) open() error {
	if !c.opened {
		c.opened = true
		c.openErr = c.lockAndReadHeader()
	}
	return c.openErr
}

func (c *Call) lockAndReadHeader() (err error) {
	c.unlock, err = c.session.Lock(callsName)
	if err != nil {
		return err
	}
	c.file, err = files.OpenPrivate(c.session.path(callsName), os.O_RDWR)
	if err != nil {
		return err
	}
	header := make([]byte, len(soundHeader))
	n, err := c.file.ReadAt(header, 0)
	if n == 0 && errors.Is(err, io.EOF) { // the session's first call
		_, err = fmt.Fprintf(c.file, "%-*s\n", headerSize-1, soundHeader)
		return err
	}
	c.lost = string(header) != soundHeader
	return nil
}

// checkHistory returns an error if the session's marks cannot be relied on.
func (c *Call) checkHistory() error {
	if err := c.open(); err != nil {
		return err
	}
	if c.lost {
		return errLost
	}
	return nil
}

// noteLoss makes the rest of the session know that its history is incomplete. It does so by cutting the header
// short, which works on a full disk too. One byte stays, because an empty file stands for a new session.
func (c *Call) noteLoss() {
	c.lost = true
	_ = c.open()
	if c.file != nil {
		_ = c.file.Truncate(1) // the caller reports the error that lost the mark
	}
}

// First reports whether the session has not yet seen this call with this tag, and remembers it.
// If it cannot tell, it says true: at worst the call is logged twice.
func (c *Call) First(tag string) bool {
	if c.useID == "" {
		return true
	}
	if err := c.open(); err != nil {
		return true
	}
	latest, fileSize, err := readTail(c.file, seenWindow*seenLineSize)
	if err != nil {
		return true
	}
	line := []byte(digestOf(c.digest+tag) + "\n")
	if bytes.Contains(latest, line) {
		return false
	}
	_, _ = c.file.WriteAt(line, fileSize)
	return true
}

// readTail returns at most limit bytes from the end of f, and the size of all of f.
func readTail(f *os.File, limit int) (tail []byte, fileSize int64, err error) {
	info, err := f.Stat()
	if err != nil {
		return nil, 0, err
	}
	tail = make([]byte, min(info.Size(), int64(limit)))
	_, err = f.ReadAt(tail, info.Size()-int64(len(tail)))
	return tail, info.Size(), err
}
