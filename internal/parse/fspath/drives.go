package fspath

import "strings"

// networkFolder is the top folder that stands for the network: \\host\share is /unc/host/share.
const networkFolder = "unc"

// fromWindows rewrites a Windows spelling to the one name that it stands for.
func fromWindows(name, cwd string) string {
	onCurrentDrive := strings.HasPrefix(name, `\`) && !strings.HasPrefix(name, `\\`)
	if onCurrentDrive && hasDrive(cwd) {
		name = cwd[:len("C:")] + name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for _, devicePrefix := range []string{"//?/", "//./"} {
		if rest, ok := strings.CutPrefix(name, devicePrefix); ok {
			name = "/" + rest
		}
	}
	if hostAndShare, ok := strings.CutPrefix(name, "//"); ok {
		name = fromNetworkPath(hostAndShare)
	}
	if rest, ok := strings.CutPrefix(name, "/mnt/"); ok && strings.IndexByte(rest+"/", '/') == 1 {
		name = "/" + rest // a drive, as a command for wsl names it
	}
	var segments []string
	for segment := range strings.SplitSeq(name, "/") {
		switch {
		case hasDrive(segment):
			// A drive starts the path anew, because the reader of shell commands joins C:/x to
			// the working folder as it would any relative path.
			drive, rest, _ := strings.Cut(segment, ":")
			segments = []string{"", strings.TrimSuffix(strings.ToLower(drive)+"/"+rest, "/")}
		case segment == "." || segment == "..":
			segments = append(segments, segment)
		default:
			// Windows ignores a stream name, and trailing dots and spaces.
			file, _, _ := strings.Cut(segment, ":")
			segments = append(segments, strings.TrimRight(file, ". "))
		}
	}
	if strings.EqualFold(segments[len(segments)-1], "nul") {
		return "/dev/null"
	}
	return strings.Join(segments, "/")
}

// fromNetworkPath rewrites "host/share/…". The share c$ of this machine is its drive C.
func fromNetworkPath(hostAndShare string) string {
	host, share, _ := strings.Cut(hostAndShare, "/")
	host = strings.ToLower(host)
	isThisMachine := host == "localhost" || host == "127.0.0.1"
	drive, rest, hasDollar := strings.Cut(share, "$")
	if isThisMachine && hasDollar && len(drive) == 1 {
		return strings.ToLower(drive) + ":" + rest
	}
	return "/" + networkFolder + "/" + hostAndShare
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

// hasDrive reports whether name starts with a letter and a colon.
func hasDrive(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return len(name) >= len("C:") && name[1] == ':' && strings.IndexByte(letters, name[0]) >= 0
}
