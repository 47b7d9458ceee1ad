package allow

import (
	"fmt"

	"hookpin/internal/parse/tomledit"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// ListTools returns a policy file with entries added to allow and to ask in [tools]. It writes nothing.
func ListTools(m *machine.Machine, target Target, allowed, asked []string) (files.Edit, error) {
	f, err := openFile(m, target)
	if err != nil {
		return files.Edit{}, err
	}
	lists := []struct {
		key     string
		entries []string
	}{{"allow", allowed}, {"ask", asked}}
	for _, list := range lists {
		f.text, err = tomledit.Append(f.text, []string{"tools", list.key}, list.entries...)
		if err != nil {
			return files.Edit{}, fmt.Errorf("%s: %w", m.Short(f.path), err)
		}
	}
	after, err := f.encode()
	return files.Edit{Path: f.path, Before: f.original, After: after}, err
}
