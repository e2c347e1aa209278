package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/internal/config"
	"sluice/internal/console"
	"sluice/internal/service"
)

func newServeCommand(a *app) *cobra.Command {
	var isOnDemand bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve gateways over HTTP, standalone or in a fleet on Kafka",
		Long: `Serve evaluates the events that are posted to /v1/events, and shows a dashboard.

Standalone, it keeps its state and two tokens in the state directory. With
--brokers it consumes events from Kafka and writes decisions there, and any
instance answers for any session.

It reloads the rules, policy, exceptions, keys and certificate when their files
change, and on SIGHUP. SIGTERM ends it once the open requests are answered.`,
		Example: `  sluice serve
  sluice serve --state /var/lib/sluice --rules my-rules/
  sluice serve --brokers kafka-1:9092,kafka-2:9092 --listen :7700 --tls-cert tls.crt --tls-key tls.key`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reloads := make(chan os.Signal, 1)
			signal.Notify(reloads, syscall.SIGHUP)
			signal.Ignore(syscall.SIGPIPE) // whoever started the service may stop reading its output
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends it at once
			go adjustMemoryLimit(ctx)
			stdout, stderr := console.NewNonBlockingWriter(cmd.OutOrStdout()), console.NewNonBlockingWriter(cmd.ErrOrStderr())
			defer stdout.Stop()
			defer stderr.Stop()
			return service.Run(ctx, service.Config{
				Version: getVersion(), Settings: a.settings, Reload: a.reloadSettings, Reloads: reloads,
				OnDemand: isOnDemand, LoadNamed: a.newNamedSettingsLoader(isOnDemand),
				Log:       stderr,
				Listening: func(url string) { fmt.Fprintln(stdout, "listening on", url) },
			})
		},
	}
	flags := cmd.Flags()
	s := &a.settings.Service
	flags.StringVar(&s.Listen, "listen", s.Listen, "the HTTP `address`; port 0 takes a free one")
	flags.StringVar(&s.TLSCert, "tls-cert", s.TLSCert, "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&s.TLSKey, "tls-key", s.TLSKey, "the certificate's key `file`")
	flags.BoolVar(&s.AllowPlaintext, "allow-plaintext", s.AllowPlaintext, "serve plain HTTP off loopback, behind a proxy that adds TLS")
	flags.BoolVar(&isOnDemand, "on-demand", false, "run for adapters, which name their own settings")
	_ = flags.MarkHidden("on-demand") // the flag exists
	a.addStateFlag(flags)
	a.addPipelineFlags(flags)
	a.addKafkaFlags(flags)
	a.addAllFlag(flags)
	return cmd
}

// newNamedSettingsLoader returns the function that reads the settings that a request
// names. The file and variables of a service that is started on demand are those of
// one adapter, so other requests do not inherit them.
func (a *app) newNamedSettingsLoader(isOnDemand bool) func(api.NamedSettings) (*config.Settings, error) {
	return func(named api.NamedSettings) (settings *config.Settings, err error) {
		if isOnDemand {
			settings, err = config.LoadNamed("", a.settings.State, nil, named)
		} else {
			settings, err = a.loadNamedSettings(named)
		}
		if err != nil {
			return nil, err
		}
		settings.State = a.settings.State // the directory that the file guard protects
		return settings, nil
	}
}
