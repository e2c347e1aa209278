// Package yamlfile decodes YAML strictly, with errors that a person can act
// on: a misspelt key is reported with its line and the closest valid key.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"sluice/internal/fileio"
)

// Parse returns the root node of each document in data that is not empty.
func Parse(data []byte) ([]*yaml.Node, error) {
	text, err := fileio.DecodeText(data)
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, simplifyError(err)
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			roots = append(roots, root)
		}
	}
}

// Unmarshal decodes each document in data into v, in turn.
func Unmarshal(data []byte, v any) error {
	roots, err := Parse(data)
	for _, root := range roots {
		err = errors.Join(err, Decode(root, v))
	}
	return err
}

// Decode decodes node into v. What node leaves out keeps its value in v.
// Errors begin with "line N: ".
func Decode(node *yaml.Node, v any) error {
	// Decoding comes first because it rejects cycles of aliases.
	if err := node.Decode(v); err != nil {
		return simplifyError(err)
	}
	return checkKeys(node, reflect.TypeOf(v))
}

// simplifyError removes the library's prefix and Go type names from err.
func simplifyError(err error) error {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(strings.Join(rewriteTypeErrors(mismatch.Errors), "; "))
	}
	if invalid, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("expected a time, such as 2027-01-31 or 2027-01-31T09:00:00Z, not `%s`", invalid.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

// rewriteTypeErrors rewrites each "cannot unmarshal" message in place, to name
// the expected kind of value instead of a Go type.
func rewriteTypeErrors(messages []string) []string {
	for i, message := range messages {
		location, mismatch, ok := strings.Cut(message, "cannot unmarshal ")
		actual, goType, hasType := strings.CutLast(mismatch, " into ")
		if !ok || !hasType {
			continue
		}
		expected := "another kind of value"
		switch {
		case strings.HasPrefix(goType, "[]"):
			expected = "a list, such as [a, b]"
		case strings.Contains(goType, "time.Duration"):
			expected = "a time, such as 30s"
		case strings.HasPrefix(goType, "int") || strings.HasPrefix(goType, "uint") || strings.HasPrefix(goType, "float"):
			expected = "a number, without quotes"
		case goType == "bool":
			expected = "true or false"
		case goType == "string":
			expected = "text"
		}
		messages[i] = location + "expected " + expected
		if _, value, ok := strings.Cut(actual, " "); ok {
			messages[i] += ", not " + value
		}
	}
	return messages
}

// checkKeys reports the first key under node that type t does not have, with
// the closest valid key, and any fraction given for an integer. The decoder's
// KnownFields option is not available for a node, and suggests nothing.
func checkKeys(node *yaml.Node, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[yaml.Node]() || reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		return nil
	case node.Kind == yaml.AliasNode:
		return checkKeys(node.Alias, t)
	case t.Kind() == reflect.Int && node.ShortTag() == "!!float":
		// The decoder would drop the fraction.
		if n, err := strconv.ParseFloat(node.Value, 64); err != nil || n != math.Trunc(n) {
			return fmt.Errorf("line %d: expected a whole number, not `%s`", node.Line, node.Value)
		}
	case node.Kind == yaml.SequenceNode && t.Kind() == reflect.Slice:
		for _, item := range node.Content {
			if err := checkKeys(item, t.Elem()); err != nil {
				return err
			}
		}
	case node.Kind == yaml.MappingNode && (t.Kind() == reflect.Map || t.Kind() == reflect.Struct):
		return checkMappingKeys(node, t)
	}
	return nil
}

// checkMappingKeys is checkKeys for a mapping node and a map or struct type t.
func checkMappingKeys(node *yaml.Node, t reflect.Type) error {
	fields := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		collectFields(fields, t)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, valueType := pair[0], fields[pair[0].Value]
		switch {
		case key.ShortTag() == "!!merge":
			valueType = t
		case t.Kind() == reflect.Map:
			valueType = t.Elem()
		case valueType == nil:
			suggestion := FindNearestName(key.Value, slices.Sorted(maps.Keys(fields)))
			return fmt.Errorf("line %d: unknown key %q; did you mean %q?", key.Line, key.Value, suggestion)
		}
		if err := checkKeys(pair[1], valueType); err != nil {
			return err
		}
	}
	return nil
}

// collectFields adds the YAML key and the type of each field of the struct type
// t to fields, including those of inline structs.
func collectFields(fields map[string]reflect.Type, t reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(options, "inline") && field.Type.Kind() == reflect.Struct:
			collectFields(fields, field.Type)
		case name == "-" || !field.IsExported():
		case name == "":
			fields[strings.ToLower(field.Name)] = field.Type
		default:
			fields[name] = field.Type
		}
	}
}

// FindNearestName returns the element of names with the smallest case-insensitive
// Levenshtein distance from misspelt, or "" if names is empty.
func FindNearestName(misspelt string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	misspelt = strings.ToLower(misspelt)
	distance := func(name string) int { return levenshtein.ComputeDistance(misspelt, strings.ToLower(name)) }
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}
