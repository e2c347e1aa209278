package seal

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"time"

	"sluice/internal/fileio"
)

// lenientOptions accept a key ring file that was edited by hand or by a tool
// that changes the case of names.
var lenientOptions = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// A storedRing is the format of a key ring file.
type storedRing struct {
	Version         int         `json:"version"`
	Keys            []storedKey `json:"keys"`
	PseudonymSecret *secret     `json:"pseudonym_secret"`
}

type storedKey struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Secret  *secret   `json:"secret"`
}

// Create makes a ring and saves it in a file that only its owner can read. It
// never overwrites: if path exists, the error is [io/fs.ErrExist].
func Create(path string) (*Ring, error) {
	ring := NewRing()
	if err := ring.writeFile(path, fileio.CreatePrivateFile); err != nil {
		return nil, err
	}
	return ring, nil
}

// Load reads the ring saved at path.
func Load(path string) (*Ring, error) {
	data, err := fileio.ReadTextFile(path)
	if err != nil {
		return nil, fmt.Errorf("key ring: %w", err)
	}
	ring, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("key ring %s: %w", path, err)
	}
	return ring, nil
}

// Update replaces the ring saved at path by the result of change, and returns
// it. The write is atomic, and a file lock serializes concurrent updates, so
// none loses a key.
func Update(path string, change func(*Ring) (*Ring, error)) (*Ring, error) {
	if _, err := Load(path); err != nil { // create no lock file unless path is a key ring
		return nil, err
	}
	unlock, err := fileio.LockFile(path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	ring, err := Load(path)
	if err != nil {
		return nil, err
	}
	ring, err = change(ring)
	if err != nil {
		return nil, err
	}
	if err := ring.writeFile(path, fileio.ReplacePrivateFile); err != nil {
		return nil, err
	}
	return ring, nil
}

// Parse reads the content of a ring's file, as a secret store would hold it.
// Its errors quote none of that content.
func Parse(data []byte) (*Ring, error) {
	var header struct{ Version int }
	if json.Unmarshal(data, &header, lenientOptions) != nil || header.Version < 1 {
		return nil, errors.New(`not a key ring: "sluice keys new" makes one`)
	}
	if header.Version > formatVersion {
		return nil, fmt.Errorf("version %d: %w", header.Version, ErrVersion)
	}
	var stored storedRing
	if json.Unmarshal(data, &stored, lenientOptions) != nil || len(stored.Keys) == 0 || stored.PseudonymSecret == nil {
		return nil, errors.New("corrupt key ring: expected keys with RFC 3339 times, and secrets of 64 hex digits")
	}
	validID := regexp.MustCompile(`^[\w.-]{1,64}$`)
	ring := newRing(stored.PseudonymSecret, nil)
	for i, k := range stored.Keys {
		if k.Secret == nil || !validID.MatchString(k.ID) || ring.findKeyIndex(k.ID) >= 0 {
			return nil, fmt.Errorf("corrupt key ring: key %d needs a secret and a unique id of 1 to 64 letters, digits, or \"_.-\"", i+1)
		}
		ring.keys = append(ring.keys, newKey(k))
	}
	return ring, nil
}

// writeFile encodes r, with its secrets, and passes the result to write.
func (r *Ring) writeFile(path string, write func(string, []byte) error) error {
	stored := storedRing{Version: formatVersion, PseudonymSecret: r.pseudonymSecret}
	for _, k := range r.keys {
		stored.Keys = append(stored.Keys, k.storedKey)
	}
	data, err := json.Marshal(stored, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return write(path, append(data, '\n'))
}
