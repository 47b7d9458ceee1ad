package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// disk is what the script has done to the file system so far, by clean path.
type disk struct {
	contents map[string]value
	links    map[string]string
	folders  map[string]bool // false once removed
	listings map[string][]string
}

func put[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

func (d *disk) store(name string, content value) { put(&d.contents, name, content) }

// cwd returns the working folder, which may have holes.
func (a *analyzer) cwd() string {
	if a.isSet(keyFallback) {
		if b := a.pick(keyFallback); b != nil {
			return b.first().text
		}
	}
	return a.pick(keyCwd).first().text
}

func isAbsolute(name string) bool {
	drive := len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
	return drive || strings.HasPrefix(name, "/")
}

func isInside(dir, name string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

// parent returns the folder of an absolute path below the root, or else nothing.
func parent(name string) string {
	if !isAbsolute(name) {
		return ""
	}
	return name[:max(strings.LastIndexAny(name, `/\`), 0)]
}

// absolute returns name from the root, through the links that the script has
// made. It starts with a hole if its top is unknown.
func (a *analyzer) absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, "/proc/self/cwd/"); ok {
		name = "./" + rest
	} else if rest, ok := strings.CutPrefix(name, "/proc/self/root/"); ok {
		name = "/" + rest
	}
	if name == "." {
		name = a.cwd()
	} else if !isAbsolute(name) && !strings.HasPrefix(name, hole) {
		name = strings.TrimSuffix(a.cwd(), "/") + "/" + strings.TrimPrefix(name, "./")
	}
	const maxLinks = 40
	for end, followed := 1, 0; len(a.disk.links) > 0 && end <= len(name) && followed < maxLinks; end++ {
		if end < len(name) && name[end] != '/' || !a.spendOn(name[:end]) {
			continue
		}
		if target, ok := a.disk.links[path.Clean(name[:end])]; ok {
			name, end, followed = target+name[end:], 0, followed+1
		}
	}
	return name
}

func (a *analyzer) locate(v value) string { return path.Clean(a.absolute(v.text)) }

func (a *analyzer) isDir(name string) bool {
	if name == "" || strings.Contains(name, hole) {
		return false
	}
	if made, ok := a.disk.folders[path.Clean(name)]; ok {
		return made
	}
	return a.env.IsDir != nil && a.spend(4) && a.env.IsDir(name)
}

// list returns the names in dir, and false if too many folders have been listed.
func (a *analyzer) list(dir string) ([]string, bool) {
	names, ok := a.disk.listings[dir]
	if ok || a.env.ReadDir == nil || strings.Contains(dir, hole) {
		return names, true
	}
	if len(a.disk.listings) >= maxFolders {
		return nil, false
	}
	names = slices.Sorted(slices.Values(a.env.ReadDir(dir)))
	put(&a.disk.listings, dir, names)
	return names, true
}

// content returns what reading the file v gives.
func (a *analyzer) content(v value) value {
	if v.text == "-" || v.text == "/dev/stdin" || v.text == "/dev/fd/0" {
		return a.input()
	}
	name := a.locate(v)
	if strings.HasPrefix(name, "/proc/") && path.Base(name) == "environ" {
		return value{text: hole, from: &origin{wholeEnv: true}}
	}
	if name == "/dev/null" {
		return value{}
	}
	if content, ok := a.disk.contents[name]; ok {
		return content
	}
	return unknown()
}

// isStream reports whether name is one of the process's own descriptors or a
// device that holds nothing.
func isStream(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if fd, isFd := strings.CutPrefix(device, "fd/"); ok && isFd {
		return !strings.Contains(fd, "/")
	}
	return ok && slices.Contains([]string{"null", "zero", "stdin", "stdout", "stderr", "tty", "random", "urandom"}, device)
}

// touch reports that the script touches the path v in the way that f describes.
func (a *analyzer) touch(v value, f File) {
	if v.text == "" || isStream(v.text) {
		return
	}
	if v.text == hole && len(v.found) > 0 {
		a.touchFound(v.found, f)
		return
	}
	name := a.absolute(v.text)
	dir, base := path.Split(v.text)
	if f.Entry = f.Entry && strings.Trim(base, ".") != ""; f.Entry && len(a.disk.links) > 0 && !strings.HasPrefix(v.text, hole) {
		name = strings.TrimSuffix(a.absolute(cmp.Or(dir, ".")), "/") + "/" + base
	}
	if f.Access&Write != 0 && len(a.disk.contents) > 0 {
		if old, ok := a.disk.contents[path.Clean(name)]; ok {
			a.disk.store(path.Clean(name), value{text: hole, from: old.trace()})
		}
	}
	if strings.Contains(name, hole) {
		if !f.Named {
			a.add(File{Path: v.word().Text, Unknown: true, Access: f.Access})
		}
		a.guessFrom(name, f)
		if strings.HasPrefix(name, hole) {
			return
		}
	}
	f.Path = literal(name).standIn()
	a.add(f)
}

// guessFrom reports the credentials that a partly known name suggests: a file
// called .env is one in any folder, and an unknown part may be empty.
func (a *analyzer) guessFrom(name string, f File) {
	if f.Access&Read == 0 {
		return
	}
	guess := func(name string) { a.add(File{Path: literal(name).standIn(), Access: Read, Named: true}) }
	if rest, ok := strings.CutPrefix(name, hole); ok {
		if strings.HasPrefix(rest, "/.") {
			guess(a.env.Home + rest)
		}
		name = a.env.Cwd + "/" + name
		if cwd := a.cwd(); isAbsolute(cwd) {
			name = cwd + "/" + hole + rest
		}
		guess(name)
	}
	if base := path.Base(name); base != hole && strings.Contains(base, hole) {
		guess(path.Dir(name) + "/" + strings.ReplaceAll(base, hole, ""))
	}
}

// touchFound reports touching the files that a search turned up.
func (a *analyzer) touchFound(found []File, how File) {
	for _, f := range found {
		f.Access, f.Named = how.Access, how.Named
		if !f.Tree {
			a.touch(literal(f.Path+"/"+hole), File{Access: f.Access, Named: f.Named})
			continue
		}
		if f.Include == nil {
			f.Include = how.Include
		}
		a.touch(literal(f.Path), f)
	}
}

func (a *analyzer) add(f File) {
	key := "f" + string(rune(f.Access)) + f.Path
	if f.Tree || f.Entry || f.Named || f.Unknown {
		key = fmt.Sprint(f)
	}
	if a.isNew(key) {
		a.Files = append(a.Files, f)
	}
}
