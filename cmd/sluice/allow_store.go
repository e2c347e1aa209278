package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/allowfile"
	"sluice/internal/config"
)

// An exceptionStore is a [client.Client] or a fileExceptionStore.
type exceptionStore interface {
	AddException(ctx context.Context, x event.Exception) (api.ExceptionChange, error)
	ListExceptions(ctx context.Context) (api.ExceptionList, error)
	RemoveException(ctx context.Context, id string) (api.ExceptionChange, error)
}

// withExceptionStore sets cmd to call run with the service or, if --allow-file is
// given or no service is named or running, with the file.
func (a *app) withExceptionStore(cmd *cobra.Command, run func(exceptionStore, []string) error) *cobra.Command {
	const fileFlag = "allow-file"
	cmd.Flags().StringVar(&a.settings.AllowFile, fileFlag, a.settings.AllowFile, "edit this `file` of exceptions, without the service")
	a.addRuleFlags(cmd.Flags())
	runWithService := a.withService(cmd, func(c *client.Client, args []string) error { return run(c, args) }).RunE
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !cmd.Flags().Changed(fileFlag) {
			err := runWithService(cmd, args)
			if !errors.Is(err, client.ErrNotRunning) || os.Getenv(api.URLVariable) != "" {
				return err
			}
		}
		return run(fileExceptionStore{a.settings}, args)
	}
	return cmd
}

// A fileExceptionStore edits the allow file of its settings. It releases no session.
type fileExceptionStore struct{ settings *config.Settings }

func (s fileExceptionStore) AddException(_ context.Context, x event.Exception) (api.ExceptionChange, error) {
	if x.Rule != "" {
		p, err := s.settings.CompilePipeline()
		if err == nil {
			err = allowfile.CheckRuleExists(p, x.Rule)
		}
		if err != nil {
			return api.ExceptionChange{}, err
		}
	}
	path := s.settings.LocateAllowFile()
	x, err := allowfile.Add(path, x)
	return api.ExceptionChange{Exception: x, File: path}, err
}

func (s fileExceptionStore) ListExceptions(context.Context) (api.ExceptionList, error) {
	exceptions, err := allowfile.Load(s.settings.LocateAllowFile())
	return api.ExceptionList{Exceptions: append([]event.Exception{}, exceptions...)}, err
}

func (s fileExceptionStore) RemoveException(_ context.Context, id string) (api.ExceptionChange, error) {
	path := s.settings.LocateAllowFile()
	x, err := allowfile.Remove(path, id)
	return api.ExceptionChange{Exception: x, File: path}, err
}
