package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/integrations/client"
	"sluice/internal/fileio"
)

func newServiceCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newServeCommand(a), newStatusCommand(a), newReportCommand(a), newReleaseCommand(a), newAllowCommand(a)}
}

const serviceDiscoveryHelp = `

It asks the service at SLUICE_URL with SLUICE_OPERATOR_TOKEN. What is not set
is read from the state directory of the standalone service on this machine.`

// withService sets cmd to call run with an operator client of the running service.
// Connection failures are reported as client.ErrNotRunning.
func (a *app) withService(cmd *cobra.Command, run func(*client.Client, []string) error) *cobra.Command {
	a.addStateFlag(cmd.Flags())
	cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + serviceDiscoveryHelp
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := a.newOperatorClient()
		if err != nil {
			return err
		}
		err = run(c, args)
		if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
			return fmt.Errorf("no service answers at %s: %w", c.URL(), client.ErrNotRunning)
		}
		if failed, ok := errors.AsType[*url.Error](err); ok && errors.Is(err, client.ErrNotRunning) {
			return failed.Err
		}
		return err
	}
	return cmd
}

// newOperatorClient discovers the service, and trusts the setting tls_ca if it is
// set.
func (a *app) newOperatorClient() (*client.Client, error) {
	c, err := client.Discover(a.settings.State, api.Operator)
	if err != nil || a.settings.Service.TLSCA == "" {
		return c, err
	}
	pem, err := fileio.ReadTextFile(a.settings.Service.TLSCA)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", a.settings.Service.TLSCA)
	}
	c.Transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return c, nil
}
