package standing

import (
	"slices"
	"strings"

	"hookpin/internal/pin"
)

// Untold returns those of facts, which hold no space, that the person has not
// yet been told of a server, and notes that now they have.
func (k *Keeper) Untold(server string, facts []string) []string {
	if len(facts) == 0 {
		return nil
	}
	return k.add(folder+"/told-"+pin.FileName(server), facts)
}

// add adds words to a file of words between spaces, and returns those that were new to it.
func (k *Keeper) add(name string, words []string) []string {
	missing := func() (data []byte, fresh []string) {
		data, _ = k.Session.Read(name) // then all are new
		known := map[string]bool{}
		for word := range strings.FieldsSeq(string(data)) {
			known[word] = true
		}
		return data, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return known[word] })
	}
	if _, fresh := missing(); len(fresh) == 0 {
		return nil
	}
	if unlock, err := k.Session.Lock("pin-words"); err == nil {
		defer unlock()
	}
	data, fresh := missing()
	_ = k.Session.Write(name, append(data, " "+strings.Join(fresh, " ")...)) // at worst they are new again
	return fresh
}
