package rules

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/event"
	"sluice/internal/fileio/yamlfile"
)

// A ruleFile is a decoded file whose fragments are yet to be expanded.
type ruleFile struct {
	name      string
	fragments map[string]stringList
	ruleNodes []yaml.Node
	atrRules  []Rule // complete already, since they use no fragments
}

// ruleYAML is a rule as it is written.
type ruleYAML struct {
	ID          string
	Description string
	Category    string
	Confidence  float64
	Kinds       stringList
	Pattern     stringList
	Phrases     stringList
	Beside      int
	Trace       *bool
	When        []struct {
		If         string
		Confidence float64
	}
	Matches, Ignores []exampleYAML
}

// A stringList is written as one string or a sequence of them.
type stringList []string

func (l *stringList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = stringList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// exampleYAML is written as a text, or as a mapping of an Example's fields.
type exampleYAML Example

func (e *exampleYAML) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		e.Text = node.Value
		return nil
	}
	return yamlfile.Decode(node, (*Example)(e))
}

// decodeFile parses every YAML document of a file. Errors begin with name.
func decodeFile(name string, data []byte) (ruleFile, error) {
	file := ruleFile{name: name, fragments: map[string]stringList{}}
	if len(data) > maxFileBytes {
		return file, fmt.Errorf("%s: a rule file may have at most %d MiB; split it", name, maxFileBytes>>20)
	}
	roots, err := yamlfile.Parse(data)
	for _, root := range roots {
		err = errors.Join(err, file.addDocument(root))
	}
	if err != nil {
		line, cause := cutLinePrefix(err, 1)
		return file, fmt.Errorf("%s:%d: %w", name, line, cause)
	}
	if len(file.ruleNodes)+len(file.fragments)+len(file.atrRules) == 0 {
		return file, fmt.Errorf("%s holds no rules: list them under `rules:`", name)
	}
	return file, nil
}

func (f *ruleFile) addDocument(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: a rule file lists its rules under `rules:`", root.Line)
	}
	if isATRDocument(root) {
		rule, err := decodeATR(f.name, root)
		f.atrRules = append(f.atrRules, rule)
		return err
	}
	var document struct {
		Fragments map[string]stringList
		Rules     []yaml.Node
	}
	err := yamlfile.Decode(root, &document)
	maps.Copy(f.fragments, document.Fragments)
	f.ruleNodes = append(f.ruleNodes, document.Rules...)
	return err
}

// cutLinePrefix splits "line N: " off an error of package yamlfile. Without
// that prefix it returns defaultLine and err.
func cutLinePrefix(err error, defaultLine int) (line int, cause error) {
	rest, ok := strings.CutPrefix(err.Error(), "line ")
	if !ok {
		return defaultLine, err
	}
	number, message, _ := strings.Cut(rest, ": ")
	line, parseErr := strconv.Atoi(number)
	if parseErr != nil {
		return defaultLine, err
	}
	return line, errors.New(message)
}

// findChild returns the value of key in a mapping, or nil.
func findChild(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// addLinePrefix prefixes err with the line of item index under key in ruleNode.
func addLinePrefix(ruleNode *yaml.Node, key string, index int, err error) error {
	node := findChild(ruleNode, key)
	if node == nil {
		return err
	}
	if index < len(node.Content) {
		node = node.Content[index]
	}
	return fmt.Errorf("line %d: %w", node.Line, err)
}

// buildRules expands the file's rules and validates them.
func (f *ruleFile) buildRules(expander *fragmentExpander, source Source) ([]Rule, error) {
	rules := f.atrRules
	for i := range f.ruleNodes {
		rule := Rule{File: f.name, Line: f.ruleNodes[i].Line, Source: source}
		if err := rule.decodeNode(&f.ruleNodes[i], expander); err != nil {
			rule.Line, err = cutLinePrefix(err, rule.Line)
			return nil, rule.WrapError(err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// decodeNode fills in r from its YAML. It sets the id even if it fails, so that
// the error can name the rule.
func (r *Rule) decodeNode(node *yaml.Node, expander *fragmentExpander) error {
	var fields ruleYAML
	err := yamlfile.Decode(node, &fields)
	r.ID = fields.ID
	if err != nil {
		return err
	}
	r.Description = strings.TrimSpace(fields.Description)
	r.Category = fields.Category
	r.Confidence = fields.Confidence
	r.Beside = fields.Beside
	r.NoTrace = fields.Trace != nil && !*fields.Trace
	r.Matches = convertExamples(fields.Matches)
	r.Ignores = convertExamples(fields.Ignores)
	for i, name := range fields.Kinds {
		var kind event.Kind
		if err := kind.UnmarshalText([]byte(name)); err != nil {
			return addLinePrefix(node, "kinds", i, fmt.Errorf("unknown kind %q; use %v", name, supportedKinds))
		}
		r.Kinds = append(r.Kinds, kind)
	}
	for i, source := range fields.Pattern {
		if err := r.addPattern(source, expander.expandPattern); err != nil {
			return addLinePrefix(node, "pattern", i, err)
		}
	}
	for i, source := range fields.Phrases {
		if err := r.addPattern(source, expander.expandPhrase); err != nil {
			return addLinePrefix(node, "phrases", i, err)
		}
	}
	for i, entry := range fields.When {
		clause, err := parseClause(entry.If, entry.Confidence, expander)
		if err == nil && !r.IsBuiltin() {
			err = clause.validateSyntax()
		}
		if err != nil {
			return addLinePrefix(node, "when", i, err)
		}
		r.When = append(r.When, clause)
	}
	return r.Validate()
}

// addPattern appends the expansion of source. The syntax of built-in patterns is
// left to the tests, so that the program starts faster.
func (r *Rule) addPattern(source string, expand func(string) (string, error)) error {
	pattern, err := expand(source)
	if err != nil {
		return err
	}
	r.Patterns = append(r.Patterns, pattern)
	if r.IsBuiltin() {
		return nil
	}
	return validatePatternSyntax(pattern)
}

func convertExamples(decoded []exampleYAML) []Example {
	var examples []Example
	for _, example := range decoded {
		examples = append(examples, Example(example))
	}
	return examples
}
