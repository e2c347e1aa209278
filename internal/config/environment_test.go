package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sluice/api"
)

func TestMisspeltVariablesAreRejected(t *testing.T) {
	for variable, suggestion := range map[string]string{
		"MDOE=monitor":           "MODE",
		"mode=monitor":           "MODE",
		"RULE=own.yaml":          "RULES",
		"KEY=ring.json":          "KEYS",
		"CONFG=sluice.yaml":      "CONFIG",
		"TOKNE=hush":             "TOKEN",
		"OPERATER_TOKN=hush":     "OPERATOR_TOKEN",
		"URI=http://a":           "URL",
		"MINCONFIDENCE=0.6":      "MIN_CONFIDENCE",
		"SUPPRESS_CATEGORY=cue":  "SUPPRESS_CATEGORIES",
		"LAYER_SIGNAL=false":     "LAYERS_SIGNALS",
		"KAFKA_BROKERS=a:9092":   "BROKERS",
		"SASL_PASSWORD=hush":     "KAFKA_SASL_PASSWORD",
		"KAFKA_TLS_ENABLE=true":  "KAFKA_TLS_ENABLED",
		"KAFKA_TLS=true":         "KAFKA_TLS_ENABLED",
		"KAFKA_EVENT_TOPIC=mine": "KAFKA_EVENTS_TOPIC",
	} {
		message := fmt.Sprint(checkSpelling(filterSluiceVariables([]string{variablePrefix + variable})))
		if !strings.Contains(message, "did you mean "+variablePrefix+suggestion+"?") || strings.Contains(message, "hush") {
			t.Errorf("%s: got %s", variable, message)
		}
	}
}

func TestUnrelatedVariablesAreIgnored(t *testing.T) {
	for variable := range strings.FieldsSeq(`URL=a TOKEN=a OPERATOR_TOKEN=a CONFIG=a MDOE=
		PORT=tcp://10.0.0.1:7700 PORT_7700_TCP=tcp://10.0.0.1:7700 PORT_7700_TCP_ADDR=10.0.0.1 SERVICE_HOST=10.0.0.1
		SERVICE_PORT=7700 SERVICE_PORT_HTTP=7700 KAFKA_PORT=tcp://10.0.0.2:9092 KAFKA_SERVICE_HOST=10.0.0.2
		STATE_PORT=1 TLS_PORT=1 RULES_PORT=1 NODE=worker-3 MODEL=large HOME=/opt HOST=a BIN=a VERSION=1 IMAGE=a TAG=a
		ROLE=a USER=a GROUP=a TEST_BROKERS=a KAFKA_URL=a KAFKA_HOME=a TOKEN_FILE=a
		SERVICE=a FLEET=a POLICY=a OPTIONS=a HOSTS=a TOOLS=a PATHS=a MEMORY=2g SECRETS=a NO_FILE_GUARD=true`) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(variablePrefix+name, value)
	}
	s, err := Load("", "")
	if err != nil || !reflect.DeepEqual(s.Policy, Default().Policy) {
		t.Errorf("got %v, and the policy %+v", err, s.Policy)
	}
}

func TestVariableNamesMatchYAMLPaths(t *testing.T) {
	t.Setenv("SLUICE_FILES_CRITICAL", "a,b")
	t.Setenv("SLUICE_EXCEPTIONS_HOSTS", "corp.example")
	s, err := Load("", "")
	if got := fmt.Sprint(s.Policy.Calls.Files.Critical, s.Policy.Calls.Exceptions.Hosts, err); got != "[a b] [corp.example] <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestNamedSettingsOverrideTheEnvironment(t *testing.T) {
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "own.yaml"), []byte("threshold: {signals: 2}"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := LoadNamed("absent.yaml", "", []string{"SLUICE_MODE=monitor", "SLUICE_MIN_CONFIDENCE=0.7"}, api.NamedSettings{
		Config: "own.yaml", Directory: directory, Variables: map[string]string{"SLUICE_MODE": "enforce", "SLUICE_RULES": "rules"},
	})
	if err != nil {
		t.Fatal(err)
	}
	actual := fmt.Sprintln(s.Policy.Gate.Threshold.Signals, s.Policy.Gate.Mode, s.Policy.Gate.MinConfidence, s.Rules[0])
	if expected := fmt.Sprintln(2, "enforce", 0.7, filepath.Join(directory, "rules")); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
