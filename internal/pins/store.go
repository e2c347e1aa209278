package pins

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"encoding/json/jsontext"
	"encoding/json/v2"

	"sluice/internal/fileio"
	"sluice/seal"
)

const (
	formatVersion = 1
	fileName      = "pins.json"
	// markerName survives deletion of the pin file, which would otherwise mean "no pins".
	markerName = fileName + ".expected"
)

// baselines are the accepted contents by pinned path.
type baselines map[string]baseline

type baseline struct {
	Accepted time.Time
	Files    tree
}

// toPin summarizes the baseline. A directory's hash covers its sorted names and entries.
func (b baseline) toPin(root string) Pin {
	pin := Pin{Path: root, Files: len(b.Files), SHA256: b.Files["."].SHA256, Accepted: b.Accepted}
	if pin.SHA256 == "" && pin.Files > 0 {
		digest := sha256.New()
		for _, name := range slices.Sorted(maps.Keys(b.Files)) {
			digest.Write(fmt.Appendf(nil, "%q %q\n", filepath.ToSlash(name), b.Files[name]))
		}
		pin.SHA256 = fmt.Sprintf("%x", digest.Sum(nil))
	}
	return pin
}

// A document is the pin file. Checksum and Seal are over Pins in the canonical
// form of RFC 8785. The checksum detects accidental edits when there is no key ring.
type document struct {
	Version  int            `json:"version"`
	Pins     jsontext.Value `json:"pins"`
	Checksum string         `json:"checksum"`
	Seal     *seal.Seal     `json:"seal,omitempty"`
}

type storedPin struct {
	Accepted time.Time `json:"accepted"`
	Files    tree      `json:"files"`
}

// Reseal signs the current pin file with the ring's signing key, and changes no
// baseline. An operator runs it after creating or rotating keys, or to start
// with an empty registry when the file has been deleted.
func (r *Registry) Reseal() error {
	return r.rewriteFile(func() (baselines, error) {
		doc, err := r.readDocument()
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case doc.Seal != nil && r.ring == nil:
			return nil, errors.New("the pins are sealed: name the key ring with --keys")
		}
		if err := r.ring.Verify(seal.Pins, doc.Pins, doc.Seal); errors.Is(err, seal.ErrVersion) {
			return nil, err
		}
		return doc.decodeBaselines()
	})
}

// updateBaselines loads the baselines, calls change and saves them, under the file lock.
func (r *Registry) updateBaselines(change func(baselines) error) error {
	return r.rewriteFile(func() (baselines, error) {
		all, err := r.loadBaselines()
		if err != nil {
			return nil, err
		}
		return all, change(all)
	})
}

// rewriteFile saves what next returns, holding the lock from before it is called.
func (r *Registry) rewriteFile(next func() (baselines, error)) error {
	path := filepath.Join(r.dir, fileName)
	unlock, err := fileio.LockFile(path)
	if err != nil {
		return err
	}
	defer unlock()

	all, err := next()
	if err != nil {
		return err
	}
	data, err := r.encodeDocument(all)
	if err != nil {
		return err
	}
	if err := fileio.ReplacePrivateFile(path, data); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.dir, markerName), nil, 0o600)
}

// loadBaselines reads the pin file, and verifies its seal and checksum.
func (r *Registry) loadBaselines() (baselines, error) {
	// The marker is written last, so it is looked for first.
	_, markerErr := os.Lstat(filepath.Join(r.dir, markerName))
	doc, err := r.readDocument()
	switch {
	case errors.Is(err, fs.ErrNotExist) && markerErr != nil:
		return baselines{}, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, r.wrapUntrustedError(errors.New("it was deleted"))
	case err != nil:
		return nil, err
	}
	if err := r.ring.Verify(seal.Pins, doc.Pins, doc.Seal); errors.Is(err, seal.ErrVersion) {
		return nil, err
	} else if err != nil {
		return nil, r.wrapUntrustedError(err)
	}
	if doc.Checksum != computeChecksum(doc.Pins) {
		return nil, r.wrapUntrustedError(errors.New("it was edited"))
	}
	return doc.decodeBaselines()
}

func (r *Registry) wrapUntrustedError(cause error) error {
	return fmt.Errorf("%s: %w: %w", filepath.Join(r.dir, fileName), ErrUntrusted, cause)
}

// readDocument parses the pin file and canonicalizes its pins, without verifying them.
func (r *Registry) readDocument() (*document, error) {
	path := filepath.Join(r.dir, fileName)
	data, err := fileio.ReadLargeTextFile(path)
	if err != nil {
		return nil, err
	}
	var doc document
	err = json.Unmarshal([]byte(data), &doc)
	if doc.Version > formatVersion {
		return nil, fmt.Errorf("%s: version %d: %w", path, doc.Version, seal.ErrVersion)
	}
	if err != nil || doc.Version != formatVersion || doc.Pins.Canonicalize() != nil {
		return nil, r.wrapUntrustedError(errors.New("it is damaged"))
	}
	return &doc, nil
}

// encodeDocument returns the content of the pin file, with its checksum and seal.
func (r *Registry) encodeDocument(all baselines) ([]byte, error) {
	stored := map[string]storedPin{}
	for root, b := range all {
		files := tree{}
		for name, e := range b.Files {
			e.Link = escapeName(e.Link)
			files[escapeName(filepath.ToSlash(name))] = e
		}
		stored[escapeName(root)] = storedPin{b.Accepted, files}
	}
	doc := document{Version: formatVersion}
	var err error
	if doc.Pins, err = json.Marshal(stored); err != nil {
		return nil, err
	}
	if err := doc.Pins.Canonicalize(); err != nil {
		return nil, err
	}
	doc.Checksum = computeChecksum(doc.Pins)
	doc.Seal = r.ring.Sign(seal.Pins, doc.Pins)
	data, err := json.Marshal(doc, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

func (doc *document) decodeBaselines() (baselines, error) {
	var stored map[string]storedPin
	if err := json.Unmarshal(doc.Pins, &stored); err != nil {
		return nil, fmt.Errorf("%w: it is damaged", ErrUntrusted)
	}
	all := baselines{}
	for root, pin := range stored {
		files := tree{}
		for name, e := range pin.Files {
			name = filepath.FromSlash(unescapeName(name))
			if !filepath.IsLocal(name) {
				return nil, fmt.Errorf("%w: it names a file outside its pin", ErrUntrusted)
			}
			e.Link = unescapeName(e.Link)
			files[name] = e
		}
		all[unescapeName(root)] = baseline{pin.Accepted, files}
	}
	return all, nil
}

func computeChecksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// escapeName quotes a file name that is invalid UTF-8 or starts with a quote.
func escapeName(name string) string {
	if strings.HasPrefix(name, `"`) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}

func unescapeName(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
