package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"sluice/api"
	"sluice/event"
	"sluice/internal/service/search"
)

const maxPageEntries = 10_000

// parseQuery parses the parameters that /v1/sessions and /v1/decisions share.
func parseQuery(parameters url.Values) (query search.Query, err error) {
	query.Filter = api.Filter{
		Search: parameters.Get("search"), Agent: parameters.Get("agent"), Rule: parameters.Get("rule"),
		Tool: parameters.Get("tool"), Content: parameters.Get("content"), Action: event.Action(parameters.Get("action")),
	}
	limit, monitored, until := cmp.Or(parameters.Get("limit"), "100"), cmp.Or(parameters.Get("monitored"), "false"), parameters.Get("until")
	if query.Limit, err = strconv.Atoi(limit); err != nil || query.Limit < 1 || query.Limit > maxPageEntries {
		return query, requestError(fmt.Sprintf("limit must be from 1 to %d, got %.40q", maxPageEntries, limit))
	}
	if query.Filter.Monitored, err = strconv.ParseBool(monitored); err != nil {
		return query, requestError(fmt.Sprintf("monitored must be true or false, got %.40q", monitored))
	}
	if until != "" && query.Filter.Until.UnmarshalText([]byte(until)) != nil {
		return query, requestError(fmt.Sprintf("until must be a time in RFC 3339, got %.40q", until))
	}
	if query.Before, err = search.DecodeCursor(parameters.Get("cursor")); err != nil {
		return query, requestError(fmt.Sprintf("cursor must be the next_cursor of a response, got %.40q", parameters.Get("cursor")))
	}
	return query, nil
}

// prepareSearch returns the query in r's URL and the sources to run it on.
func (s *server) prepareSearch(r *http.Request) (search.Query, search.Sources, error) {
	query, err := parseQuery(r.URL.Query())
	if err != nil {
		return query, search.Sources{}, err
	}
	sources, err := s.Backend.Sources(r.Context())
	return query, sources, err
}

func (s *server) listRestricted(r *http.Request, _ callerRole) (any, error) {
	query, sources, err := s.prepareSearch(r)
	if err != nil {
		return nil, err
	}
	page := api.Restricted{Total: sources.RestrictedCount, LostState: sources.LostState}
	page.Sessions, page.NextCursor, err = sources.Causes.FindPage(r.Context(), query)
	return page, err
}

func (s *server) listDecisions(r *http.Request, _ callerRole) (any, error) {
	query, sources, err := s.prepareSearch(r)
	if err != nil {
		return nil, err
	}
	var page api.DecisionPage
	page.Decisions, page.NextCursor, err = sources.Decisions.FindPage(r.Context(), query)
	return page, err
}
