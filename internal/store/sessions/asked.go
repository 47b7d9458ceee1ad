package sessions

import (
	"encoding/json"
	"slices"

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

// Hold keeps marks and consents until Settle shows that the call ran. A call without an id could not be
// found again. So its marks, which only restrict, are recorded at once, and its consents never are.
func (c *Call) Hold(marks, consents []policy.Mark) error {
	all := slices.Concat(marks, consents)
	if len(all) == 0 || c.useID == "" {
		return c.Record(marks)
	}
	err := c.addToHeld(all)
	if err != nil {
		c.noteLoss()
	}
	return err
}

// addToHeld keeps what another registration of the hook, which may have other layers, has held for the same call.
func (c *Call) addToHeld(marks []policy.Mark) error {
	if err := c.open(); err != nil {
		return err
	}
	held, err := c.readHeld()
	if err != nil {
		return err
	}
	data, err := json.Marshal(asked{Version: askedVersion, Marks: append(held, marks...)})
	if err != nil {
		return err
	}
	return c.session.Write(c.askedName(), data)
}

func (c *Call) readHeld() ([]policy.Mark, error) {
	data, err := c.session.Read(c.askedName())
	if files.Missing(err) {
		return nil, nil
	}
	var held asked
	if err == nil {
		err = json.Unmarshal(data, &held)
	}
	return held.Marks, err
}

// Settle records the marks that were held for the call, if any were.
func (c *Call) Settle() error {
	held, err := c.readHeld()
	if err != nil {
		c.noteLoss()
		return err
	}
	if len(held) == 0 {
		return nil
	}
	if err := c.Record(held); err != nil {
		return err
	}
	c.session.remove(c.askedName()) // recording them again would change nothing
	return nil
}
