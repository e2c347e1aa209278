package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/event"
	"sluice/pipeline/toolcall"
)

// PolicyVersion returns a hash of the policies of all agents and of the exceptions.
// Pipelines with equal settings have equal versions on any machine.
func (p *Pipeline) PolicyVersion() string { return p.policyVersion }

// computePolicyVersion hashes what cfg sets besides rules, keys and the back end.
func computePolicyVersion(cfg *Config) (string, error) {
	values := []any{cfg.Identity.Seal, removeLocalPaths(cfg.Policy)}
	for _, agent := range slices.Sorted(maps.Keys(cfg.Agents)) {
		values = append(values, agent, removeLocalPaths(cfg.Agents[agent]))
	}
	for _, x := range cfg.Exceptions {
		values = append(values, event.Exception{Content: x.Content, Rule: x.Rule, Tool: x.Tool, Agent: x.Agent, Expires: x.Expires.UTC()})
	}
	encodeDuration := json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(int64(d)) })
	digest := sha256.New()
	if err := json.MarshalWrite(digest, values, json.Deterministic(true), json.WithMarshalers(encodeDuration), jsontext.AllowInvalidUTF8(true)); err != nil {
		return "", fmt.Errorf("hash the policy: %w", err)
	}
	return hex.EncodeToString(digest.Sum(nil)[:6]), nil
}

// removeLocalPaths returns policy without the paths of this installation.
func removeLocalPaths(policy Policy) Policy {
	policy.Calls.SelfProtected = toolcall.SelfProtectedPaths{}
	return policy
}
