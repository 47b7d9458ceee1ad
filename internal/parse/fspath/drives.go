package fspath

import (
	"path"
	"strings"

	"hookpin/internal/parse/spelling"
)

// networkFolder is the top folder that stands for the network: \\host\share is /unc/host/share.
const networkFolder = "unc"

// fromWindows rewrites a Windows spelling to the one name that it stands for.
func (s *Space) fromWindows(name, cwd string) string {
	onCurrentDrive := strings.HasPrefix(name, `\`) && !strings.HasPrefix(name, `\\`)
	if onCurrentDrive && HasDrive(cwd) {
		name = cwd[:len("C:")] + name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if HasDrive(name) && !strings.HasPrefix(name[len("C:"):], "/") {
		name = s.Abs(cwd, "/") + "/" + name
	}
	var segments []string
	for segment := range strings.SplitSeq(s.fromOtherRoot(name), "/") {
		if HasDrive(segment) {
			// A drive starts the path anew, because the reader of shell commands joins C:/x to the working
			// folder as it would any relative path. But C:x is relative, if that folder is on the drive.
			drive := strings.ToLower(segment[:1])
			segment = segment[len("C:"):]
			isOnDrive := len(segments) > 1 && strings.EqualFold(segments[1], drive)
			if segment == "" || !isOnDrive {
				segments = []string{"", drive}
			}
			if segment == "" {
				continue
			}
		}
		if !isDots(segment) {
			// Windows ignores a stream name, and trailing dots and spaces.
			file, _, _ := strings.Cut(segment, ":")
			segment = strings.TrimRight(file, ". ")
		}
		segments = append(segments, segment)
	}
	name = strings.Join(segments, "/")
	// Git Bash has the clipboard as a device. Like NUL, it is no file.
	if strings.EqualFold(segments[len(segments)-1], "nul") || name == "/dev/clipboard" {
		return "/dev/null"
	}
	return name
}

// fromOtherRoot rewrites a path that starts at a device, at the network, or where WSL or Git Bash keep the drives.
func (s *Space) fromOtherRoot(name string) string {
	if strings.HasPrefix(name, "//?/") || strings.HasPrefix(name, "//./") {
		name = name[len("//?"):]
		if top, rest, _ := strings.Cut(name[1:], "/"); strings.EqualFold(top, networkFolder) {
			name = "//" + rest
		}
	}
	if hostAndShare, ok := strings.CutPrefix(name, "//"); ok {
		return s.fromNetworkPath(hostAndShare)
	}
	for _, drives := range []string{"/mnt/", "/cygdrive/", "/proc/cygdrive/"} {
		if rest, ok := strings.CutPrefix(name, drives); ok && strings.IndexByte(rest+"/", '/') == 1 {
			return "/" + rest
		}
	}
	return name
}

// fromNetworkPath rewrites "host/share/…". The share c$ of this machine is its drive C.
func (s *Space) fromNetworkPath(hostAndShare string) string {
	host, share, _ := strings.Cut(hostAndShare, "/")
	host = strings.ToLower(host)
	isThisMachine := host == "localhost" || host == "127.0.0.1" || strings.EqualFold(host, s.places.Host)
	drive, rest, hasDollar := strings.Cut(share, "$")
	if isThisMachine && hasDollar && len(drive) == 1 {
		return strings.ToLower(drive) + ":" + rest
	}
	return "/" + networkFolder + "/" + hostAndShare
}

// lstatOnWindows is FS.Lstat, with paths in this package's spelling.
func (s *Space) lstatOnWindows(name string) (Kind, string) {
	// Any program but Git Bash takes /Users for a folder of the drive that it runs on.
	// Many people have a C:\dev, but /dev is for the devices of Git Bash.
	isReserved := len(name) == len("/c") || name == "/dev" || name == "/"+networkFolder
	if path.Dir(name) == "/" && !isReserved && HasDrive(s.places.Start) {
		onDrive := s.Abs(s.places.Start[:len("C:")]+name, "/")
		if kind, _ := s.fs.Lstat(toWindows(onDrive)); kind != Missing {
			return Alias, onDrive
		}
	}
	kind, target := s.fs.Lstat(toWindows(name))
	if kind == Link {
		target = s.fromWindows(target, "")
	}
	return kind, target
}

// longName returns the name of dir's entry in full, if it is a short name such as PROGRA~1.
func (s *Space) longName(dir *node, name string) string {
	if entry := s.step(dir, name); entry != nil && entry.kind == Alias && dir != s.root {
		return entry.target
	}
	return name
}

// withLongNames spells out the short names in a clean path, and leaves its links as they are.
func (s *Space) withLongNames(clean string) string {
	if !s.OnWindows() || !strings.Contains(clean, "~") {
		return clean
	}
	segments := strings.Split(clean, "/")
	at := destination{last: s.root}
	for i := 0; i < len(segments) && at.exists(); i++ {
		segments[i] = s.longName(at.last, segments[i])
		at = s.walk(at.last, segments[i])
	}
	return strings.Join(segments, "/")
}

// toWindows returns a path as Windows spells it.
func toWindows(name string) string {
	top, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	switch {
	case len(top) == 1:
		name = strings.ToUpper(top) + ":/" + rest
	case top == networkFolder:
		name = "//" + rest
	}
	return strings.ReplaceAll(name, "/", `\`)
}

// HasDrive reports whether name starts with a letter and a colon.
func HasDrive(name string) bool {
	return len(name) >= len("C:") && name[1] == ':' && spelling.IsLetter(name[0])
}
