package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"sluice/api"
)

// Service holds the settings of the HTTP service.
type Service struct {
	Listen string `yaml:"listen"`
	// TLSCert and TLSKey are PEM files. With them the service speaks HTTPS.
	TLSCert string `yaml:"tls_cert" env:"TLS_CERT"`
	TLSKey  string `yaml:"tls_key" env:"TLS_KEY"`
	// TLSCA is a PEM file of the CAs that clients trust; empty means the system's roots.
	TLSCA string `yaml:"tls_ca" env:"TLS_CA"`
	// AllowPlaintext permits plain HTTP on an address other than loopback.
	AllowPlaintext bool `yaml:"allow_plaintext"`

	MaxRequests    int           `yaml:"max_requests"`
	RequestTimeout time.Duration `yaml:"request_timeout"`
	AuditMegabytes int64         `yaml:"audit_megabytes"`
	LogLevel       slog.Level    `yaml:"log_level"`
}

func newDefaultService() Service {
	return Service{Listen: api.DefaultAddress, MaxRequests: 1024, RequestTimeout: time.Minute, AuditMegabytes: 64}
}

// Validate reports the settings that the service cannot run with.
func (s *Service) Validate() error {
	requirePositive := func(name string, isPositive bool, value any) error {
		if isPositive {
			return nil
		}
		return fmt.Errorf("%s must be more than zero, got %v", name, value)
	}
	switch {
	case s.Listen == "":
		return errors.New("listen is empty: give an address such as " + api.DefaultAddress)
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return errors.New("tls_cert and tls_key go together: set both or neither")
	}
	return errors.Join(
		requirePositive("max_requests", s.MaxRequests > 0, s.MaxRequests),
		requirePositive("request_timeout", s.RequestTimeout > 0, s.RequestTimeout),
		requirePositive("audit_megabytes", s.AuditBytes() > 0, s.AuditMegabytes),
	)
}

// ResolveListenAddress returns the address to bind. It rejects plain HTTP off
// loopback, unless AllowPlaintext is set.
func (s *Service) ResolveListenAddress() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return nil, fmt.Errorf("listen: %w", err)
	}
	if !address.IP.IsLoopback() && s.TLSCert == "" && !s.AllowPlaintext {
		return nil, fmt.Errorf("listen is %q, so tokens and text would cross the network unencrypted: "+
			"set tls_cert and tls_key, or pass --allow-plaintext if a proxy or service mesh adds TLS", s.Listen)
	}
	return address, nil
}

// AuditBytes returns the size limit of the audit log in bytes.
func (s *Service) AuditBytes() int64 { return s.AuditMegabytes << 20 }

func (s *Service) listPathSettings() []*string { return []*string{&s.TLSCert, &s.TLSKey, &s.TLSCA} }

// listSecretFiles returns the paths of the token files in the state directory
// and of the TLS key.
func (s *Service) listSecretFiles(state string) []string {
	return []string{
		filepath.Join(state, api.Gateway.File),
		filepath.Join(state, api.Operator.File),
		filepath.Join(state, api.ServiceFileName),
		s.TLSKey,
	}
}
