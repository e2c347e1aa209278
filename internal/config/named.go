package config

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"sluice/api"
)

// LoadNamed is [Load] with an explicit environment, in the form of [os.Environ].
// The file and variables in named take precedence over file and environment.
func LoadNamed(file, state string, environment []string, named api.NamedSettings) (*Settings, error) {
	s := Default()
	if err := s.readFile(cmp.Or(resolvePath(named.Directory, named.Config), file), state); err != nil {
		return nil, err
	}
	s.variables = filterSluiceVariables(environment)
	err := errors.Join(checkSpelling(s.variables), s.readEnvironment(s.variables))
	if len(named.Variables) == 0 {
		return s, err
	}
	// Only the paths that named.Variables set are relative to named.Directory.
	for _, path := range s.listPathSettings() {
		if absolutePath, absErr := filepath.Abs(*path); absErr == nil && *path != "" {
			*path = absolutePath
		}
	}
	variables := maps.Clone(named.Variables)
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	maps.Copy(s.variables, variables)
	err = errors.Join(err, checkSpelling(variables), s.readEnvironment(variables))
	for _, path := range s.listPathSettings() {
		*path = resolvePath(named.Directory, *path)
	}
	return s, err
}

// resolvePath joins path to directory, unless it is empty or absolute.
func resolvePath(directory, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

// DescribeSource returns the file and variables from which [LoadNamed] reads s
// in another process. It omits the state directory and its [DefaultFile].
func (s *Settings) DescribeSource() (named api.NamedSettings, err error) {
	if s.File != filepath.Join(s.State, DefaultFile) {
		named.Config = s.File
	}
	if len(s.variables) > 0 {
		known := listSettingVariables()
		named.Variables = maps.Clone(s.variables)
		maps.DeleteFunc(named.Variables, func(name, _ string) bool {
			return name == variablePrefix+"STATE" || !slices.Contains(known, name)
		})
	}
	if !named.IsEmpty() {
		named.Directory, err = filepath.Abs(".")
	}
	return named, err
}

// ListPipelineInputs returns the files and directories whose content determines
// the result of [Settings.CompilePipeline]. Some may be empty or not exist.
func (s *Settings) ListPipelineInputs() []string {
	return append([]string{cmp.Or(s.File, filepath.Join(s.State, DefaultFile)), s.Identity.Keys, s.LocateAllowFile(), s.ClassifierWeights}, s.Rules...)
}
