package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// misnamedFilePattern matches the names that DefaultFile is mistakenly saved under.
var misnamedFilePattern = regexp.MustCompile(`(?i)^\.?sluice(\.ya?ml){1,2}(\.txt)?$`)

// checkDefaultFileName returns an error if the directory state has a file that
// is meant as its settings, but would not be read.
func checkDefaultFileName(state string) error {
	expectedPath := filepath.Join(state, DefaultFile)
	expected, _ := os.Stat(expectedPath)
	entries, _ := os.ReadDir(state) // reading the file reports any error that matters
	for _, entry := range entries {
		if !misnamedFilePattern.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(state, entry.Name())
		// Letter case may not matter on this file system, and a link may have a second name.
		if actual, err := os.Stat(path); err != nil {
			return fmt.Errorf("read the settings: %w", err)
		} else if !os.SameFile(actual, expected) {
			return fmt.Errorf("%s is not read: move its settings to %s", path, expectedPath)
		}
	}
	return nil
}

// keysThatMayBeNull have an empty default that permits nothing, so no value, as
// when all entries are commented out, can mean only that default.
var keysThatMayBeNull = []string{"rules", "categories", "suppress", "monitor", "agents", "exceptions", "except_tools", "except_hashes"}

// checkNullValues reports a key or list item under node that has no value. The
// decoder would silently keep the default, or drop the item.
func checkNullValues(node *yaml.Node) (err error) {
	isNull := func(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
	for index, child := range node.Content {
		switch {
		case !isNull(child):
			err = errors.Join(err, checkNullValues(child))
		case node.Kind == yaml.SequenceNode:
			err = errors.Join(err, fmt.Errorf("line %d: a list item is empty: give it a value, or remove it", child.Line))
		case index%2 == 1 && !slices.Contains(keysThatMayBeNull, node.Content[index-1].Value):
			key := node.Content[index-1]
			err = errors.Join(err, fmt.Errorf("line %d: %s has no value: give it one, or remove the key to keep the default", key.Line, key.Value))
		}
	}
	return err
}

// CheckReplaces returns an error if s lacks the file content that previous had.
// A file that is missing or empty at a reload is usually being rewritten or was
// lost, and applying it would drop every rule and manifest.
func (s *Settings) CheckReplaces(previous *Settings) error {
	if len(s.baseDocuments) == 0 && len(previous.baseDocuments) > 0 {
		return fmt.Errorf("%s is missing or empty: restore it, or write {} in it to return to the defaults", previous.File)
	}
	return nil
}
