package client

import (
	"context"
	"encoding/json/v2"
	"net/url"
	"strconv"
	"time"

	"sluice/api"
)

// SearchRestricted returns up to limit restricted sessions whose cause matches
// filter. cursor is empty or the NextCursor of the previous page. It needs the
// operator's token.
func (c *Client) SearchRestricted(ctx context.Context, filter api.Filter, cursor string, limit int) (api.Restricted, error) {
	return getJSON[api.Restricted](ctx, c, "/v1/sessions?"+encodeSearch(filter, cursor, limit))
}

// SearchDecisions is [Client.SearchRestricted] for the entries of the audit log.
func (c *Client) SearchDecisions(ctx context.Context, filter api.Filter, cursor string, limit int) (api.DecisionPage, error) {
	return getJSON[api.DecisionPage](ctx, c, "/v1/decisions?"+encodeSearch(filter, cursor, limit))
}

// GetFilteredReport is [Client.GetReport] for the decisions that filter selects.
func (c *Client) GetFilteredReport(ctx context.Context, since time.Time, filter api.Filter) (api.Report, error) {
	return getJSON[api.Report](ctx, c, "/v1/report?since="+since.UTC().Format(time.RFC3339)+"&"+encodeSearch(filter, "", 1))
}

// encodeSearch returns the query string of a search.
func encodeSearch(filter api.Filter, cursor string, limit int) string {
	parameters := url.Values{
		"search": {filter.Search}, "agent": {filter.Agent}, "rule": {filter.Rule}, "tool": {filter.Tool}, "action": {string(filter.Action)},
		"content": {filter.Content}, "monitored": {strconv.FormatBool(filter.Monitored)}, "cursor": {cursor}, "limit": {strconv.Itoa(limit)},
	}
	if !filter.Until.IsZero() {
		parameters.Set("until", filter.Until.Format(time.RFC3339Nano))
	}
	return parameters.Encode()
}

// ReleaseMatching releases the sessions that request selects, in as many HTTP
// requests as that takes. After an error, the result has the counts of those
// that succeeded. It needs the operator's token.
func (c *Client) ReleaseMatching(ctx context.Context, request api.BulkReleaseRequest) (total api.BulkRelease, err error) {
	for {
		body, err := json.Marshal(request)
		if err != nil {
			return total, err
		}
		result, err := postBulkRequest[api.BulkRelease](ctx, c, "/v1/sessions/release", body)
		if err != nil {
			return total, err
		}
		result.Restricted += total.Restricted
		result.Unrestricted += total.Unrestricted
		if result.Remaining == 0 {
			return result, nil
		}
		total, request.Filter.Until = result, result.Until
	}
}
