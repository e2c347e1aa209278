package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
)

// A Fleet gives access to one set of Sluice's topics on one cluster. It is safe
// for concurrent use.
type Fleet struct {
	client Client
	config Config
	log    *slog.Logger
	// messageLimits maps each opened topic to its max.message.bytes, as an int.
	messageLimits sync.Map
}

// NewFleet validates config and returns a Fleet that owns client: [Fleet.Close]
// closes it. log may be nil.
func NewFleet(client Client, config Config, log *slog.Logger) (*Fleet, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	return &Fleet{client: client, config: config, log: log}, nil
}

// Close closes the client.
func (f *Fleet) Close() { f.client.Close() }

// errPermanent marks an error of this package that a retry cannot fix.
var errPermanent = errors.New("cannot continue")

// isPermanent reports whether the request that failed with err must not be retried.
func isPermanent(err error) bool {
	return errors.Is(err, ErrRefused) || errors.Is(err, ErrOutOfRange) || errors.Is(err, errPermanent)
}

// sleepContext waits for duration, and returns false if ctx ends first.
func sleepContext(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// retryWithBackoff calls attempt, with exponential backoff, until it succeeds, returns
// a permanent error, or ctx ends. It passes each retried error to onError, which may be nil.
func retryWithBackoff(ctx context.Context, onError func(error), attempt func() error) error {
	var last error
	for backoff := 20 * time.Millisecond; ; backoff = min(2*backoff, time.Second) {
		err := attempt()
		if err == nil || isPermanent(err) {
			return err
		}
		if ctx.Err() == nil && onError != nil {
			onError(err)
		}
		if ctx.Err() == nil || last == nil {
			last = err // more informative than the context's error
		}
		if !sleepContext(ctx, backoff) {
			return last
		}
	}
}

// runStartupStep retries attempt for at most ConnectTimeout. It prefixes errors with
// operation, and names the settings to check.
func (f *Fleet) runStartupStep(ctx context.Context, operation string, attempt func(context.Context) error) error {
	timeoutCtx, cancel := context.WithTimeout(ctx, f.config.ConnectTimeout)
	defer cancel()
	slowWarning := time.AfterFunc(3*time.Second, func() {
		f.log.Warn("still waiting for Kafka", "operation", operation, "brokers", f.config.Brokers)
	})
	defer slowWarning.Stop()
	err := retryWithBackoff(timeoutCtx, nil, func() error { return attempt(timeoutCtx) })
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrNoTopic):
		return fmt.Errorf(`%s: %w (check its name; "sluice serve" creates Sluice's own)`, operation, err)
	case isPermanent(err):
		return fmt.Errorf("%s: %w", operation, err)
	}
	return fmt.Errorf("%s: %w (check that Kafka runs at %s, and the kafka.tls and kafka.sasl settings)",
		operation, err, strings.Join(f.config.Brokers, ","))
}

// newWarningLogger returns a function that logs an error as a warning with message.
func (f *Fleet) newWarningLogger(message string) func(error) {
	return func(err error) { f.log.Warn(message, "error", err) }
}
