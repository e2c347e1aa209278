// Package allowfile reads and edits the YAML file of exceptions that `sluice allow`
// maintains. Edits are atomic and serialized across processes.
package allowfile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.yaml.in/yaml/v3"

	"sluice/event"
	"sluice/internal/fileio"
	"sluice/internal/fileio/yamlfile"
	"sluice/pipeline"
)

const formatVersion = 1

// ErrInvalid wraps an error that is due to the request, and not to the file.
var ErrInvalid = errors.New("invalid exception")

// A document is the stored format.
type document struct {
	Version    int               `yaml:"version"`
	Exceptions []event.Exception `yaml:"exceptions"`
}

// Load returns the exceptions in path, including expired ones. A missing file has none.
func Load(path string) ([]event.Exception, error) {
	data, err := fileio.ReadTextFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the exceptions: %w", err)
	}
	var stored document
	err = yamlfile.Unmarshal(data, &stored)
	if stored.Version > formatVersion {
		err = fmt.Errorf("version is %d, and this build reads up to %d: upgrade Sluice", stored.Version, formatVersion)
	}
	for i := range stored.Exceptions {
		x := &stored.Exceptions[i]
		x.ID = cmp.Or(x.ID, computeID(x))
		if invalid := pipeline.ValidateException(*x); invalid != nil && err == nil {
			err = fmt.Errorf("exception %d: %w", i+1, invalid)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stored.Exceptions, nil
}

// computeID returns an id that is equal for exceptions of equal scope.
func computeID(x *event.Exception) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", x.Content, x.Rule, strings.ToLower(x.Tool), strings.ToLower(x.Agent)))
	return hex.EncodeToString(sum[:6])
}

// Add stores x in path, in place of any exception of the same scope, and returns it
// with its id and time of creation. If path is read-only, as in a ConfigMap, it returns
// the stored exception of that scope, so that the caller can still release its sessions.
func Add(path string, x event.Exception) (event.Exception, error) {
	x.ID, x.Created, x.Reason = computeID(&x), time.Now().UTC().Truncate(time.Second), cmp.Or(x.Reason, "false alarm")
	err := pipeline.ValidateException(x)
	if err == nil && x.HasExpired(time.Now()) {
		err = fmt.Errorf("expires is %s, which is in the past", x.Expires.Format(time.RFC3339))
	}
	if err != nil {
		return x, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	hasSameScope := func(old event.Exception) bool { return computeID(&old) == x.ID }
	err = updateFile(path, func(exceptions []event.Exception) ([]event.Exception, error) {
		return append(slices.DeleteFunc(exceptions, hasSameScope), x), nil
	})
	if !errors.Is(err, syscall.EROFS) && !errors.Is(err, fs.ErrPermission) {
		return x, err
	}
	stored, _ := Load(path) // a file that cannot be read has no such exception
	if index := slices.IndexFunc(stored, hasSameScope); index >= 0 {
		return stored[index], nil
	}
	return x, fmt.Errorf("%s is read-only (%w): add the exception to its source with `sluice allow --allow-file FILE`, "+
		"deploy that, and repeat this request to release the sessions", path, err)
}

// Remove deletes the exception with the given id from path, and returns it.
func Remove(path, id string) (removed event.Exception, err error) {
	err = updateFile(path, func(exceptions []event.Exception) ([]event.Exception, error) {
		index := slices.IndexFunc(exceptions, func(x event.Exception) bool { return x.ID == id })
		if index < 0 {
			return nil, fmt.Errorf("%w: none has the id %.80q; `sluice allow list` shows the ids", ErrInvalid, id)
		}
		removed = exceptions[index]
		return slices.Delete(exceptions, index, index+1), nil
	})
	return removed, err
}

// updateFile replaces the exceptions in path by the result of update.
func updateFile(path string, update func([]event.Exception) ([]event.Exception, error)) error {
	if path == "" {
		return errors.New("there is no state directory to keep exceptions in: set --state or allow_file")
	}
	unlock, err := fileio.LockFile(path)
	if err != nil {
		return err
	}
	defer unlock()
	exceptions, err := Load(path)
	if err != nil {
		return err
	}
	if exceptions, err = update(exceptions); err != nil {
		return err
	}
	data, err := yaml.Marshal(document{formatVersion, exceptions})
	if err != nil {
		return err
	}
	return fileio.RewriteFile(path, data)
}

// CheckRuleExists returns an error unless ruleID is empty or a rule of p.
func CheckRuleExists(p *pipeline.Pipeline, ruleID string) error {
	var ids []string
	for _, rule := range p.Engine().Rules() {
		ids = append(ids, rule.ID)
	}
	switch {
	case ruleID == "" || slices.Contains(ids, ruleID):
		return nil
	case len(ids) == 0:
		return fmt.Errorf("%w: there is no rule %.80q, nor any other", ErrInvalid, ruleID)
	}
	return fmt.Errorf("%w: there is no rule %.80q; did you mean %q?", ErrInvalid, ruleID, yamlfile.FindNearestName(ruleID, ids))
}
