package transcript

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sluice/internal/fileio"
)

// maxRounds bounds the repair passes: fixing one defect can expose another.
const maxRounds = 8

const byteOrderMark = "\ufeff"

// Repair fixes the file of t under its host's lock, and returns the path of the
// backup. A file without defects is not modified, and backup is then "".
func (t *Transcript) Repair(ctx context.Context) (backup string, err error) {
	if t.Stored {
		return "", fmt.Errorf("%s: only OpenClaw may write to its store", t.Path)
	}
	path, err := filepath.EvalSymlinks(t.Path)
	if err != nil {
		return "", err
	}
	unlock, err := acquireLock(ctx, path)
	if err != nil {
		return "", err
	}
	defer unlock()

	// The host may have written since t was read.
	original, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, repaired, err := repairText(path, string(original))
	if len(repaired) == 0 || err != nil {
		return "", err
	}
	backup = fmt.Sprintf("%s.sluice-backup-%d", path, time.Now().UnixMilli())
	if err := fileio.CreatePrivateFile(backup, original); err != nil {
		return "", err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, original) {
		return "", fmt.Errorf("%s changed during the repair, and was left as it is: stop the program that writes it", path)
	}
	if err := fileio.RewriteFile(path, []byte(text)); err != nil {
		return "", err
	}
	return backup, nil
}

// repairText returns original without defects, and the findings of the first pass.
func repairText(path, original string) (text string, first []Finding, err error) {
	if strings.HasPrefix(original, "\xff\xfe") || strings.HasPrefix(original, "\xfe\xff") {
		return "", nil, fmt.Errorf("%s is UTF-16, which no host writes: save it as UTF-8 to repair it", path)
	}
	text = strings.TrimPrefix(original, byteOrderMark)
	bom := original[:len(original)-len(text)]
	for range maxRounds {
		t, err := parseTranscript(path, text)
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", path, err)
		}
		findings, err := t.Check()
		if len(findings) == 0 {
			return bom + text, first, err
		}
		if first == nil {
			first = findings
		}
		if text, err = t.applyFixes(findings); err != nil {
			return "", nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return "", nil, fmt.Errorf("%s is too damaged to repair in %d passes, and was not modified", path, maxRounds)
}
