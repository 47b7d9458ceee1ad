//go:build linux

// Package sandbox runs the real Claude Code against a scripted model, with no
// account and no network.
//
// Main moves the calling program into namespaces of its own: a network with
// loopback only, a process table that ends with the program, and mounts in
// which /etc and /run are scratch. Every command of a Box then runs as an
// unprivileged user, with a scratch HOME and an environment built from nothing.
// The rest of the file system is the machine's: scripted calls really run.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Places inside the sandbox. They are outside the temp folders, where hookpin lets a call write.
const (
	root   = "/run/e2e"
	npmDir = root + "/npm"
)

// BinDir holds the Programs.
const BinDir = root + "/bin"

// What the outer process tells the inner one.
const (
	stageVar = "SANDBOX_STAGE" // a folder of the programs to offer
	uidVar   = "SANDBOX_OUTER_UID"
	npmVar   = "HOOKPIN_NPM"
)

// Programs are what a Box has on its PATH, besides claude, node, the npm
// packages' commands and the system's tools.
type Programs struct {
	Packages []string          // Go packages to build
	Mains    map[string]func() // run by the calling program when it is started under that name
	// Prepare runs outside the sandbox, with the caller's tools, and may put more files or folders in stage.
	Prepare []func(stage string) error
}

// Main calls run inside the sandbox and returns its exit status. It starts the
// calling program again to do so, so it comes before any other work.
func Main(programs Programs, run func() int) int {
	if main, ok := programs.Mains[filepath.Base(os.Args[0])]; ok {
		main()
		return 0
	}
	if Inside() {
		if err := furnish(os.Getenv(stageVar)); err != nil {
			return exitStatus(err)
		}
		return run()
	}
	return exitStatus(enter(programs))
}

// exitStatus returns the inner process's status, or prints an error of the sandbox itself and returns 2.
func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	fmt.Fprintln(os.Stderr, "sandbox:", err)
	return 2
}

// Inside reports whether this is the process that Main started.
func Inside() bool { return os.Getenv(stageVar) != "" && os.Getppid() == 1 }

// enter starts this program again in new namespaces, and waits for it.
func enter(programs Programs) error {
	stage, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := programs.gather(stage, self); err != nil {
		return err
	}
	npm := os.Getenv(npmVar)
	if _, err := os.Stat(filepath.Join(npm, clientPath())); err != nil {
		return fmt.Errorf("%s does not name a folder with Claude Code in it; "+
			"make installs it and sets the variable", npmVar)
	}
	// The shell stays as process 1 to reap orphans.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@"; exit $?`, "sh", self}, os.Args[1:]...)...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = []string{
		"PATH=" + systemPath,
		stageVar + "=" + stage,
		npmVar + "=" + npm,
		uidVar + "=" + strconv.Itoa(os.Getuid()),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID,
		Pdeathsig:  unix.SIGKILL,
	}
	if os.Getuid() != 0 {
		mapUser(cmd.SysProcAttr, 0)
	}
	runtime.LockOSThread() // Pdeathsig is sent when the thread that started the child ends.
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("this needs root or unprivileged user namespaces: %w", err)
	}
	return cmd.Wait()
}

// mapUser gives a child a user namespace in which the caller is id.
func mapUser(attr *syscall.SysProcAttr, id int) {
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}}
}

func startedByRoot() bool { return os.Getenv(uidVar) == "0" }

// clientPath returns Claude Code's binary, under the folder of npm packages.
func clientPath() string {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return "node_modules/@anthropic-ai/claude-code-linux-" + arch + "/claude"
}

// gather puts each program, or a link to it, in stage.
func (p Programs) gather(stage, self string) error {
	if len(p.Packages) > 0 {
		build := exec.Command("go", append([]string{"build", "-o", stage + "/"}, p.Packages...)...)
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %s", cmp.Or(string(out), err.Error()))
		}
	}
	node, err := exec.LookPath("node")
	errs := []error{err, os.Symlink(node, filepath.Join(stage, "node"))}
	for name := range p.Mains {
		errs = append(errs, os.Symlink(self, filepath.Join(stage, name)))
	}
	for _, prepare := range p.Prepare {
		errs = append(errs, prepare(stage))
	}
	return errors.Join(errs...)
}

// furnish sets the namespaces up. Programs are mounted, not named by their
// own paths, since the unprivileged user may not be able to enter the checkout.
func furnish(stage string) error {
	// First, so that no later mount can reach the machine.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making the mounts private: %w", err)
	}
	if err := unix.Mount("tmpfs", "/run", "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("mounting /run: %w", err)
	}
	unix.Umask(0o022)
	programs, err := os.ReadDir(stage)
	errs := []error{
		err,
		unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""),
		loopbackUp(),
	}
	for _, program := range programs {
		errs = append(errs, bind(filepath.Join(stage, program.Name()), filepath.Join(BinDir, program.Name())))
	}
	errs = append(errs,
		bind(os.Getenv(npmVar), npmDir),
		os.Symlink(filepath.Join(npmDir, clientPath()), BinDir+"/claude"),
		replaceEtc(),
	)
	return errors.Join(errs...)
}

// replaceEtc leaves only what programs need to start, and none of the machine's policies or managed settings.
func replaceEtc() error {
	const etc = root + "/etc"
	for _, name := range []string{"alternatives", "group", "hosts", "ld.so.cache", "nsswitch.conf", "passwd", "ssl"} {
		if err := bind("/etc/"+name, etc+"/"+name); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return bind(etc, "/etc")
}

// bind shows the file or folder from at to.
func bind(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(to, 0o755)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, nil, 0o644))
	}
	mountErr := unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, "")
	if err := errors.Join(err, mountErr); err != nil {
		return fmt.Errorf("mounting %s: %w", from, err)
	}
	return nil
}

func loopbackUp() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
