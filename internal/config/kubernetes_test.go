package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestKubernetesConfigMapIsValid(t *testing.T) {
	manifest, err := os.ReadFile("../../deploy/kubernetes.yaml")
	if err != nil {
		t.Fatal(err)
	}
	directory := t.TempDir()
	for document := range strings.SplitSeq(string(manifest), "\n---\n") {
		var resource struct{ Data map[string]string }
		if err := yaml.Unmarshal([]byte(document), &resource); err != nil {
			t.Fatal(err)
		}
		for name, content := range resource.Data {
			if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	settings, err := Load(filepath.Join(directory, DefaultFile), "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := settings.Service.ResolveListenAddress(); err != nil || len(settings.Fleet.Kafka.Brokers) == 0 {
		t.Errorf("expected a fleet that listens with TLS, got brokers %v and error %v", settings.Fleet.Kafka.Brokers, err)
	}
}
