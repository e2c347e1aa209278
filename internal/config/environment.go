package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/caarlos0/env/v11"

	"sluice/api"
)

const (
	variablePrefix  = "SLUICE_"
	maxEditDistance = 3 // in a long name; a short one is allowed fewer
)

// FileVariable names the settings file.
const FileVariable = variablePrefix + "CONFIG"

// readEnvironment applies variables to s one at a time, because the library's
// errors name the Go field and not the variable.
func (s *Settings) readEnvironment(variables map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		setErr := s.setVariable(name, variables[name])
		if setErr != nil && !isSectionError(setErr) {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
		}
	}
	return err
}

// setVariable parses value into the setting that variable names. It ignores an
// unknown variable.
func (s *Settings) setVariable(variable, value string) error {
	return env.ParseWithOptions(s, newEnvironmentOptions(map[string]string{variable: value}))
}

// isSectionError reports whether err arose because a variable names a whole
// struct of settings, such as SLUICE_KAFKA_TLS.
func isSectionError(err error) bool { return errors.Is(err, env.NoParserError{}) }

func newEnvironmentOptions(variables map[string]string) env.Options {
	return env.Options{Environment: variables, Prefix: variablePrefix, UseFieldNameByDefault: true}
}

// filterSluiceVariables returns the non-empty SLUICE_ variables of environment,
// which has the form of [os.Environ].
func filterSluiceVariables(environment []string) map[string]string {
	variables := env.ToMap(environment)
	maps.DeleteFunc(variables, func(name, value string) bool {
		return value == "" || !strings.HasPrefix(name, variablePrefix)
	})
	return variables
}

// listSettingVariables returns the variable name of every setting.
func listSettingVariables() (names []string) {
	fields, _ := env.GetFieldParamsWithOptions(Default(), newEnvironmentOptions(map[string]string{})) // fails only for a malformed struct tag
	for _, field := range fields {
		names = append(names, field.Key)
	}
	return names
}

// checkSpelling reports each unknown variable that is a likely misspelling of a
// known one. It accepts other unknown variables, because the prefix is not
// exclusive: Kubernetes sets SLUICE_PORT and more for a service of that name.
func checkSpelling(variables map[string]string) (err error) {
	if len(variables) == 0 {
		return nil
	}
	known := append(listSettingVariables(), FileVariable, api.URLVariable, api.Gateway.Variable, api.Operator.Variable)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if suggestion := suggestVariable(name, variables[name], known); suggestion != "" {
			err = errors.Join(err, fmt.Errorf("unknown variable %s; did you mean %s? If it is not for Sluice, rename or unset it", name, suggestion))
		}
	}
	return err
}

// suggestVariable returns the element of known that name is a misspelling of,
// or "".
func suggestVariable(name, value string, known []string) (suggestion string) {
	isKnown, minDistance := slices.Contains(known, name), maxEditDistance+1
	if isKnown && !isSectionError(Default().setVariable(name, value)) {
		return ""
	}
	for _, other := range known {
		n := computeEditDistance(name, other)
		if isKnown && strings.HasPrefix(other, name+"_") { // a section, in place of one of its settings
			n = 1
		}
		// A value that the setting could not take shows another purpose, as in SLUICE_NODE=worker-3.
		if n < minDistance && n <= 1+len(normalizeVariableName(other))/8 && Default().setVariable(other, value) == nil {
			suggestion, minDistance = other, n
		}
	}
	return suggestion
}

// normalizeVariableName returns name in upper case, without the prefix and
// underscores.
func normalizeVariableName(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.ToUpper(name), variablePrefix), "_", "")
}

// computeEditDistance returns the Levenshtein distance between two normalized
// variable names. A transposition counts as 1, and so does a missing or extra
// KAFKA_ prefix on the Kafka settings where it is easily confused.
func computeEditDistance(a, b string) int {
	a, b = normalizeVariableName(a), normalizeVariableName(b)
	if "KAFKA"+a == b && strings.HasPrefix(a, "SASL") || a == "KAFKA"+b && (b == "BROKERS" || b == "CLIENT") {
		return 1
	}
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return distance
}
