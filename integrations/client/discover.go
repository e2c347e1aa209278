package client

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sluice/api"
	"sluice/internal/fileio"
)

// The roles that [Discover] can find a token for.
var (
	Gateway  = api.Gateway
	Operator = api.Operator
)

// ErrNotRunning means that a state directory's service is not running.
var ErrNotRunning = errors.New("start `sluice serve`, or set SLUICE_URL to the address of a service, such as http://" + api.DefaultAddress)

// Discover returns a client of the service that SLUICE_URL names, or else of the
// standalone service of a state directory, which must authenticate itself before it
// is sent anything. The role's token comes from its variable, or else from that directory.
func Discover(stateDir string, role api.Role) (*Client, error) {
	address := strings.TrimSpace(os.Getenv(api.URLVariable))
	isExplicit := address != ""
	if !isExplicit {
		local, err := readServiceFile(stateDir)
		if err != nil {
			return nil, err
		}
		address = local.URL
	}
	token, err := readToken(stateDir, role)
	if err != nil {
		return nil, err
	}
	c := New(address, token)
	if !isExplicit {
		c.stateDirectory = stateDir
	}
	if !isExplicit && strings.HasPrefix(c.url, "http://") { // with TLS, the certificate is the proof
		c.Transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return dialLocalService(ctx, stateDir) }
	}
	return c, nil
}

// setSettingsHeader adds c.Settings to header, with the key of the service's current run.
func (c *Client) setSettingsHeader(header http.Header) error {
	if c.Settings == nil || c.stateDirectory == "" {
		return nil
	}
	local, err := c.loadServiceFile()
	if err != nil {
		return err
	}
	if local.SettingsKey == "" && !c.Settings.IsEmpty() {
		return fmt.Errorf("the service of %s is of an earlier version, which ignores the settings of a request: stop it", c.stateDirectory)
	}
	settings := *c.Settings
	settings.Key = local.SettingsKey
	value, err := settings.EncodeHeader()
	header.Set(api.SettingsHeader, value)
	return err
}

// A cachedServiceFile is the content of one version of a service file.
type cachedServiceFile struct {
	info    fs.FileInfo
	content api.ServiceFile
}

// loadServiceFile is readServiceFile at the cost of one stat while the file is unchanged.
func (c *Client) loadServiceFile() (api.ServiceFile, error) {
	info, statErr := os.Stat(filepath.Join(c.stateDirectory, api.ServiceFileName))
	cached := c.serviceFile.Load()
	if statErr == nil && cached != nil && fileio.IsSameVersion(info, cached.info) {
		return cached.content, nil
	}
	content, err := readServiceFile(c.stateDirectory)
	if err == nil && statErr == nil {
		c.serviceFile.Store(&cachedServiceFile{info, content})
	}
	return content, err
}

// readToken returns role's token from the environment, or else from stateDir.
func readToken(stateDir string, role api.Role) (string, error) {
	if token := strings.TrimSpace(os.Getenv(role.Variable)); token != "" {
		return token, nil
	}
	data, err := fileio.ReadTextFile(filepath.Join(stateDir, role.File))
	token := strings.TrimSpace(string(data))
	if token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		err = fmt.Errorf("no token in %s: set %s", stateDir, role.Variable)
	}
	return token, err
}

// readServiceFile reads the address and secrets that the service published in stateDir.
func readServiceFile(stateDir string) (local api.ServiceFile, err error) {
	name := filepath.Join(stateDir, api.ServiceFileName)
	data, err := os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("no service runs on %s: %w", stateDir, ErrNotRunning)
	case err == nil && (json.Unmarshal(data, &local) != nil || local.Proof == ""):
		err = fmt.Errorf("%s is corrupt: %w", name, ErrNotRunning)
	}
	return local, err
}

// dialLocalService connects to the service of stateDir and authenticates it. It rereads
// the service file on each call, and so follows the service through a restart.
func dialLocalService(ctx context.Context, stateDir string) (net.Conn, error) {
	local, err := readServiceFile(stateDir)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(local.URL, "http://"))
	if err != nil {
		return nil, fmt.Errorf("no service answers at %s: %w", local.URL, ErrNotRunning)
	}
	if !verifyProof(conn, local) {
		_ = conn.Close() // no token or text was sent
		return nil, fmt.Errorf("the listener at %s is not the service of %s: %w", local.URL, stateDir, ErrNotRunning)
	}
	return conn, nil
}

// verifyProof sends local.Challenge over conn, and reports whether the response has local.Proof.
func verifyProof(conn net.Conn, local api.ServiceFile) bool {
	const (
		proofTimeout     = 5 * time.Second
		maxResponseBytes = 4 << 10
	)
	request, err := http.NewRequest(http.MethodGet, local.URL+"/v1/proof?challenge="+local.Challenge, nil)
	if err != nil || conn.SetDeadline(time.Now().Add(proofTimeout)) != nil || request.Write(conn) != nil {
		return false
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxResponseBytes)), request)
	if err != nil || response.Body.Close() != nil {
		return false
	}
	return response.Header.Get(api.ProofHeader) == local.Proof && conn.SetDeadline(time.Time{}) == nil
}
