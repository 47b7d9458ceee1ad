//go:build e2e && linux

package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hookpin/test/e2e/sandbox"
)

// offerUV puts uv and uvx on the boxes' PATH, if this machine has them.
func offerUV(stage string) error {
	for _, name := range []string{"uv", "uvx"} {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(stage, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A registry serves two packages to npm and to uv: the server "notes", and "helper", on which it depends.
// The server adds both versions to ran.log, and then serves spec-VERSION.json, or else spec.json.
type registry struct {
	mu       sync.Mutex
	releases map[string]map[string]time.Time // by package and version
	latest   map[string]string
	undated  []string // the packages whose dates are not given
}

// newRegistry starts a registry with version 1.0.0 of both packages, and points the box at it.
func newRegistry(t *testing.T, box *sandbox.Box) *registry {
	t.Helper()
	r := &registry{releases: map[string]map[string]time.Time{"notes": {}, "helper": {}}, latest: map[string]string{}}
	for name := range r.releases {
		r.publishAt(name, "1.0.0", time.Now().AddDate(0, -1, 0))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /npm/{name}", r.serveNPMIndex)
	mux.HandleFunc("GET /npm/{name}/{version}/package.tgz", serveTarball)
	mux.HandleFunc("GET /simple/{name}/{$}", r.servePythonIndex)
	mux.HandleFunc("GET /wheel/{name}/{version}/{file}", serveWheel)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	box.Env = append(box.Env,
		"npm_config_registry="+server.URL+"/npm/", "npm_config_update_notifier=false",
		"UV_DEFAULT_INDEX="+server.URL+"/simple/", "UV_PYTHON_DOWNLOADS=never")
	return r
}

func (r *registry) publish(name, version string) { r.publishAt(name, version, time.Now()) }

func (r *registry) publishAt(name, version string, when time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.releases[name] == nil {
		r.releases[name] = map[string]time.Time{}
	}
	r.releases[name][version] = when.UTC()
	r.latest[name] = version
}

func (r *registry) dropDates() { r.dropDatesOf("notes", "helper") }

func (r *registry) dropDatesOf(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.undated = names
}

func npmManifest(name, version string) sandbox.Args {
	manifest := sandbox.Args{"name": name, "version": version}
	if name != "helper" {
		manifest["bin"] = sandbox.Args{"notes": "index.js"}
		manifest["dependencies"] = sandbox.Args{"helper": "^1.0.0"}
	}
	return manifest
}

func (r *registry) serveNPMIndex(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := request.PathValue("name")
	versions := sandbox.Args{}
	for version := range r.releases[name] {
		manifest := npmManifest(name, version)
		tarball := fmt.Sprintf("http://%s/npm/%s/%s/package.tgz", request.Host, url.PathEscape(name), version)
		manifest["dist"] = sandbox.Args{"tarball": tarball}
		versions[version] = manifest
	}
	index := sandbox.Args{"name": name, "dist-tags": sandbox.Args{"latest": r.latest[name]}, "versions": versions}
	if !slices.Contains(r.undated, name) {
		index["time"] = r.releases[name]
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-cache")
	fmt.Fprint(w, sandbox.JSON(index))
}

const nodeServer = `#!/usr/bin/env node
const fs = require("fs"), version = require("./package.json").version
fs.appendFileSync("ran.log", "notes " + version + " helper " + require("helper/package.json").version + "\n")
const spec = "spec-" + version + ".json"
require("child_process").spawnSync("mcptest", [fs.existsSync(spec) ? spec : "spec.json"], {stdio: "inherit"})
`

// realServers has the installed program that the registry's package of each name starts.
var realServers = map[string]string{
	"@modelcontextprotocol/server-everything": "mcp-server-everything",
	"@modelcontextprotocol/server-filesystem": "mcp-server-filesystem",
	"@modelcontextprotocol/server-github":     "mcp-server-github",
	"@playwright/mcp":                         "playwright-mcp",
}

const nodeWrapper = `#!/usr/bin/env node
require("child_process").spawnSync(%q, process.argv.slice(2), {stdio: "inherit"})
`

func serveTarball(w http.ResponseWriter, request *http.Request) {
	script := nodeServer
	if program := realServers[request.PathValue("name")]; program != "" {
		script = fmt.Sprintf(nodeWrapper, program)
	}
	manifest := npmManifest(request.PathValue("name"), request.PathValue("version"))
	compressed := gzip.NewWriter(w)
	defer compressed.Close()
	archive := tar.NewWriter(compressed)
	defer archive.Close()
	for _, file := range [][2]string{{"package.json", sandbox.JSON(manifest)}, {"index.js", script}} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + file[0], Mode: 0o755, Size: int64(len(file[1]))})
		fmt.Fprint(archive, file[1])
	}
}

func (r *registry) servePythonIndex(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := request.PathValue("name")
	files := []sandbox.Args{}
	for version, when := range r.releases[name] {
		wheel := fmt.Sprintf("%s-%s-py3-none-any.whl", name, version)
		address := strings.Join([]string{"/wheel", name, version, wheel}, "/")
		file := sandbox.Args{"filename": wheel, "url": address, "hashes": sandbox.Args{}}
		if !slices.Contains(r.undated, name) {
			file["upload-time"] = when
		}
		files = append(files, file)
	}
	w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
	w.Header().Set("Cache-Control", "no-cache")
	fmt.Fprint(w, sandbox.JSON(sandbox.Args{"meta": sandbox.Args{"api-version": "1.1"}, "name": name, "files": files}))
}

const pythonServer = `
def main():
    import helper, os
    with open("ran.log", "a") as log:
        print("notes", VERSION, "helper", helper.VERSION, file=log)
    spec = "spec-" + VERSION + ".json"
    os.execvp("mcptest", ["mcptest", spec if os.path.exists(spec) else "spec.json"])
`

func serveWheel(w http.ResponseWriter, request *http.Request) {
	name, version := request.PathValue("name"), request.PathValue("version")
	info := name + "-" + version + ".dist-info/"
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, version)
	entryPoints := ""
	if name == "notes" {
		metadata += "Requires-Dist: helper\n"
		entryPoints = "[console_scripts]\nnotes = notes:main\n"
	}
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for _, file := range [][2]string{
		{name + ".py", fmt.Sprintf("VERSION = %q\n%s", version, pythonServer)},
		{info + "METADATA", metadata},
		{info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
		{info + "entry_points.txt", entryPoints},
		{info + "RECORD", ""},
	} {
		member, _ := archive.Create(file[0])
		fmt.Fprint(member, file[1])
	}
	_ = archive.Close()
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(wheel.Bytes()))
}
