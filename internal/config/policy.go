package config

import "sluice/pipeline"

// BuildPolicy returns the policy of agent, or the base policy if it has no
// overrides. It compiles no rules, so it is fast enough for a hook that runs on
// every tool call.
func (s *Settings) BuildPolicy(agent string) (policy pipeline.Policy, err error) {
	policy = s.Policy
	if overrides, ok := s.Agents[agent]; ok {
		policy, err = s.buildAgentPolicy(overrides)
	}
	policy.Calls.SelfProtected = s.listProtectedPaths()
	return policy, err
}
