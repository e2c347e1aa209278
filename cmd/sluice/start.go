package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/adapter"
)

// adapterStartupTimeout limits the wait for the first response of a new service.
const adapterStartupTimeout = 10 * time.Second

// newStartCommand returns `sluice start`, through which an adapter that is not
// written in Go starts the local service. It is hidden, as users run `sluice serve`.
func newStartCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:    "start",
		Hidden: true,
		Short:  "Start the local service for an adapter, unless it is running",
		Long: `If the state directory's service is running, start exits with no output.
Otherwise it starts one, prints "started" once that responds, and stops it when
standard input is closed. It exits when the service does.`,
		Example: "  sluice start",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			service, err := a.newLocalService("")
			if err != nil {
				return err
			}
			return superviseService(cmd.Context(), &service, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	a.addStateFlag(cmd.Flags())
	return cmd
}

// newLocalService describes the state directory's service, for the adapter adapterName.
func (a *app) newLocalService(adapterName string) (adapter.LocalService, error) {
	executable, executableErr := os.Executable()
	settings, settingsErr := a.settings.DescribeSource()
	return adapter.LocalService{
		Executable:     executable,
		StateDirectory: a.settings.State,
		Settings:       settings,
		AdapterName:    adapterName,
	}, errors.Join(executableErr, settingsErr)
}

// superviseService starts service unless it is running, and then blocks until it
// exits or stdin is closed. The pipe closes however the parent process ends.
func superviseService(ctx context.Context, service *adapter.LocalService, stdin io.Reader, stdout io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, adapterStartupTimeout)
	defer cancel()
	process, err := service.Start(ctx)
	if process == nil {
		return err
	}
	defer process.Stop()
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(stdout, "started"); err != nil {
		return err
	}
	stdinClosed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, stdin) // a read error also means that the parent is gone
		close(stdinClosed)
	}()
	select {
	case <-stdinClosed:
	case <-process.Exited():
	}
	return nil
}
