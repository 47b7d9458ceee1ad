package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
)

// The keys by which a policy names another file.
const (
	KeyExtends   = "extends"
	KeyAllowFile = "allow_file"
)

// maxFiles bounds the files of one policy. It also ends a cycle that runs through a link.
const maxFiles = 100

// A Document is a policy, or a file that a policy names.
type Document struct {
	Name string `json:"name"` // for messages
	Path string `json:"path"` // absolute, if it is a file of this machine
	Text string `json:"text"`
	Key  string `json:"key"` // that names it, if one does
}

// A Reader returns the file that the policy from names under key, which is KeyExtends or KeyAllowFile.
// For the same texts it is asked the same questions, in the same order.
type Reader func(from Document, key, name string) (Document, error)

// An Include is a Reader that needs only the name, as the policy spells it.
type Include func(name string) (string, error)

func (include Include) reader() Reader {
	return func(_ Document, key, name string) (Document, error) {
		if include == nil {
			return Document{}, errors.New("files cannot be included here")
		}
		text, err := include(name)
		return Document{Name: name, Text: text, Key: key}, err
	}
}

func (f Document) isSame(other Document) bool { return f.Name == other.Name && f.Path == other.Path }

// withBases returns p with the files added that a policy extends, in order.
// A file that p already has is not added again, so two baselines may share a third.
func (p *Policy) withBases(top table, in surroundings) *Policy {
	in.chain = append(slices.Clip(in.chain), top.source.Document)
	for _, written := range top.list(KeyExtends) {
		fail := func(message, hint string) {
			top.report(&keyError{key: KeyExtends, entry: written, message: "extends: " + message, hint: hint})
		}
		name := strings.ReplaceAll(written, `\`, "/")
		switch {
		case strings.Contains(name, "://"):
			fail("hookpin fetches nothing", "put a copy of the file in the repository, and name that")
		case !strings.HasSuffix(strings.ToLower(name), ".toml"):
			// An error quotes from the file, and the model reads errors. So the file must not be a .env.
			fail(`the name "`+name+`" does not end in .toml`, "name a policy file")
		case len(p.sources)+len(in.chain) >= maxFiles:
			message := fmt.Sprintf("the policy has more than %d files", maxFiles)
			fail(message, "look for a link that leads back, or merge some of them")
		}
		if top.err != nil {
			return p
		}
		base, err := in.read(top.source.Document, KeyExtends, name)
		isAdded := slices.ContainsFunc(p.sources, func(s *source) bool { return s.isSame(base) })
		switch {
		case err != nil:
			fail(err.Error(), "put the file there, or correct the path, which starts at the folder of this file")
		case slices.ContainsFunc(in.chain, base.isSame):
			fail("it is a cycle: "+namesOf(append(slices.Clip(in.chain), base)), "take one of them out of extends")
		case !isAdded:
			sum, fault := p.extend(base, in)
			if fault != nil {
				top.keepFirst(fault)
				return p
			}
			p = sum
		}
	}
	return p
}

// Inherits reports whether an entry of the rule's tools or args stands in a file that the policy extends.
func (r *Rule) Inherits(entry string) bool {
	return slices.ContainsFunc(r.written(), func(t *Rule) bool {
		isBase := t.file != nil && t.file.Key == KeyExtends
		return isBase && slices.Contains(slices.Concat(t.Tools, t.Args), entry)
	})
}

func namesOf(chain []Document) string {
	var names []string
	for _, f := range chain {
		names = append(names, f.Name)
	}
	return strings.Join(names, " extends ")
}

// guardTable returns what a rule with guards_policy gains in p's layer, or nil: a question about each file
// that the policy names.
func (p *Policy) guardTable() *Rule {
	var entries []string
	for _, s := range p.sources {
		for _, f := range []Document{s.Document, s.allowFile} {
			if f.Key != "" && f.Path != "" {
				entries = append(entries, glob.Escape(f.Path))
			}
		}
		if s.allowName != "" && s.Key == "" {
			// A project's allow_file is looked for in both places, so a new file in the first would replace it.
			entries = append(entries, "./"+s.allowName, "./.claude/"+s.allowName)
		}
	}
	if entries == nil {
		return nil
	}
	return &Rule{Ask: entries, file: p.sources[len(p.sources)-1]}
}
