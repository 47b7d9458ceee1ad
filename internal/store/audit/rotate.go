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
		if runtime.GOOS == "windows" {
			return nil // It cannot be renamed while another process has it open; a later writer will.
		}
		return err
	}
	numbers = append(numbers, next)
	surplus := max(0, len(numbers)-keepRotated)
	for _, n := range numbers[:surplus] {
		err = errors.Join(err, os.Remove(rotatedPath(dir, n)))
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
