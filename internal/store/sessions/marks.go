package sessions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/policy"
)

// The marks under one key are a file "marks-DIGEST" of records, each a line
// padded with spaces to recordSize, so that the nth latest is one read away:
//
//	1 NANOSECONDS-SINCE-1970 CALL-DIGEST DESCRIPTION
const (
	recordSize = 256
	// A call's own record is looked for among the latest twinWindow.
	twinWindow = 128
)

func (c *Call) marksName(key string) string { return fmt.Sprintf("marks-%x", digestOf(key)) }

// A markFile is the open file of one key.
type markFile struct {
	*os.File
	count int64 // the records before this call's own
	own   bool  // this call has one, made through another registration
}

func (c *Call) openMarks(key string, flag int) (markFile, error) {
	if err := c.usable(); err != nil {
		return markFile{}, err
	}
	f, err := os.OpenFile(filepath.Join(c.session.Dir, c.marksName(key)), flag, 0o600)
	if err != nil {
		return markFile{}, err
	}
	info, err := f.Stat()
	if err == nil && info.Size()%recordSize != 0 {
		err = errLost
	}
	if err != nil {
		return markFile{}, errors.Join(err, f.Close())
	}
	m := markFile{File: f, count: info.Size() / recordSize}
	tail := make([]byte, min(m.count, twinWindow)*recordSize)
	if _, err := f.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return markFile{}, errors.Join(err, f.Close())
	}
	if at := bytes.Index(tail, fmt.Appendf(nil, " %x ", c.id)); at >= 0 && c.useID != "" {
		m.count, m.own = m.count-int64(len(tail)/recordSize-at/recordSize), true
	}
	return m, nil
}

// Recent returns the nth latest mark under key, leaving out this call's own.
func (c *Call) Recent(key string, n int) (policy.Mark, bool, error) {
	f, err := c.openMarks(key, os.O_RDONLY)
	if errors.Is(err, os.ErrNotExist) && c.usable() == nil {
		return policy.Mark{}, false, nil
	} else if err != nil {
		return policy.Mark{}, false, err
	}
	defer f.Close()
	if f.count < int64(n) {
		return policy.Mark{}, false, nil
	}
	record := make([]byte, recordSize)
	if _, err := f.ReadAt(record, (f.count-int64(n))*recordSize); err != nil {
		return policy.Mark{}, false, err
	}
	fields := strings.SplitN(string(record), " ", 4)
	if len(fields) < 4 || fields[0] != "1" {
		return policy.Mark{}, false, errLost
	}
	nanoseconds, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil {
		return policy.Mark{}, false, errLost
	}
	return policy.Mark{Key: key, Time: time.Unix(0, nanoseconds), Call: strings.TrimSpace(fields[3])}, true, nil
}

// Record adds the call's marks, once. After an error, Recent fails for the rest of the session.
func (c *Call) Record(marks []policy.Mark) error {
	for _, m := range marks {
		f, err := c.openMarks(m.Key, os.O_RDWR|os.O_CREATE|os.O_APPEND)
		if err != nil {
			return c.lose(err)
		}
		if !f.own {
			line := fmt.Sprintf("1 %d %x %s", m.Time.UnixNano(), c.id, show.Clip(show.Line(m.Call), 200))
			_, err = f.WriteString(line + strings.Repeat(" ", recordSize-1-len(line)) + "\n")
		}
		if err = errors.Join(err, f.Close()); err != nil {
			return c.lose(err)
		}
	}
	return nil
}

// The marks of a call that waits for the person's answer are kept as JSON in
// "asked-DIGEST", since a refused call must not count.
type asked struct {
	Version int           `json:"version"`
	Marks   []policy.Mark `json:"marks"`
}

func (c *Call) askedName() string { return fmt.Sprintf("asked-%x", digestOf(c.useID)) }

// Hold keeps marks until Settle shows that the call ran.
func (c *Call) Hold(marks []policy.Mark) error {
	if len(marks) == 0 || c.useID == "" {
		return c.Record(marks)
	}
	data, err := json.Marshal(asked{1, marks})
	if err == nil {
		err = c.session.Write(c.askedName(), data)
	}
	if err != nil {
		return c.lose(err)
	}
	return nil
}

// Settle records the marks that were held for the call, if any were.
func (c *Call) Settle() error {
	data, err := c.session.Read(c.askedName())
	if files.Missing(err) {
		return nil
	}
	var held asked
	if err == nil {
		err = json.Unmarshal(data, &held)
	}
	if err != nil {
		return c.lose(err)
	}
	if err := c.Record(held.Marks); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(c.session.Dir, c.askedName())) // recording them again would change nothing
	return nil
}
