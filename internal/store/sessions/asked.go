package sessions

import (
	"encoding/json"
	"os"
	"path/filepath"

	"hookpin/internal/store/files"
	"hookpin/policy"
)

// The marks of a call that waits for the person's answer are kept as JSON in
// "asked-DIGEST", since a refused call must not count.
type asked struct {
	Version int           `json:"version"`
	Marks   []policy.Mark `json:"marks"`
}

const askedVersion = 1

func (c *Call) askedName() string { return "asked-" + digestOf(c.useID) }

// Hold keeps marks until Settle shows that the call ran. A call without
// an id could not be found again, so its marks are recorded at once.
func (c *Call) Hold(marks []policy.Mark) error {
	if len(marks) == 0 || c.useID == "" {
		return c.Record(marks)
	}
	data, err := json.Marshal(asked{Version: askedVersion, Marks: marks})
	if err == nil {
		err = c.session.Write(c.askedName(), data)
	}
	if err != nil {
		c.noteLoss()
	}
	return err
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
		c.noteLoss()
		return err
	}
	if err := c.Record(held.Marks); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(c.session.Dir, c.askedName())) // recording them again would change nothing
	return nil
}
