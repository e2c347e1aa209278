package rules

import (
	"go.yaml.in/yaml/v3"

	"sluice/engine/rules/internal/atr"
	"sluice/event"
)

// isATRDocument reports whether root is in the Agent Threat Rules format.
func isATRDocument(root *yaml.Node) bool { return findChild(root, "detection") != nil }

// decodeATR translates an Agent Threat Rule. It returns a rule even if none of
// it is supported, so that it can be listed as such.
func decodeATR(file string, root *yaml.Node) (Rule, error) {
	decoded, err := atr.Decode(root)
	rule := Rule{
		ID:                  decoded.ID,
		Description:         decoded.Title,
		Category:            decoded.Category,
		Confidence:          decoded.Confidence,
		RequiresAllPatterns: decoded.RequiresAll,
		PatternKinds:        map[int]event.Kind{},
		Source:              SourceATR,
		File:                file,
		Line:                root.Line,
		Unsupported:         decoded.Unsupported,
	}
	for i, condition := range decoded.Conditions {
		rule.Patterns = append(rule.Patterns, condition.Pattern)
		if condition.Kind != 0 {
			rule.PatternKinds[i] = condition.Kind
		}
	}
	for _, example := range decoded.Matches {
		rule.Matches = append(rule.Matches, Example{Text: example.Text, Kind: example.Kind})
	}
	for _, example := range decoded.Ignores {
		rule.Ignores = append(rule.Ignores, Example{Text: example.Text, Kind: example.Kind})
	}
	if err != nil {
		return rule, err
	}
	return rule, rule.Validate()
}
