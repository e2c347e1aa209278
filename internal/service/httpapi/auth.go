package httpapi

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"sluice/api"
	"sluice/internal/fileio"
)

// Tokens are the two secrets that callers authenticate with.
type Tokens struct{ Gateway, Operator string }

// LoadTokens takes each token from the environment or else from its file in
// the state directory, which it creates if it is missing.
func LoadTokens(stateDir string) (Tokens, error) {
	gateway, gatewayErr := loadToken(stateDir, api.Gateway)
	operator, operatorErr := loadToken(stateDir, api.Operator)
	if err := errors.Join(gatewayErr, operatorErr); err != nil {
		return Tokens{}, err
	}
	if gateway == operator {
		return Tokens{}, fmt.Errorf("%s and %s are the same, so a gateway could release its own sessions: change one",
			api.Gateway.Variable, api.Operator.Variable)
	}
	return Tokens{gateway, operator}, nil
}

// loadToken returns role's token, and generates its file if there is none.
func loadToken(stateDir string, role api.Role) (string, error) {
	if token := strings.TrimSpace(os.Getenv(role.Variable)); token != "" {
		return token, nil
	}
	if stateDir == "" {
		return "", fmt.Errorf("there is no home directory to keep a token in: set %s or --state", role.Variable)
	}
	path := filepath.Join(stateDir, role.File)
	data, err := fileio.ReadTextFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		// If another process created the file first, its token is used.
		err = fileio.CreatePrivateFile(path, []byte(rand.Text()+"\n"))
		if err == nil || errors.Is(err, fs.ErrExist) {
			data, err = fileio.ReadTextFile(path)
		}
	}
	token := strings.TrimSpace(string(data))
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty: delete it to generate a new token", path)
	}
	return token, err
}

// A callerRole is the privilege level of a request's token. Levels are in increasing order.
type callerRole int

const (
	roleAnonymous callerRole = iota
	roleGateway
	roleOperator
)

// authenticateRequest returns the role of r's bearer token. It reads only the Authorization
// header: a browser never adds that itself, as it would a cookie, and unlike a
// URL it stays out of logs.
func (t Tokens) authenticateRequest(r *http.Request) callerRole {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	presented := []byte(strings.TrimSpace(token))
	switch {
	case !strings.EqualFold(scheme, "Bearer") || len(presented) == 0:
	case subtle.ConstantTimeCompare(presented, []byte(t.Gateway)) == 1:
		return roleGateway
	case subtle.ConstantTimeCompare(presented, []byte(t.Operator)) == 1:
		return roleOperator
	}
	return roleAnonymous
}

// An authenticatedHandler serves an authenticated request.
type authenticatedHandler func(http.ResponseWriter, *http.Request, callerRole)

const operatorRequiredMessage = "this needs the operator's token: SLUICE_OPERATOR_TOKEN, or the file operator-token in the state directory"

func (s *server) requireGateway(next authenticatedHandler) http.Handler {
	return s.requireRole(roleGateway, next)
}
func (s *server) requireOperator(next authenticatedHandler) http.Handler {
	return s.requireRole(roleOperator, next)
}

// requireRole rejects a request without a valid token (401) or below minRole (403).
func (s *server) requireRole(minRole callerRole, next authenticatedHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		role := s.Tokens.authenticateRequest(r)
		switch {
		case role == roleAnonymous:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.rejectRequest(w, api.ReasonUnauthorized, "the token is missing or wrong: send Authorization: Bearer TOKEN")
		case role < minRole:
			s.rejectRequest(w, api.ReasonForbidden, operatorRequiredMessage)
		case !s.isAuthorized(readNamedSettings(r)):
			s.rejectRequest(w, api.ReasonForbidden, "the header "+api.SettingsHeader+" does not have the settings_key of "+api.ServiceFileName)
		default:
			next(w, r, role)
		}
	})
}

// readNamedSettings returns the settings that r names, or nil. A malformed
// header yields settings without a key.
func readNamedSettings(r *http.Request) *api.NamedSettings {
	value := r.Header.Get(api.SettingsHeader)
	if value == "" {
		return nil
	}
	settings, err := api.ParseSettingsHeader(value)
	if err != nil {
		return new(api.NamedSettings)
	}
	return &settings
}

// isAuthorized reports whether settings is nil or has this run's key.
func (s *server) isAuthorized(settings *api.NamedSettings) bool {
	return settings == nil || settings.Key != "" && subtle.ConstantTimeCompare([]byte(settings.Key), []byte(s.Local.SettingsKey)) == 1
}

// serveProof returns Local.Proof for Local.Challenge, which shows a client that it
// has reached the service of its state directory.
func (s *server) serveProof(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("challenge")), []byte(s.Local.Challenge)) == 1 {
		w.Header().Set(api.ProofHeader, s.Local.Proof)
	}
}

// preventDNSRebinding protects an unauthenticated endpoint from a web page
// whose domain resolves to the loopback address.
func (s *server) preventDNSRebinding(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := (&url.URL{Host: r.Host}).Hostname()
		// With TLS, the certificate would not match the page's domain.
		mayBeRebound := local != nil && local.IP.IsLoopback() && r.TLS == nil && host != "localhost" && net.ParseIP(host) == nil
		if mayBeRebound && s.Tokens.authenticateRequest(r) == roleAnonymous {
			s.rejectRequest(w, api.ReasonForbidden, "on loopback, address the service as localhost or by its IP address, or send a token")
			return
		}
		next.ServeHTTP(w, r)
	})
}
