package service

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"sluice/api"
	"sluice/internal/fileio"
	"sluice/internal/service/httpapi"
)

// drainTimeout leaves time to commit within the 30 s that Kubernetes grants.
const drainTimeout = 15 * time.Second

// An httpListener is the HTTP server together with its network listener.
type httpListener struct {
	server        *http.Server
	listener      net.Listener
	url           string
	discoveryFile string // the path of the discovery file, or "" if none is written
}

// openListener binds address and builds the HTTP server for b. A
// standalone service also writes the discovery file, from which local clients
// read its URL.
func (s *service) openListener(address *net.TCPAddr, b backend) (*httpListener, error) {
	settings := &s.settings.Service
	tokens, err := httpapi.LoadTokens(s.settings.State)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: name another address with --listen", err)
	}
	local := api.ServiceFile{Challenge: rand.Text(), Proof: rand.Text(), SettingsKey: rand.Text()}
	l := &httpListener{listener: listener, server: httpapi.New(httpapi.Config{
		Backend: b, Tokens: tokens, Local: local, Metrics: s.metrics, Status: s.getStatus, Pins: s.newPinRegistry,
		MaxRequests: settings.MaxRequests, Timeout: settings.RequestTimeout, LinkLog: b.newLinkLog(),
		Exceptions: exceptionStore{s, b},
	})}
	l.server.ErrorLog = slog.NewLogLogger(s.log.Handler(), slog.LevelWarn)

	bound, _ := listener.Addr().(*net.TCPAddr)
	l.url = "http://" + formatDialAddress(*bound)
	if settings.TLSCert != "" {
		l.url = "https://" + formatDialAddress(*bound)
		l.listener = tls.NewListener(listener, &tls.Config{
			MinVersion:     tls.VersionTLS12,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &s.current.Load().certificate, nil },
		})
	}
	// The instances of a cluster may share a state directory, so none writes the file.
	if !s.isClustered() {
		l.discoveryFile = filepath.Join(s.settings.State, api.ServiceFileName)
		local.URL = l.url
		written, err := json.Marshal(local)
		if err == nil {
			err = fileio.ReplacePrivateFile(l.discoveryFile, append(written, '\n'))
		}
		if err != nil {
			s.log.Warn("clients will need SLUICE_URL", "error", err)
		}
	}
	return l, nil
}

// formatDialAddress formats bound, with loopback in place of a wildcard address.
func formatDialAddress(bound net.TCPAddr) string {
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	return bound.String()
}

// serveRequests blocks until the server is shut down, which is not an error.
func (l *httpListener) serveRequests() error {
	if err := l.server.Serve(l.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// drainRequests waits up to drainTimeout for the requests in flight, and then
// closes the remaining connections.
func (l *httpListener) drainRequests() error {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := l.server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return l.server.Close()
}

func (l *httpListener) removeDiscoveryFile() {
	if l.discoveryFile != "" {
		_ = os.Remove(l.discoveryFile) // a stale one is replaced at the next start
	}
}
