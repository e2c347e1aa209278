package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/input/chat"
	"sluice/internal/service/audit"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/metrics"
	"sluice/internal/service/search"
	"sluice/internal/service/store"
)

// standaloneBackend decides events in this process, and persists session state
// and the audit log in the state directory.
type standaloneBackend struct {
	*service
	store    *store.Store
	auditLog *audit.Log
}

// openStandaloneBackend opens or creates both databases in the state directory.
func openStandaloneBackend(s *service) (*standaloneBackend, error) {
	dir := s.settings.State
	if dir == "" {
		return nil, errors.New("the state directory is not set and there is no home directory: set --state")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	start := time.Now()
	auditPath := filepath.Join(dir, "audit.db")
	_, auditStatErr := os.Stat(auditPath)
	s.metrics.InitErrorCounters(metrics.LostStateError)
	factStore, err := store.Open(filepath.Join(dir, "facts.db"), store.Options{
		MustExist: auditStatErr == nil, // the audit log is created second
		OnLoss: func(err error) {
			s.reportError(metrics.LostStateError, "facts were lost: every session is restricted until its next user message, or until `sluice release --lost-state`", err)
		},
		OnUnlink: func(err error) { s.reportError(metrics.StoreError, "writing the facts again from the open file", err) },
	})
	if errors.Is(err, store.ErrInUse) {
		return nil, fmt.Errorf("a service is already running on %s: use that one, or set --state to another directory", dir)
	} else if err != nil {
		return nil, err
	}
	s.metrics.SetRestoreDuration(time.Since(start))
	auditLog, err := audit.OpenDisposable(auditPath, s.settings.Service.AuditBytes(), func(err error) {
		s.reportError(metrics.AuditError, "the audit log is damaged: moving it to audit.db.damaged, and starting an empty one", err)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w (no restriction is lost if you move this file away)", err), factStore.Close())
	}
	return &standaloneBackend{s, factStore, auditLog}, nil
}

func (b *standaloneBackend) run(ctx context.Context) error {
	b.auditLog.Run(ctx, b.reportAuditError)
	return nil
}

func (*standaloneBackend) newLinkLog() chat.LinkLog { return nil }

func (b *standaloneBackend) close() error {
	if err := b.auditLog.Close(); err != nil {
		b.reportAuditError(err)
	}
	return b.store.Close()
}

func (b *standaloneBackend) countRestrictedSessions() int { return b.store.CountRestrictedSessions() }

// Ready returns the error of the store's last write, if it failed, or a recent
// deletion or damage of its file.
func (b *standaloneBackend) Ready() error { return b.store.Err() }

// Judge appends one decision per record to decisions. It returns only after
// the facts behind them are on disk; a failed write yields an error decision.
func (b *standaloneBackend) Judge(_ context.Context, records []event.Record, from httpapi.Sender, decisions []event.Decision) []event.Decision {
	start := time.Now()
	findings := make([]gate.Findings, len(records))
	receipts := make([]store.Receipt, len(records))
	p, settingsErr := b.selectPipeline(from)
	if settingsErr != nil && !from.Operator { // an operator can still release a session
		for i := range records {
			records[i].DecodeError = &event.DecodeError{Reason: api.ReasonUnavailable, Detail: settingsErr.Error()}
		}
	}
	p.InspectRecords(records, findings)
	for i := range findings {
		f := &findings[i]
		if f.Decision.Time.IsZero() {
			f.Decision.Time.At = start
		}
		if !rejectUnauthorizedRelease(&f.Decision, f.DecodeError, from) {
			receipts[i] = b.store.Decide(f)
		}
	}
	for i := range findings {
		d := &findings[i].Decision
		if err := receipts[i].Wait(); err != nil {
			b.reportError(metrics.StoreError, "facts could not be stored", err)
			*d = httpapi.NewUnavailableDecision(*d, "the session's state could not be stored: see the service's log")
		}
		b.auditLog.Record(time.Now(), d)
		decisions = append(decisions, *d)
	}
	b.reportDecisions(records, findings)
	b.metrics.ObserveDecisionLatency(time.Since(start))
	return decisions
}

// Session returns the state of session id and up to limit of its audit entries.
func (b *standaloneBackend) Session(_ context.Context, id string, limit int) (api.Session, error) {
	cause, causeErr := b.store.GetCause(id)
	timeline, err := b.auditLog.GetTimeline(id, limit)
	return api.Session{Session: id, Restricted: b.store.IsRestricted(id), Cause: cause, Timeline: timeline}, errors.Join(causeErr, err)
}

// Sources returns the store's restrictions and the audit log.
func (b *standaloneBackend) Sources(context.Context) (search.Sources, error) {
	sources, err := b.auditLog.GetSources()
	loss, lossErr := b.store.GetLoss()
	sources.Causes, sources.RestrictedCount, sources.LostState = b.store.NewCauseSource(), b.store.CountRestrictedSessions(), loss
	return sources, errors.Join(err, lossErr)
}

// AcceptLostState implements [httpapi.LostStateAcceptor].
func (b *standaloneBackend) AcceptLostState() (bool, error) {
	wasRestricted, err := b.store.AcceptLoss()
	if wasRestricted {
		b.log.Info("the operator lifted the restriction of every session")
	}
	return wasRestricted, err
}

// Report aggregates the audit log from since until now.
func (b *standaloneBackend) Report(ctx context.Context, since time.Time, filter api.Filter) (api.Report, error) {
	return b.auditLog.BuildFilteredReport(ctx, since, time.Now(), filter)
}
