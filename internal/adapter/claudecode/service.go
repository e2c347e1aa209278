package claudecode

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/adapter"
	"sluice/internal/fileio"
)

// A Service is the source of the hook's decisions.
type Service struct {
	adapter.LocalService
	// URL is the address of an external service. If it is empty, the local
	// service is started on demand.
	URL string
}

// sendRequest calls request with a client. If that fails and URL is empty, it
// starts the local service and retries once.
func (s *Service) sendRequest(ctx context.Context, request func(*client.Client) error) error {
	attempt := func() error {
		c, err := s.NewClient()
		if err != nil {
			return err
		}
		c.Unscanned = s.newMarkerStore()
		return request(c)
	}
	if err := attempt(); err == nil || s.URL != "" || ctx.Err() != nil {
		return err
	}
	if _, err := s.Start(ctx); err != nil {
		return err
	}
	return attempt()
}

func (s *Service) requestDecision(ctx context.Context, e client.Event) (decision event.Decision, err error) {
	err = s.sendRequest(ctx, func(c *client.Client) (err error) {
		decision, err = c.Send(ctx, e)
		return err
	})
	return decision, err
}

// replayEvents sends past events of session, as JSON Lines. A restriction that the
// session had before them stays, even if one of them is a user's message.
func (s *Service) replayEvents(ctx context.Context, session string, events []byte) error {
	return s.sendRequest(ctx, func(c *client.Client) error {
		before, err := c.GetSession(ctx, session)
		if err != nil {
			return err
		}
		decisions, err := c.PostEvents(ctx, events)
		if err != nil {
			return err
		}
		for _, d := range decisions {
			if d.Reason == api.ReasonUnavailable {
				return errors.New(d.Detail)
			}
		}
		if before.Restricted && !decisions[len(decisions)-1].Restricted {
			return c.Unscanned.AddMarker(session)
		}
		return nil
	})
}

func (s *Service) newMarkerStore() markerStore {
	return markerStore{directory: filepath.Join(s.StateDirectory, Host, "unscanned")}
}

// A markerStore is a [client.UnscannedStore] with one empty file per session,
// since each run of the hook is a new process. The file names are a stored format.
type markerStore struct{ directory string }

func (m markerStore) buildPath(session string) string {
	return filepath.Join(m.directory, hashName(session))
}

func (m markerStore) AddMarker(session string) error {
	return fileio.ReplacePrivateFile(m.buildPath(session), nil)
}

func (m markerStore) FindMarker(session string) (remove func(), found bool) {
	path := m.buildPath(session)
	_, err := os.Stat(path)
	// A marker that cannot be removed only restricts the session again.
	return func() { _ = os.Remove(path) }, err == nil
}
