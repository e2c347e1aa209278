package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/fileio/yamlfile"
	"sluice/pipeline/toolcall"
)

// A Policy holds all the settings that can differ between agents. Start from
// [DefaultPolicy].
type Policy struct {
	Gate    gate.Policy     `yaml:",inline"`
	Calls   toolcall.Config `yaml:",inline"`
	Results Results         `yaml:"results" envPrefix:"RESULTS_"`
}

// Results configures the trust in tool results. Tool names are
// case-insensitive, and * in a name matches any sequence of characters.
type Results struct {
	// Untrusted lists the tools whose results come from the web or from an MCP
	// server. It sets a decision's trust, and does not affect its action.
	Untrusted []string `yaml:"untrusted"`
	// ExceptTools names the tools whose results are checked for canaries only.
	ExceptTools []string `yaml:"except_tools"`
	// ExceptHashes does the same for results whose text has one of these
	// SHA-256 sums, in hex.
	ExceptHashes []string `yaml:"except_hashes"`
}

// DefaultPolicy returns the policy that enforces every layer.
func DefaultPolicy() Policy {
	return Policy{
		Gate:  gate.DefaultPolicy(),
		Calls: toolcall.Default(),
		Results: Results{
			Untrusted: []string{"web*", "*__*", "browser", "x_search", "image", "pdf", "tool_call", "code_mode_exec", "wait"},
		},
	}
}

// A compiledPolicy is a validated Policy with its look-up tables.
type compiledPolicy struct {
	Policy
	calls                  *toolcall.Policy
	untrusted, exceptTools toolcall.NameSet
	exceptHashes           map[[sha256.Size]byte]bool
}

// compile validates p against rules and builds its look-up tables.
func (p Policy) compile(rules *engine.Engine) (*compiledPolicy, error) {
	p.Gate.Anomalies.Action = event.Action(strings.ToLower(string(p.Gate.Anomalies.Action)))
	if err := errors.Join(p.Gate.Validate(), checkSuppressed("suppress", p.Gate.Suppress, rules), checkSuppressed("monitor", p.Gate.Monitor, rules)); err != nil {
		return nil, err
	}
	compiled := &compiledPolicy{
		Policy:       p,
		exceptHashes: map[[sha256.Size]byte]bool{},
	}
	var err error
	compiled.untrusted, err = toolcall.NewNameSet(p.Results.Untrusted)
	if err != nil {
		return nil, fmt.Errorf("results.untrusted: %w", err)
	}
	compiled.exceptTools, err = toolcall.NewNameSet(p.Results.ExceptTools)
	if err != nil {
		return nil, fmt.Errorf("results.except_tools: %w", err)
	}
	for _, hexSum := range p.Results.ExceptHashes {
		sum, err := hex.DecodeString(hexSum)
		if err != nil || len(sum) != sha256.Size {
			return nil, fmt.Errorf("results.except_hashes: %q is not a SHA-256 sum of 64 hex digits", hexSum)
		}
		compiled.exceptHashes[[sha256.Size]byte(sum)] = true
	}
	calls := p.Calls
	calls.NoFileGuard = !p.Gate.Layers.Files
	compiled.calls, err = toolcall.New(calls)
	return compiled, err
}

// checkSuppressed returns an error if suppress, the value of the setting key, lists
// an unknown rule or category.
func checkSuppressed(key string, suppress gate.Suppress, rules *engine.Engine) error {
	if len(suppress.Rules)+len(suppress.Categories) == 0 {
		return nil
	}
	var ids, categories []string
	for _, rule := range rules.Rules() {
		ids = append(ids, rule.ID)
		if rule.Category != "" {
			categories = append(categories, rule.Category)
		}
	}
	return errors.Join(
		checkNamesExist(key+".rules: there is no rule", suppress.Rules, ids),
		checkNamesExist(key+".categories: there is no category", suppress.Categories, categories),
	)
}

// checkNamesExist returns an error for the first of names that is not in known,
// and suggests the nearest known name.
func checkNamesExist(errorPrefix string, names, known []string) error {
	for _, name := range names {
		if len(known) == 0 {
			return fmt.Errorf("%s %q, nor any other", errorPrefix, name)
		}
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s %q; did you mean %q?", errorPrefix, name, yamlfile.FindNearestName(name, known))
		}
	}
	return nil
}

// isExceptedResult reports whether the tool result e is scanned for canaries
// only.
func (p *compiledPolicy) isExceptedResult(e *event.Event) bool {
	return p.exceptTools.Contains(e.Tool) || len(p.exceptHashes) > 0 && p.exceptHashes[sha256.Sum256(e.Text.Bytes)]
}

// isMemoryResult reports whether the tool result e comes from the agent's own
// memory, and writes to memory are scanned. Such a result is recalled again and
// again, so a restriction on its signals would lock the agent out.
func (p *compiledPolicy) isMemoryResult(e *event.Event) bool {
	return p.Gate.Layers.Memory && (strings.EqualFold(e.Tool, "memory_search") || strings.EqualFold(e.Tool, "memory_get"))
}

// classifyTrust returns the trust level of e's source.
func (p *compiledPolicy) classifyTrust(e *event.Event) event.Trust {
	switch {
	case e.IsFromUser() || e.Kind == event.Release:
		return event.TrustUser
	case e.Kind == event.ToolResult && e.Tool != "" && !p.untrusted.Contains(e.Tool),
		e.Kind == event.UserMessage && (e.Origin == "agent" || e.Origin == "system"),
		e.Kind == event.ToolCall, e.Kind == event.AssistantMessage:
		return event.TrustTool
	}
	return event.Untrusted
}
