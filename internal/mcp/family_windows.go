package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"runtime"
	"syscall"

	"golang.org/x/sys/windows"
)

// A family is a server and its descendants: a job object, whose processes the
// system ends when hookpin closes it or dies.
type family struct{ job windows.Handle }

func startFamily(cmd *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job}
	err = f.killOnClose()
	if err == nil {
		err = f.start(cmd)
	}
	if err != nil {
		f.kill()
		return nil, err
	}
	return f, nil
}

func (f *family) killOnClose() error {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	// The call takes the address as a number, so the limits must not move until it returns.
	var pinner runtime.Pinner
	pinner.Pin(limits)
	defer pinner.Unpin()
	address := reflect.ValueOf(limits).Pointer()
	size := uint32(reflect.TypeOf(*limits).Size()) //nolint:gosec // It is a small struct.
	_, err := windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation, address, size)
	return err
}

// start holds the server until it is in the job, so that no child of it starts outside.
func (f *family) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED
	cmd.SysProcAttr.HideWindow = true
	if err := cmd.Start(); err != nil {
		return err
	}
	var joinErr error
	handleErr := cmd.Process.WithHandle(func(process uintptr) { joinErr = f.joinAndResume(process) })
	err := errors.Join(handleErr, joinErr)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

func (f *family) joinAndResume(process uintptr) error {
	if err := windows.AssignProcessToJobObject(f.job, windows.Handle(process)); err != nil {
		return err
	}
	resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	status, _, _ := resume.Call(process)
	if status != 0 {
		return fmt.Errorf("resuming the process: %w", windows.NTStatus(status))
	}
	return nil
}

// No process leaves a job, and Windows has no signal that asks one to end.
func (*family) noteStrays() {}
func (*family) terminate()  {}

func (f *family) kill() { _ = windows.CloseHandle(f.job) }
