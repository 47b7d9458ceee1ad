package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// The index lists the files that git tracks. "git help gitformat-index" describes it:
//
//	"DIRC" VERSION COUNT  ENTRY…  EXTENSION…  HASH
//	ENTRY:      STATUS HASH FLAGS [MORE-FLAGS] NAME
//	EXTENSION:  SIGNATURE SIZE DATA
const (
	indexName = "index"
	maxIndex  = 512 << 20

	statusSize   = 40
	flagsSize    = 2
	hasMoreFlags = 0x4000
	entryAlign   = 8 // before version 4, NULs pad an entry to a multiple of this

	sha1Size   = 20
	sha256Size = 32
)

var errDamaged = errors.New("it is damaged, or in a format that hookpin does not know")

// indexHas reports whether a repository's index lists name, which is a path from its top.
func indexHas(repository machine.Repository, name string) (bool, error) {
	if repository.Dir == "" {
		return false, fmt.Errorf("the .git of %s leads to no repository", repository.Top)
	}
	search := indexSearch{name: norm.NFC.String(name), hashSize: hashSize(repository)}
	err := search.inFile(filepath.Join(repository.Dir, indexName))
	if files.Missing(err) {
		return false, nil // nothing has been added yet
	}
	// A split index keeps most entries in a second file. One that has since been removed may still be listed there.
	if err == nil && search.sharedIndex != "" {
		err = search.inFile(filepath.Join(repository.Dir, "sharedindex."+search.sharedIndex))
	}
	return search.found, err
}

// hashSize returns the size of the repository's hashes, which the index itself does not say.
func hashSize(repository machine.Repository) int {
	config, _ := files.Read(filepath.Join(repository.Shared(), "config"), maxSettings) // without one, the default holds
	for line := range strings.Lines(strings.ToLower(string(config))) {
		if strings.Join(strings.Fields(line), "") == "objectformat=sha256" {
			return sha256Size
		}
	}
	return sha1Size
}

// An indexSearch looks for one name.
type indexSearch struct {
	name     string
	hashSize int

	found       bool
	sharedIndex string // the hash that names the second file of a split index
}

func (s *indexSearch) inFile(path string) error {
	data, err := files.Read(path, maxIndex)
	if err != nil {
		return err
	}
	r := &reader{rest: data}
	s.readEntries(r)
	s.readExtensions(r)
	if r.failed || len(r.rest) != s.hashSize {
		return fmt.Errorf("%s cannot be read: %w", path, errDamaged)
	}
	return nil
}

func (s *indexSearch) readEntries(r *reader) {
	signature, version, count := string(r.take(4)), r.number(4), r.number(4)
	if signature != "DIRC" || !slices.Contains([]int{2, 3, 4}, version) {
		r.fail()
	}
	var entry []byte
	for ; count > 0 && !r.failed; count-- {
		before := len(r.rest)
		r.take(statusSize + s.hashSize)
		if r.number(flagsSize)&hasMoreFlags != 0 {
			r.take(flagsSize)
		}
		if version == 4 {
			// The name is the last one with some bytes dropped from its end, and others added.
			dropped := r.offset(len(entry))
			entry = append(entry[:len(entry)-dropped], r.text()...)
		} else {
			entry = r.text()
			size := before - len(r.rest)
			r.take((entryAlign - size%entryAlign) % entryAlign)
		}
		s.found = s.found || covers(string(entry), s.name)
	}
}

func (s *indexSearch) readExtensions(r *reader) {
	for len(r.rest) > s.hashSize {
		signature := string(r.take(4))
		data := r.take(r.number(4))
		if signature != "link" || len(data) < s.hashSize {
			continue
		}
		hash := data[:s.hashSize]
		if allZero := len(bytes.Trim(hash, "\x00")) == 0; !allZero {
			s.sharedIndex = hex.EncodeToString(hash)
		}
	}
}

// covers reports whether an entry is name or lies above it, as a link or a folder of a sparse index does.
// Letter case is ignored, because on macOS and Windows a checkout of HOOKPIN.toml makes hookpin.toml.
func covers(entry, name string) bool {
	entry = strings.TrimSuffix(entry, "/")
	for {
		if strings.EqualFold(entry, name) {
			return true
		}
		end := strings.LastIndexByte(name, '/')
		if end < 0 {
			return false
		}
		name = name[:end]
	}
}

// A reader takes an index apart. Once it has failed it has no bytes left, and returns zero values.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { *r = reader{failed: true} }

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.fail()
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// number reads a big-endian number of at most four bytes.
func (r *reader) number(size int) int {
	var padded [4]byte
	copy(padded[len(padded)-size:], r.take(size))
	return int(binary.BigEndian.Uint32(padded[:]))
}

// text reads up to a NUL, and drops that.
func (r *reader) text() []byte {
	text := r.take(bytes.IndexByte(r.rest, 0))
	r.take(1)
	return text
}

// offset reads a number of at most limit, in git's own encoding: seven bits a byte, and one that says "more".
func (r *reader) offset(limit int) int {
	const more = 0x80
	for value := 0; ; value = (value + 1) << 7 {
		b := r.number(1)
		value += b &^ more
		if value > limit {
			r.fail()
			return 0
		}
		if b&more == 0 {
			return value
		}
	}
}
