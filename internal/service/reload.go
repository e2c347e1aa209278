package service

import (
	"context"
	"crypto/sha256"
	"os"
	"slices"
	"sync"
	"time"

	"sluice/internal/config"
)

// filePollInterval is how often the settings' files are compared. Polling also
// works where change notification does not: on network file systems, and through
// the symbolic links of a ConfigMap.
const filePollInterval = time.Second

// A reloader holds what a reload needs, and the version of the files that it last read.
type reloader struct {
	mutex        sync.Mutex // serializes reloads, and guards the fields below
	readSettings func() (*config.Settings, error)
	paths        []string
	digest       [sha256.Size]byte
}

// watchFiles makes the files that settings name the watched ones.
func (r *reloader) watchFiles(settings *config.Settings) {
	paths := append(settings.ListPipelineInputs(), settings.Service.TLSCert, settings.Service.TLSKey)
	if !slices.Equal(paths, r.paths) {
		r.paths, r.digest = paths, hashFiles(paths)
	}
}

// pollFiles returns the digest of the watched files, and whether they have changed
// since the last reload.
func (r *reloader) pollFiles() (digest [sha256.Size]byte, isChanged bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	digest = hashFiles(r.paths)
	return digest, digest != r.digest
}

// runReloads reloads the settings on each signal, and when their files have changed,
// until ctx is done. A change must be stable for one interval, so that a file that
// is being written is not read.
func (s *service) runReloads(ctx context.Context, signals <-chan os.Signal) {
	var previousDigest [sha256.Size]byte
	for tick := time.Tick(filePollInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			_ = s.reloadSettings() // the error is logged
		case <-tick:
			digest, isChanged := s.reloader.pollFiles()
			if isChanged && digest == previousDigest {
				_ = s.reloadSettings() // the error is logged
			}
			previousDigest = digest
		}
	}
}

// reloadSettings reads and applies the settings, and logs the outcome.
func (s *service) reloadSettings() error {
	r := &s.reloader
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.digest = hashFiles(r.paths) // first, so that a change during the reload causes another
	fresh, err := r.readSettings()
	if err == nil {
		err = fresh.CheckReplaces(s.current.Load().settings)
	}
	if err == nil {
		r.watchFiles(fresh)
		err = s.applySettings(fresh)
	}
	s.metrics.RecordReload(err)
	if err != nil {
		s.log.Error("reload refused; the rules and settings stay as they were", "error", err)
		return err
	}
	p := s.getPipeline()
	s.log.Info("reloaded", "rule_set", p.Engine().Version(), "policy_version", p.PolicyVersion())
	return nil
}
