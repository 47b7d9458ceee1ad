package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

// version is set by a release build.
var version string

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print hookpin's version",
		examples: []string{"hookpin version"},
		setup:    func(*pflag.FlagSet) action { return runVersion },
	}
}

func runVersion([]string) error {
	_, err := fmt.Printf("hookpin %s (%s, %s/%s)\n", versionString(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// versionString falls back on what the go command recorded: a tag, or a commit's date and hash.
func versionString() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if recorded, isVersion := strings.CutPrefix(info.Main.Version, "v"); isVersion {
			return recorded
		}
	}
	return "devel"
}
