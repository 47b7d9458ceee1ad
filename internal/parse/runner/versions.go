package runner

import (
	"strconv"
	"strings"
)

// semverNumbers is how many numbers an exact version of npm or Go has. With fewer it is a range.
const semverNumbers = 3

// isFixedNPM accepts NAME@1.2.3 and REPOSITORY#COMMIT.
func isFixedNPM(spec string) bool {
	at := strings.LastIndexAny(spec, "@#")
	if at <= 0 { // an @ at the start opens a scope
		return false
	}
	version := spec[at+1:]
	return isExactVersion(version, semverNumbers) || isCommit(version)
}

// isFixedPython accepts NAME==1.2, NAME@1.2 and URL@COMMIT.
func isFixedPython(spec string) bool {
	spec, _, _ = strings.Cut(spec, "#")
	at := strings.LastIndexAny(spec, "@=")
	if at <= 0 {
		return false
	}
	version := spec[at+1:]
	if isCommit(version) {
		return true
	}
	isRangeOrURL := strings.ContainsAny(spec, "=/") && !strings.Contains(spec, "==")
	return !isRangeOrURL && isExactVersion(version, 1) && !strings.Contains(version, "*")
}

// isFixedGo also accepts a package without a version, which go.mod then gives.
func isFixedGo(spec string) bool { return !strings.Contains(spec, "@") || isFixedNPM(spec) }

func isFixedImage(spec string) bool { return strings.Contains(spec, "sha256:") }

// isExactVersion reports whether version starts with so many numbers and is no range.
func isExactVersion(version string, count int) bool {
	return len(VersionNumbers(version)) >= count && !strings.ContainsAny(version, " |")
}

// VersionNumbers returns the numbers at the start of a version.
func VersionNumbers(version string) (numbers []int) {
	version, _, _ = strings.Cut(strings.TrimLeft(version, "=v"), "-")
	version, _, _ = strings.Cut(version, "+")
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func isCommit(s string) bool {
	const sha1Digits = 40
	return len(s) >= sha1Digits && strings.Trim(s, "0123456789abcdef") == ""
}
