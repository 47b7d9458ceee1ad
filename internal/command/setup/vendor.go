package setup

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// checksumsName is a file in the format of sha256sum, in a release and in the vendored folder alike.
const checksumsName = "checksums.txt"

func binaryName(goos, goarch string) string {
	return "hookpin-" + goos + "-" + goarch + extension(goos)
}

func thisPlatform() string { return binaryName(runtime.GOOS, runtime.GOARCH) }

// binaryNames returns the names that a release gives its binaries, and that the launcher looks for.
func binaryNames() (names []string) {
	for _, goos := range []string{"darwin", "linux", "windows"} {
		names = append(names, binaryName(goos, "amd64"), binaryName(goos, "arm64"))
	}
	return names
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// checksums returns the sums in a folder's list, by file name.
func (p *plan) checksums(folder string) map[string]string {
	list, err := files.Decode(p.read(filepath.Join(folder, checksumsName)))
	p.fail(err)
	sums := map[string]string{}
	for line := range strings.Lines(list) {
		// A line is "SUM NAME", with a "*" before the name in binary mode.
		if words := strings.Fields(line); len(words) == 2 {
			sums[strings.TrimPrefix(words[1], "*")] = strings.ToLower(words[0])
		}
	}
	return sums
}

// binaries returns those in folder, each checked against the folder's list.
func (p *plan) binaries(folder string) map[string][]byte {
	sums := p.checksums(folder)
	found := map[string][]byte{}
	for _, name := range binaryNames() {
		path := filepath.Join(folder, name)
		data := p.read(path)
		switch {
		case data == nil:
			continue
		case sums[name] == "":
			p.fail(fmt.Errorf("%s has no checksum in the %s beside it", p.machine.Short(path), checksumsName))
		case sums[name] != checksum(data):
			p.fail(fmt.Errorf("%s does not match its checksum", p.machine.Short(path)))
		}
		found[name] = data
	}
	return found
}

// CheckVendored returns an error if a vendored binary does not match its checksum.
func CheckVendored(m *machine.Machine) error {
	p := plan{machine: m}
	p.binaries(VendorDir(m))
	return p.err
}

// vendor plans the binaries of a release folder, if one is given, and this one unless the release has its platform.
func (p *plan) vendor(release string) {
	p.vendoring = true
	binaries := map[string][]byte{}
	if release != "" {
		binaries = p.releaseBinaries(release)
	}
	if binaries[thisPlatform()] == nil {
		if !slices.Contains(binaryNames(), thisPlatform()) {
			err := fmt.Errorf("the launcher does not know %s/%s", runtime.GOOS, runtime.GOARCH)
			p.fail(show.Hint(err, "leave out --vendor"))
		}
		binaries[thisPlatform()] = p.runningBinary()
	}

	dir := VendorDir(p.machine)
	const attributes = "hookpin-* binary\n" + checksumsName + " text eol=lf\n"
	p.put(filepath.Join(dir, ".gitattributes"), []byte(attributes), plainMode, "keeps git from changing the binaries")
	p.put(filepath.Join(dir, ".gitignore"), []byte("!hookpin-*\n"), plainMode,
		"keeps a rule such as *.exe from hiding one")
	sums := p.checksums(dir) // binaries of other platforms may be there from an earlier run
	for _, name := range slices.Sorted(maps.Keys(binaries)) {
		sums[name] = checksum(binaries[name])
		p.put(filepath.Join(dir, name), binaries[name], programMode, "SHA-256 "+sums[name])
	}
	var list []byte
	var missing []string // platforms
	for _, name := range binaryNames() {
		isVendored := binaries[name] != nil || files.Exists(filepath.Join(dir, name))
		if isVendored && sums[name] != "" {
			list = fmt.Appendf(list, "%s  %s\n", sums[name], name)
		} else {
			missing = append(missing, strings.TrimSuffix(strings.TrimPrefix(name, "hookpin-"), ".exe"))
		}
	}
	p.put(filepath.Join(dir, checksumsName), list, plainMode, `their checksums, which "hookpin doctor" checks`)
	if missing != nil {
		p.note("on %s a clone blocks until hookpin is installed; "+
			"to vendor those too: hookpin init --vendor RELEASE-FOLDER", strings.Join(missing, ", "))
	}
}

// releaseBinaries is binaries for a folder that the person named, which must hold at least one.
func (p *plan) releaseBinaries(release string) map[string][]byte {
	reading := plan{machine: p.machine} // so that only its failure gets the hint
	binaries := reading.binaries(release)
	if len(binaries) == 0 {
		reading.fail(fmt.Errorf("%s holds no binary with a name like %s", release, thisPlatform()))
	}
	if reading.err != nil {
		p.fail(show.Hint(reading.err, "give a folder with a release's binaries and its "+checksumsName))
	}
	return binaries
}
