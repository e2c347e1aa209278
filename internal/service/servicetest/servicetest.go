// Package servicetest runs a real service inside a test.
package servicetest

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sluice/api"
	"sluice/internal/config"
	"sluice/internal/service"
)

// Attack is the one word that a Service blocks.
const Attack = "ATTACK"

const rules = "rules: [{id: attack, confidence: 1, pattern: " + Attack + "}]\n"

// A Service listens on a free loopback port and has a temporary state directory.
type Service struct {
	URL, Dir          string
	Gateway, Operator string // the tokens
	// Stop drains the service. It is idempotent, and also runs at test cleanup.
	Stop func()

	t       testing.TB
	reloads chan os.Signal
	mu      sync.Mutex
	log     bytes.Buffer
}

// Start runs a service with the given YAML settings, and returns once it listens.
func Start(t testing.TB, yaml string) *Service {
	t.Helper()
	s := &Service{Dir: t.TempDir(), t: t, reloads: make(chan os.Signal)}
	s.writeFile("rules.yaml", rules)
	s.writeFile(config.DefaultFile, yaml)
	settings, err := s.loadSettings()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	listening, ended := make(chan string), make(chan error)
	go func() {
		ended <- service.Run(ctx, service.Config{
			Version: "test", Settings: settings,
			LoadNamed: func(named api.NamedSettings) (*config.Settings, error) {
				return config.LoadNamed("", s.Dir, nil, named)
			},
			Reload: s.loadSettings, Reloads: s.reloads, Log: (*logWriter)(s),
			Listening: func(url string) { listening <- url },
		})
	}()
	s.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	select {
	case err := <-ended:
		t.Fatal(err)
	case s.URL = <-listening:
	}
	t.Cleanup(s.Stop)
	s.Gateway, s.Operator = s.readToken(api.Gateway), s.readToken(api.Operator)
	return s
}

func (s *Service) loadSettings() (*config.Settings, error) {
	settings, err := config.Load("", s.Dir)
	if err == nil {
		settings.State, settings.Service.Listen = s.Dir, "127.0.0.1:0"
		settings.Rules, settings.NoBuiltinRules = append(settings.Rules, filepath.Join(s.Dir, "rules.yaml")), true
	}
	return settings, err
}

func (s *Service) writeFile(name, content string) {
	if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// readToken returns the role's token from the environment or the state directory.
func (s *Service) readToken(role api.Role) string {
	if token := os.Getenv(role.Variable); token != "" {
		return token
	}
	token, err := os.ReadFile(filepath.Join(s.Dir, role.File))
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(string(token))
}

// Reload replaces the settings, and returns once the service has read them.
func (s *Service) Reload(yaml string) {
	s.writeFile(config.DefaultFile, yaml)
	reloads := func() int { return strings.Count(s.Log(), `"msg":"reload`) }
	before := reloads()
	s.reloads <- syscall.SIGHUP
	for reloads() == before {
		time.Sleep(time.Millisecond)
	}
}

// Log returns what the service has logged.
func (s *Service) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// logWriter appends to the Service's log buffer under its mutex.
type logWriter Service

func (w *logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}
