package sessions

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"hookpin/internal/store/files"
)

// The file "calls" remembers the latest hook inputs, so that one that arrives
// through two registrations is logged once. It is one page, written in place:
//
//	14 bytes  "hookpin 1 ok\n\n", or "hookpin 1 no\n\n" once a mark was lost
//	 2 bytes  the next slot to fill, big-endian
//	510 × 8   slots, each the start of a SHA-256
//
// A shorter or unreadable page also means that a mark was lost.
const (
	callsName  = "calls"
	soundMagic = "hookpin 1 ok\n\n"
	lostMagic  = "hookpin 1 no\n\n"
	headerSize = len(soundMagic) + 2
	pageSize   = 4096
	digestSize = 8
)

type digest [digestSize]byte

func digestOf(s string) digest {
	sum := sha256.Sum256([]byte(s))
	return digest(sum[:digestSize])
}

var errLost = errors.New("the session's history is damaged, or could not be saved")

// A Call is the session's state as one tool call sees it. From its first use
// until Close it holds the session's lock, so that a count is exact under
// parallel calls. It is a policy.History.
type Call struct {
	session *Session
	useID   string // Claude Code's id of the call; may be empty
	id      digest

	unlock func()
	file   *os.File
	page   []byte
	err    error
}

// Call returns the view of the call with this id and content.
func (s *Session) Call(useID, content string) *Call {
	return &Call{session: s, useID: useID, id: digestOf(useID + " " + content)}
}

func (c *Call) open() error {
	if c.page != nil {
		return c.err
	}
	c.page = make([]byte, pageSize)
	if c.unlock, c.err = c.session.Lock(callsName); c.err != nil {
		return c.err
	}
	if c.file, c.err = files.OpenPrivate(filepath.Join(c.session.Dir, callsName), os.O_RDWR); c.err != nil {
		return c.err
	}
	switch n, err := c.file.ReadAt(c.page, 0); {
	case n == 0 && errors.Is(err, io.EOF):
		copy(c.page, soundMagic)
		c.err = c.save()
	case n < pageSize || !bytes.HasPrefix(c.page, []byte(soundMagic)):
		copy(c.page, lostMagic)
	}
	return c.err
}

func (c *Call) save() error {
	_, err := c.file.WriteAt(c.page, 0)
	return err
}

// usable reports why the session's marks cannot be relied on, if they cannot.
func (c *Call) usable() error {
	if err := c.open(); err != nil {
		return err
	}
	if bytes.HasPrefix(c.page, []byte(lostMagic)) {
		return errLost
	}
	return nil
}

// lose notes that the history is incomplete from here on, by cutting the page
// short, which takes no space on a full disk.
func (c *Call) lose(cause error) error {
	if _ = c.open(); c.file != nil {
		copy(c.page, lostMagic)
		_ = c.file.Truncate(1) // cause is the error to report
	}
	return cause
}

// First reports whether the session has not yet seen this call with this tag, and remembers it.
func (c *Call) First(tag string) bool {
	if c.useID == "" || c.open() != nil {
		return true
	}
	id := digestOf(string(c.id[:]) + tag)
	slots := c.page[headerSize:]
	for i := 0; i < len(slots); i += digestSize {
		if digest(slots[i:]) == id {
			return false
		}
	}
	next := int(binary.BigEndian.Uint16(c.page[len(soundMagic):])) % (len(slots) / digestSize)
	copy(slots[next*digestSize:], id[:])
	binary.BigEndian.PutUint16(c.page[len(soundMagic):], uint16(next+1)) //nolint:gosec // It is at most the number of slots.
	_ = c.save()                                                         // at worst the call is logged twice
	return true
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
