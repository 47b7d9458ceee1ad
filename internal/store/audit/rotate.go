package audit

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/store/files"
)

const (
	rotateAt    = 32 << 20
	keepRotated = 10
)

// rotate gives a full log the next number, and removes the oldest files. The first
// step is one rename, so a killed process leaves it either done or not done.
func rotate(dir string, limit int64) error {
	unlock, err := files.Lock(filepath.Join(dir, "audit.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	path := filepath.Join(dir, FileName)
	if info, err := os.Stat(path); err != nil || info.Size() < limit {
		return nil //nolint:nilerr // Another writer has rotated it.
	}
	numbers, err := rotations(dir)
	if err != nil {
		return err
	}
	next := 1
	if len(numbers) > 0 {
		next = slices.Max(numbers) + 1
	}
	if err := os.Rename(path, rotatedPath(dir, next)); err != nil {
		return unlessOpenElsewhere(err)
	}
	numbers = append(numbers, next)
	surplus := max(0, len(numbers)-keepRotated)
	for _, n := range numbers[:surplus] {
		err = errors.Join(err, os.Remove(rotatedPath(dir, n)))
	}
	return unlessOpenElsewhere(err)
}

// unlessOpenElsewhere drops an error on Windows, which refuses to rename or remove a file that another process
// has open. A later writer tries again, so this one need not keep its call waiting.
func unlessOpenElsewhere(err error) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	return err
}

func rotatedName(n int) string { return "audit." + strconv.Itoa(n) + ".jsonl" }

func rotatedPath(dir string, n int) string { return filepath.Join(dir, rotatedName(n)) }

// rotations returns the numbers of the rotated files, oldest first.
func rotations(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	if files.Missing(err) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		middle := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "audit."), ".jsonl")
		n, _ := strconv.Atoi(middle)
		if n > 0 && entry.Name() == rotatedName(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
