// Package config gathers Sluice's settings from their defaults, a YAML file
// and SLUICE_ variables, each overriding the one before.
//
// A key with no value is an error, except rules, categories, suppress, monitor, agents,
// exceptions, except_tools and except_hashes, where it means none.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice/api"
	"sluice/internal/fileio"
	"sluice/internal/fileio/yamlfile"
	"sluice/pipeline"
)

// Settings holds every setting. The variable for a setting is SLUICE_ and
// its path in capitals, such as SLUICE_THRESHOLD_SIGNALS.
type Settings struct {
	// File is where the settings were read from, if anywhere.
	File string `yaml:"-" env:"-"`

	// State is the directory for facts, tokens and pins.
	State string `yaml:"state"`
	// Rules are files or directories of further rules.
	Rules          []string `yaml:"rules"`
	NoBuiltinRules bool     `yaml:"no_builtin_rules"`
	Backend        string   `yaml:"backend"`
	// ClassifierWeights is a file from tools/train that replaces the built-in weights.
	ClassifierWeights string `yaml:"classifier_weights"`
	// AllowFile holds the exceptions; see [Settings.LocateAllowFile].
	AllowFile string `yaml:"allow_file"`
	// All keeps the routine decisions that files and Kafka would leave out.
	All bool `yaml:"all"`
	// Format is the input format of what scan and send read.
	Format string `yaml:"format"`

	Policy pipeline.Policy `yaml:",inline"`
	// Agents holds each agent's overrides of Policy.
	Agents map[string]yaml.Node `yaml:"agents" env:"-"`

	Identity Identity `yaml:",inline"`
	Fleet    Fleet    `yaml:",inline"`
	Service  Service  `yaml:",inline"`

	baseDocuments []*yaml.Node      // the file's documents, without the agents
	variables     map[string]string // never nil, which the env library reads as os.Environ
}

// DefaultFile is read from the state directory if no other file is named.
const DefaultFile = "sluice.yaml"

// Default returns the settings that apply when nothing is set.
func Default() *Settings {
	return &Settings{
		State: DefaultState(), Policy: pipeline.DefaultPolicy(),
		Fleet: newDefaultFleet(), Service: newDefaultService(),
		variables: map[string]string{},
	}
}

// DefaultState returns the usual state directory, or "" for a user with no home.
func DefaultState() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".sluice")
}

// Load reads file and then the environment. If file is empty, it reads
// [DefaultFile] in the directory state, if that exists.
func Load(file, state string) (*Settings, error) {
	return LoadNamed(file, state, os.Environ(), api.NamedSettings{})
}

// readFile applies file, or the optional DefaultFile in state, to s. It
// resolves relative paths against the file's directory.
func (s *Settings) readFile(file, state string) error {
	named := file != ""
	if !named {
		if state == "" {
			return nil
		}
		if err := checkDefaultFileName(state); err != nil {
			return err
		}
		file = filepath.Join(state, DefaultFile)
	}
	data, err := fileio.ReadTextFile(file)
	if errors.Is(err, fs.ErrNotExist) && !named {
		return nil
	} else if err != nil {
		return fmt.Errorf("read the settings: %w", err)
	}
	s.File = file
	documents, err := yamlfile.Parse(data)
	if err == nil {
		err = s.decodeDocuments(documents)
	}
	for _, document := range documents {
		err = cmp.Or(err, checkNullValues(document))
		s.baseDocuments = append(s.baseDocuments, removeAgentsKey(*document))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	// Paths in the file mean the same from whichever directory Sluice is run.
	for _, path := range s.listPathSettings() {
		*path, err = expandHome(*path)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(file), *path)
		}
	}
	return nil
}

// removeAgentsKey returns a copy of document without its "agents" key, so that
// building one agent's policy does not decode all the others.
func removeAgentsKey(document yaml.Node) *yaml.Node {
	for i := 0; i+1 < len(document.Content); i += 2 {
		if document.Content[i].Value == "agents" {
			document.Content = slices.Concat(document.Content[:i], document.Content[i+2:])
		}
	}
	return &document
}

// expandHome replaces a leading ~ in path by the user's home directory.
func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func (s *Settings) decodeDocuments(documents []*yaml.Node) error {
	for _, document := range documents {
		if err := yamlfile.Decode(document, s); err != nil {
			return err
		}
	}
	return nil
}

// listPathSettings returns a pointer to each setting that is a file or
// directory path.
func (s *Settings) listPathSettings() []*string {
	paths := []*string{&s.State, &s.AllowFile, &s.ClassifierWeights}
	if filepath.Ext(s.Format) != "" {
		paths = append(paths, &s.Format)
	}
	for i := range s.Rules {
		paths = append(paths, &s.Rules[i])
	}
	paths = append(paths, s.Identity.listPathSettings()...)
	paths = append(paths, s.Fleet.listPathSettings()...)
	return append(paths, s.Service.listPathSettings()...)
}

// buildAgentPolicy returns the base policy with overrides applied. It decodes
// the base policy again, so that the two share no maps.
func (s *Settings) buildAgentPolicy(overrides yaml.Node) (pipeline.Policy, error) {
	fresh := Default()
	if err := errors.Join(fresh.decodeDocuments(s.baseDocuments), fresh.readEnvironment(s.variables)); err != nil {
		return pipeline.Policy{}, err
	}
	if err := yamlfile.Decode(&overrides, &fresh.Policy); err != nil {
		return pipeline.Policy{}, fmt.Errorf("%s: %w", s.File, err)
	}
	return fresh.Policy, nil
}

// LocateDefaults returns the arguments for [Load] that the environment gives:
// the file in SLUICE_CONFIG, and the directory in SLUICE_STATE or else
// [DefaultState].
func LocateDefaults() (file, state string) {
	return os.Getenv(FileVariable), cmp.Or(os.Getenv(variablePrefix+"STATE"), DefaultState())
}
