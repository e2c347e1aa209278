package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sluice/engine/rules"
	"sluice/internal/allowfile"
	"sluice/pipeline"
	"sluice/pipeline/toolcall"
)

// CompilePipeline compiles the pipeline that [Settings.LoadPipelineConfig] describes.
func (s *Settings) CompilePipeline() (*pipeline.Pipeline, error) {
	cfg, err := s.LoadPipelineConfig()
	if err != nil {
		return nil, err
	}
	return pipeline.New(cfg)
}

// LoadPipelineConfig reads the rules, weights, exceptions and key ring that s names,
// and returns them with the base policy and each agent's policy.
func (s *Settings) LoadPipelineConfig() (pipeline.Config, error) {
	customRules, err := rules.Load(s.Rules...)
	if err != nil {
		return pipeline.Config{}, err
	}
	identity, err := s.Identity.loadConfig()
	if err != nil {
		return pipeline.Config{}, err
	}
	exceptions, err := allowfile.Load(s.LocateAllowFile())
	if err != nil {
		return pipeline.Config{}, err
	}
	cfg := pipeline.Config{
		Exceptions:     exceptions,
		Rules:          customRules,
		NoBuiltinRules: s.NoBuiltinRules,
		Backend:        s.Backend,
		Policy:         s.Policy,
		Agents:         map[string]pipeline.Policy{},
		Identity:       identity,
	}
	if s.ClassifierWeights != "" {
		cfg.ClassifierWeights, err = os.ReadFile(s.ClassifierWeights)
		if err != nil {
			return pipeline.Config{}, fmt.Errorf("classifier_weights: %w", err)
		}
	}
	cfg.Policy.Calls.SelfProtected = s.listProtectedPaths()
	for agent, overrides := range s.Agents {
		policy, err := s.buildAgentPolicy(overrides)
		if err != nil {
			return pipeline.Config{}, err
		}
		policy.Calls.SelfProtected = cfg.Policy.Calls.SelfProtected
		cfg.Agents[agent] = policy
	}
	return cfg, nil
}

// LocateAllowFile returns the path of the file of exceptions, which by default is in
// the state directory. It returns "" if there is neither.
func (s *Settings) LocateAllowFile() string {
	if s.AllowFile != "" || s.State == "" {
		return s.AllowFile
	}
	return filepath.Join(s.State, "allow.yaml")
}

// listProtectedPaths returns the files that an agent must not modify, and the
// secrets that it must not read, because it could disable Sluice with them.
func (s *Settings) listProtectedPaths() toolcall.SelfProtectedPaths {
	program, _ := os.Executable() // empty if unknown
	files := append([]string{s.File, s.State, s.AllowFile, s.ClassifierWeights, program}, s.Rules...)
	secrets := slices.Concat(s.Identity.listSecretFiles(), s.Fleet.listSecretFiles(), s.Service.listSecretFiles(s.State))
	return toolcall.SelfProtectedPaths{Files: resolveAbsolutePaths(files), Private: resolveAbsolutePaths(secrets)}
}

// resolveAbsolutePaths returns the absolute form of each non-empty element of
// paths, and also its target if it passes through a symbolic link.
func resolveAbsolutePaths(paths []string) (resolved []string) {
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil && path != "" {
			resolved = append(resolved, abs)
			if target, err := filepath.EvalSymlinks(abs); err == nil && target != abs {
				resolved = append(resolved, target)
			}
		}
	}
	return resolved
}
