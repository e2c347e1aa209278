package service

import (
	"context"
	"fmt"
	"time"

	"sluice/api"
	"sluice/event"
	"sluice/internal/allowfile"
	"sluice/internal/service/httpapi"
	"sluice/internal/service/search"
)

// An exceptionStore implements [httpapi.ExceptionStore] on the service's allow file.
type exceptionStore struct {
	*service
	backend backend
}

func (s exceptionStore) getPath() string { return s.current.Load().settings.LocateAllowFile() }

func (s exceptionStore) ListExceptions() ([]event.Exception, error) {
	return allowfile.Load(s.getPath())
}

func (s exceptionStore) AddException(ctx context.Context, x event.Exception) (api.ExceptionChange, error) {
	if err := s.checkRuleExists(ctx, x.Rule); err != nil {
		return api.ExceptionChange{}, err
	}
	x, err := allowfile.Add(s.getPath(), x)
	if err != nil {
		return api.ExceptionChange{}, err
	}
	change, err := s.applyChange("exception added", x)
	if err != nil {
		return change, err
	}
	if err := s.releaseFalseAlarms(ctx, &change); err != nil {
		return change, fmt.Errorf("exception %s is in effect, but add it again to release its sessions: %w", x.ID, err)
	}
	return change, nil
}

func (s exceptionStore) RemoveException(id string) (api.ExceptionChange, error) {
	x, err := allowfile.Remove(s.getPath(), id)
	if err != nil {
		return api.ExceptionChange{}, err
	}
	return s.applyChange("exception removed", x)
}

// checkRuleExists also accepts a rule that only the audit log knows: that of a
// sender's detector, or of the settings that an adapter names.
func (s exceptionStore) checkRuleExists(ctx context.Context, ruleID string) error {
	unknownErr := allowfile.CheckRuleExists(s.getPipeline(), ruleID)
	if unknownErr == nil {
		return nil
	}
	sources, err := s.backend.Sources(ctx)
	if err != nil {
		return err
	}
	entries, _, err := sources.Decisions.FindPage(ctx, search.Query{Filter: api.Filter{Rule: ruleID}, Limit: 1})
	if err != nil || len(entries) > 0 {
		return err
	}
	return unknownErr
}

// applyChange logs a change to x that is already in the file, and reloads.
func (s exceptionStore) applyChange(message string, x event.Exception) (api.ExceptionChange, error) {
	s.log.Info(message, "id", x.ID, "content", x.Content, "rule", x.Rule, "tool", x.Tool, "agent", x.Agent)
	change := api.ExceptionChange{Exception: x, File: s.getPath(), Fleet: s.isClustered()}
	if err := s.reloadSettings(); err != nil {
		return change, fmt.Errorf("%s is changed, but the settings did not reload: %w", change.File, err)
	}
	return change, nil
}

// releaseFalseAlarms releases the sessions that only change.Exception and other
// exceptions concern, and sets change.Released and change.Kept.
func (s exceptionStore) releaseFalseAlarms(ctx context.Context, change *api.ExceptionChange) error {
	release, err := httpapi.NewBulkRelease(ctx, s.backend)
	if err != nil {
		return err
	}
	selected, keptNames, err := release.Sources.SelectFalseAlarms(ctx, &change.Exception, s.getPipeline().IsExcepted)
	if err != nil {
		return err
	}
	released, kept, err := release.ReleaseSessions(ctx, selected, time.Time{})
	change.Released, change.Kept = appendNames(nil, released), appendNames(keptNames, kept)
	return err
}

func appendNames(names []string, sessions []search.Session) []string {
	for _, session := range sessions {
		names = append(names, session.Name)
	}
	return names
}
