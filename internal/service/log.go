package service

import (
	"context"
	"log/slog"
	"time"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/console"
	"sluice/internal/service/metrics"
)

// errorLogIntervalSeconds is the rate limit for logging each kind of error.
const errorLogIntervalSeconds = 10

// sanitizeLogAttr replaces session IDs by pseudonyms if that is configured, and
// escapes the characters that JSON permits and a terminal would interpret.
func (s *service) sanitizeLogAttr(groups []string, a slog.Attr) slog.Attr {
	if redact := s.current.Load().redactSessionID; redact != nil {
		a = redact(groups, a)
	}
	if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
		a.Value = slog.StringValue(console.EscapeLine(a.Value.String()))
	}
	return a
}

// reportDecisions counts and logs a batch of this instance's decisions.
func (s *service) reportDecisions(records []event.Record, findings []gate.Findings) {
	s.metrics.CountDecisions(records, findings)
	for i := range records {
		d := &findings[i].Decision
		level := slog.LevelDebug // the audit log records them all
		if d.Kind == event.Release {
			level = slog.LevelInfo
		}
		if !d.Routine() && level >= s.level.Level() {
			s.log.Log(context.Background(), level, "decision", "session", d.Session, "agent", d.Agent, "tool", d.Tool,
				"kind", d.Kind.String(), "action", string(d.Action), "reason", string(d.Reason))
		}
	}
}

// reportError counts every error, but logs each kind at most once per interval,
// because the log may be on the disk that is full.
func (s *service) reportError(kind, message string, err error) {
	s.metrics.CountError(kind)
	period := time.Now().Unix() / errorLogIntervalSeconds
	if last, _ := s.lastLoggedInterval.Swap(kind, period); last != period {
		s.log.Error(message, "error", err)
	}
}

func (s *service) reportAuditError(err error) {
	s.reportError(metrics.AuditError, "audit log entries were dropped", err)
}
