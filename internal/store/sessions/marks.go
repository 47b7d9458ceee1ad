package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"hookpin/internal/show"
	"hookpin/policy"
)

// The marks under one key are a file "marks-DIGEST" of records, each a line
// padded with spaces to recordSize, so that the nth latest is one read away:
//
//	1 NANOSECONDS-SINCE-1970 CALL-DIGEST DESCRIPTION
const (
	recordVersion  = "1"
	recordFields   = 4
	recordSize     = 256
	maxDescription = 200

	// A call that arrives through two registrations finds its own record among this many of the latest.
	ownRecordWindow = 128
)

// Recent returns the nth latest mark under key, leaving out this call's own and any after that.
func (c *Call) Recent(key string, n int) (mark policy.Mark, found bool, err error) {
	if err := c.checkHistory(); err != nil {
		return policy.Mark{}, false, err
	}
	f, err := os.Open(c.marksPath(key))
	if errors.Is(err, os.ErrNotExist) {
		return policy.Mark{}, false, nil
	}
	if err != nil {
		return policy.Mark{}, false, err
	}
	defer f.Close()
	earlier, _, err := c.countEarlier(f)
	if err != nil || earlier < int64(n) {
		return policy.Mark{}, false, err
	}
	record := make([]byte, recordSize)
	if _, err := f.ReadAt(record, (earlier-int64(n))*recordSize); err != nil {
		return policy.Mark{}, false, err
	}
	mark, err = parseRecord(key, string(record))
	return mark, err == nil, err
}

// Record adds the call's marks, once. After an error, Recent fails for the rest of the session.
func (c *Call) Record(marks []policy.Mark) error {
	for _, mark := range marks {
		if err := c.appendMark(mark); err != nil {
			c.noteLoss()
			return err
		}
	}
	return nil
}

func (c *Call) appendMark(mark policy.Mark) error {
	if err := c.checkHistory(); err != nil {
		return err
	}
	f, err := os.OpenFile(c.marksPath(mark.Key), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, recorded, err := c.countEarlier(f)
	if err == nil && !recorded {
		_, err = f.WriteString(c.formatRecord(mark))
	}
	return errors.Join(err, f.Close())
}

func (c *Call) marksPath(key string) string { return c.session.path("marks-" + digestOf(key)) }

// countEarlier returns how many records come before this call's own. The call
// is already recorded if another registration of the hook saw it first.
func (c *Call) countEarlier(marks *os.File) (earlier int64, recorded bool, err error) {
	latest, fileSize, err := readTail(marks, ownRecordWindow*recordSize)
	if err != nil {
		return 0, false, err
	}
	if fileSize%recordSize != 0 {
		return 0, false, errLost
	}
	own := bytes.Index(latest, []byte(" "+c.digest+" "))
	if own < 0 || c.useID == "" { // without an id, two calls with the same content are still two calls
		return fileSize / recordSize, false, nil
	}
	ownOffset := fileSize - int64(len(latest)) + int64(own)
	return ownOffset / recordSize, true, nil
}

func (c *Call) formatRecord(mark policy.Mark) string {
	description := show.Clip(show.Line(mark.Call), maxDescription)
	line := fmt.Sprintf("%s %d %s %s", recordVersion, mark.Time.UnixNano(), c.digest, description)
	return line + strings.Repeat(" ", recordSize-1-len(line)) + "\n"
}

func parseRecord(key, record string) (policy.Mark, error) {
	fields := strings.SplitN(record, " ", recordFields)
	if len(fields) < recordFields || fields[0] != recordVersion {
		return policy.Mark{}, errLost
	}
	nanoseconds, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil {
		return policy.Mark{}, errLost
	}
	return policy.Mark{Key: key, Time: time.Unix(0, nanoseconds), Call: strings.TrimSpace(fields[3])}, nil
}
