package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
	"sluice/gate"
)

// Config describes a pipeline. Start from [DefaultConfig].
type Config struct {
	// Rules are used in addition to the built-in rules.
	Rules []rules.Rule
	// NoBuiltinRules disables the built-in rules, heuristics and classifier weights.
	NoBuiltinRules bool
	// ClassifierWeights, if not nil, is a file from tools/train that replaces the
	// built-in weights.
	ClassifierWeights []byte
	// Backend names the matcher's back end; empty means the default.
	Backend string
	// Policy applies to every agent that has no entry in Agents.
	Policy Policy
	// Agents maps an event's agent, in any letter case, to a policy that replaces
	// Policy.
	Agents map[string]Policy
	// Exceptions apply under every policy.
	Exceptions []event.Exception
	// Identity configures the verification of genomes.
	Identity IdentityConfig
}

// DefaultConfig returns the built-in rules under the default policy.
func DefaultConfig() Config { return Config{Policy: DefaultPolicy()} }

// A Pipeline inspects events. It is immutable and safe for concurrent use; to
// reload rules or policy, create a new one.
type Pipeline struct {
	engine        *engine.Engine
	policy        *compiledPolicy
	agents        map[string]*compiledPolicy // keyed in lower case
	agentModes    gate.AgentModes
	hasCallRules  bool // some rule applies to tool calls
	identity      IdentityConfig
	exceptions    exceptionSet
	policyVersion string
	inspectors    *inspectorPool
}

// New compiles the rules and policies of cfg. It returns an error for an
// invalid rule, back end or setting.
func New(cfg Config) (*Pipeline, error) {
	p := &Pipeline{agents: map[string]*compiledPolicy{}, identity: cfg.Identity}
	if !cfg.NoBuiltinRules {
		cfg.Rules = slices.Concat(rules.Builtin(), cfg.Rules)
	}
	options := engine.Options{
		Backend:           strings.ToLower(cfg.Backend),
		Heuristics:        !cfg.NoBuiltinRules,
		Classifier:        !cfg.NoBuiltinRules || cfg.ClassifierWeights != nil,
		ClassifierWeights: cfg.ClassifierWeights,
	}
	var err error
	p.engine, err = engine.New(cfg.Rules, options)
	if err != nil {
		return nil, err
	}
	p.policy, err = cfg.Policy.compile(p.engine)
	if err != nil {
		return nil, err
	}
	p.hasCallRules = slices.ContainsFunc(cfg.Rules, func(rule rules.Rule) bool { return rule.AppliesTo(event.ToolCall) })
	p.agentModes = gate.AgentModes{Default: cfg.Policy.Gate.Mode, ByAgent: map[gate.AgentHash]gate.Mode{}}
	for agent, agentPolicy := range cfg.Agents {
		p.agentModes.ByAgent[gate.HashAgent(agent)] = agentPolicy.Gate.Mode
		key := strings.ToLower(agent)
		if p.agents[key] != nil {
			return nil, fmt.Errorf("agent %q is listed twice, in different letter case", key)
		}
		p.agents[key], err = agentPolicy.compile(p.engine)
		if err != nil {
			return nil, fmt.Errorf("agent %q: %w", agent, err)
		}
	}
	if p.exceptions, err = newExceptionSet(cfg.Exceptions); err != nil {
		return nil, err
	}
	if p.policyVersion, err = computePolicyVersion(&cfg); err != nil {
		return nil, err
	}
	p.inspectors = newInspectorPool(func() *inspector {
		return &inspector{Pipeline: p, scanner: p.engine.NewScanner(), sessionHashes: map[string]gate.SessionHash{}}
	})
	return p, nil
}

// Engine returns the compiled rules.
func (p *Pipeline) Engine() *engine.Engine { return p.engine }

// Policy returns the policy that applies to an agent. It must not be changed.
func (p *Pipeline) Policy(agent string) *Policy { return &p.selectPolicy(agent).Policy }

// selectPolicy returns the agent's policy, or else the default one.
func (p *Pipeline) selectPolicy(agent string) *compiledPolicy {
	if len(p.agents) == 0 {
		return p.policy
	}
	if agentPolicy, ok := p.agents[strings.ToLower(agent)]; ok {
		return agentPolicy
	}
	return p.policy
}

// Judge inspects e and decides it as the next event of state's stream. It
// discards the facts, so it suits a program that keeps its state in memory.
// Calls that share a state must not be concurrent.
func (p *Pipeline) Judge(state *gate.State, e *event.Event) event.Decision {
	var findings gate.Findings
	p.Inspect(e, &findings)
	state.Decide(state.NextOffset(), &findings, nil)
	return findings.Decision
}

// Inspect overwrites f with the findings of an event that was constructed in
// Go. A tool call needs only its Args: its Text is derived from them.
func (p *Pipeline) Inspect(e *event.Event, f *gate.Findings) {
	in := p.acquireInspector(len(e.Text.Bytes) + len(e.Args) + len(e.Gene.Text) + len(e.Genome))
	defer p.releaseInspector(in)
	in.event = *e
	in.inspectEvent(in.decoder.Complete(&in.event), f)
}

// InspectRecords decodes and inspects each record, and overwrites the findings
// at the same index. findings must be at least as long as records.
func (p *Pipeline) InspectRecords(records []event.Record, findings []gate.Findings) {
	maxEventBytes := 0
	for i := range records {
		maxEventBytes = max(maxEventBytes, len(records[i].Value))
	}
	in := p.acquireInspector(maxEventBytes)
	defer p.releaseInspector(in)
	for i := range records {
		record := &records[i]
		decodeErr := in.decoder.Decode(record, &in.event)
		if decodeErr != nil && record.Line > 0 {
			decodeErr = &event.DecodeError{Reason: decodeErr.Reason, Detail: formatLocation(record) + ": " + decodeErr.Detail}
		}
		in.inspectEvent(decodeErr, &findings[i])
	}
}

// formatLocation returns the file name and line number of r, for an error
// message.
func formatLocation(r *event.Record) string {
	line := "line " + strconv.Itoa(r.Line)
	if r.File == "" {
		return line
	}
	return r.File + ", " + line
}

// acquireInspector waits for the memory to inspect events of up to maxEventBytes,
// and then for an inspector.
func (p *Pipeline) acquireInspector(maxEventBytes int) *lease {
	var reserved reservation
	if maxEventBytes > maxSmallEventBytes {
		reserved = getProcessBudget().reserveMemory(maxEventBytes)
	}
	// The budget limits the number of large events, so they need no CPU token.
	in := p.inspectors.acquireInspector(!reserved.isLarge)
	in.reservation = reserved
	return in
}

// releaseInspector returns in to the pool, without a reference to the caller's
// event, and its memory to the budget.
func (p *Pipeline) releaseInspector(in *lease) {
	reserved := in.reservation
	in.event = event.Event{}
	if reserved.isLarge { // an idle inspector's buffers are outside the budget
		in.decoder = event.Decoder{}
		in.scanner.Scan(event.ToolResult, event.Text{}, engine.Canaries) // a short text frees the buffers of a long one
	}
	p.inspectors.releaseInspector(in)
	reserved.releaseMemory()
}
