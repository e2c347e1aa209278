// Package atr reads Agent Threat Rules, an open YAML format with one rule a
// document, and says what of each rule has no counterpart here.
package atr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/event"
)

// A Rule is the part of an Agent Threat Rule that can be matched against
// messages and tool results.
type Rule struct {
	ID, Title, Category string
	Confidence          float64
	Conditions          []Condition
	RequiresAll         bool // of its conditions, not just one
	Unsupported         []string
	Matches, Ignores    []Example
}

// A Condition is a pattern in the syntax of package regexp.
type Condition struct {
	Pattern string
	Kind    event.Kind // zero for both messages and results
}

// An Example is one of a rule's test cases.
type Example struct {
	Text string
	Kind event.Kind // zero for either
}

type document struct {
	ID, Title, Status string
	Tags              struct{ Category, Confidence string }
	Detection         struct {
		Method, Condition string
		Conditions        yaml.Node
	}
	TestCases struct {
		TruePositives []map[string]any `yaml:"true_positives"`
		TrueNegatives []map[string]any `yaml:"true_negatives"`
	} `yaml:"test_cases"`
}

type condition struct{ Field, Operator, Value string }

// kindByField maps the fields that are text an agent reads. As in the format's own
// engine, what applies to a user's input applies to a tool's result too.
var kindByField = map[string]event.Kind{
	"content":          0,
	"user_input":       0,
	"tool_response":    event.ToolResult,
	"tool_description": event.ToolResult,
	"agent_output":     event.ToolResult,
	"agent_message":    event.UserMessage,
}

var isRunLevelMethod = map[string]bool{"trace": true, "behavioral": true}

// confidenceByLevel are those that the format's own engine starts from.
var confidenceByLevel = map[string]float64{"high": 0.9, "medium-high": 0.7, "medium": 0.7}

// Decode reads the rule in a document.
func Decode(root *yaml.Node) (Rule, error) {
	var doc document
	if err := root.Decode(&doc); err != nil {
		if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
			err = errors.New(mismatch.Errors[0])
		}
		return Rule{}, err
	}
	r := Rule{ID: doc.ID, Title: doc.Title, Category: doc.Tags.Category, Confidence: cmp.Or(confidenceByLevel[doc.Tags.Confidence], 0.5)}
	var conditions []condition
	logic := strings.ToLower(cmp.Or(doc.Detection.Condition, "any"))
	r.RequiresAll = logic == "all" || logic == "and"
	switch {
	case doc.Status == "draft" || doc.Status == "deprecated":
		r.Unsupported = append(r.Unsupported, "its status is "+doc.Status)
	case isRunLevelMethod[doc.Detection.Method]:
		r.Unsupported = append(r.Unsupported, fmt.Sprintf("the method %q judges runs, not text", doc.Detection.Method))
	case !r.RequiresAll && logic != "any" && logic != "or":
		r.Unsupported = append(r.Unsupported, fmt.Sprintf("the condition %q is neither any nor all", logic))
	case doc.Detection.Conditions.Decode(&conditions) != nil || len(conditions) == 0:
		r.Unsupported = append(r.Unsupported, "its conditions are not a list of field, operator and value")
	default:
		r.addConditions(conditions)
	}
	if doc.Detection.Method == "semantic" {
		r.Unsupported = append(r.Unsupported, "its semantic judge needs a model; only its patterns are used")
	}
	r.Matches, r.Ignores = convertTestCases(doc.TestCases.TruePositives), convertTestCases(doc.TestCases.TrueNegatives)
	return r, nil
}

func (r *Rule) addConditions(conditions []condition) {
	for i, c := range conditions {
		kind, isText := kindByField[c.Field]
		pattern, err := translateCondition(c.Operator, c.Value)
		if !isText {
			err = fmt.Errorf("the field %q is not in a message or result", c.Field)
		}
		if err != nil {
			r.Unsupported = append(r.Unsupported, fmt.Sprintf("condition %d: %v", i+1, err))
			continue
		}
		r.Conditions = append(r.Conditions, Condition{pattern, kind})
	}
	if r.RequiresAll && len(r.Conditions) < len(conditions) {
		r.Conditions = nil // the rest would match more than the rule does
	}
}

func convertTestCases(cases []map[string]any) []Example {
	var examples []Example
	for _, c := range cases {
		if fields, ok := c["input"].(map[string]any); ok {
			c = fields
		}
		for _, field := range [...]string{"tool_response", "response", "agent_output", "user_input", "content", "input", "tool_description"} {
			if text, ok := c[field].(string); ok {
				example := Example{Text: text, Kind: kindByField[field]}
				if field == "user_input" {
					example.Kind = event.UserMessage
				}
				examples = append(examples, example)
				break
			}
		}
	}
	return examples
}
