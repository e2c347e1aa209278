package transcript

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"sluice/internal/fileio"
)

// The timeouts of OpenClaw's lock protocol for a transcript file.
const (
	lockTimeout = 10 * time.Second
	maxLockAge  = 30 * time.Minute
)

// A lockHolder is the content of a lock file.
type lockHolder struct {
	PID       int       `json:"pid"`
	CreatedAt time.Time `json:"createdAt"`
}

// acquireLock takes the lock that OpenClaw holds while it writes the file at path.
func acquireLock(ctx context.Context, path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	name := path + ".lock"
	self, err := json.Marshal(lockHolder{os.Getpid(), time.Now().UTC()})
	if err != nil {
		return nil, err
	}
	for {
		if err := fileio.CreatePrivateFile(name, self); !errors.Is(err, fs.ErrExist) {
			return func() { _ = os.Remove(name) }, err
		}
		if isStaleLock(name) && os.Remove(name) == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%s is in use (%s is held): try again when the agent is idle", path, name)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// isStaleLock reports whether the lock file is too old, or its process has exited.
func isStaleLock(name string) bool {
	info, err := os.Stat(name)
	if err != nil {
		return false
	}
	// If the holder has not written the content yet, the file's own age applies.
	holder := lockHolder{CreatedAt: info.ModTime()}
	if data, err := os.ReadFile(name); err == nil {
		_ = json.Unmarshal(data, &holder)
	}
	return time.Since(holder.CreatedAt) > maxLockAge || holder.PID > 0 && !isProcessRunning(holder.PID)
}

func isProcessRunning(pid int) bool {
	process, err := os.FindProcess(pid) // fails on Windows if there is none
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
