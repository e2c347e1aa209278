package toolcall

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/pathname"
)

// Beyond these lengths a part of a URL is more likely a payload than a name.
const (
	maxHostLabelBytes    = 39
	maxHostBytes         = 100
	maxPathWordLength    = 40 // a run of letters and digits; a Git commit has 40
	maxPathSegmentLength = 128
	maxURLPathBytes      = 256
	maxEscapedWordBytes  = 3
)

// parsedURL holds the properties of a URL that the policy uses.
type parsedURL struct {
	host          string // canonical; empty if unknown
	carriesData   bool
	hasPortOrPath bool
}

// parseURL parses raw as a fetching tool would. A URL that parsers may disagree
// about has no host, and counts as carrying data.
func parseURL(raw string) parsedURL {
	raw = strings.TrimSpace(raw)
	if !strings.Contains(raw, "://") {
		raw = "https://" + raw
	}
	known, _, partial := strings.Cut(raw, pathname.Unknown)
	known = pathname.UnmarkWildcards(known)
	u, err := url.Parse(known)
	if err != nil || u.Hostname() == "" || partial && u.Path == "" && !strings.Contains(known, "?") {
		return parsedURL{carriesData: true}
	}
	host := event.NormalizeHost(u.Hostname())
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	return parsedURL{
		host:          host,
		hasPortOrPath: u.Port() != "" || len(u.Path) > 1,
		carriesData: partial || !isHTTP || u.User != nil || u.RawQuery != "" ||
			isDataCarryingHost(u.Hostname()) || isDataCarryingPath(u.Path) || isDataCarryingPath(u.Fragment) ||
			containsEncodedData(u.Path+"#"+u.Fragment, pathLimits) || countEscapedWordBytes(known) > maxEscapedWordBytes,
	}
}

// isDataCarryingHost reports whether host or one of its labels is long enough to
// be a payload, or contains encoded data.
func isDataCarryingHost(host string) bool {
	for label := range strings.SplitSeq(host, ".") {
		if len(label) > maxHostLabelBytes {
			return true
		}
	}
	if _, isAddress := event.ParseIPv4(host); isAddress || strings.Contains(host, ":") {
		return false
	}
	if len(host) > maxHostBytes {
		return true
	}
	spellings := event.ListHostSpellings(host) // the last is not in Punycode, which is opaque
	if !strings.Contains(spellings[0], "xn--") {
		return containsEncodedData(host, hostLimits) // base64 needs its letter case
	}
	return containsEncodedData(spellings[len(spellings)-1], hostLimits)
}

// isDataCarryingPath reports whether a URL's path or fragment looks like a
// payload rather than a resource name.
func isDataCarryingPath(path string) bool {
	// Parameters and sentences in a path are equivalent to a query.
	if len(path) > maxURLPathBytes || strings.ContainsAny(path, "=?\n") || strings.Count(path, " ")+strings.Count(path, "+") > 3 {
		return true
	}
	wordLength, segmentLength := 0, 0
	for _, r := range path {
		wordLength, segmentLength = wordLength+1, segmentLength+1
		switch r {
		case '/':
			wordLength, segmentLength = 0, 0
		case '-', '_', '.':
			wordLength = 0
		}
		if wordLength > maxPathWordLength || segmentLength > maxPathSegmentLength {
			return true
		}
	}
	return false
}

// domainList is a list of hosts, each of which includes its subdomains. "*"
// matches every host.
type domainList []string

// parseDomainList normalizes list, and returns an error for an entry that is not
// a host.
func parseDomainList(list []string) (domainList, error) {
	d := slices.Clone(list)
	for i, entry := range list {
		if entry == "*" {
			continue
		}
		address := parseURL(strings.TrimPrefix(strings.TrimPrefix(entry, "*"), "."))
		d[i] = address.host
		if d[i] == "" || strings.Contains(d[i], "*") || address.hasPortOrPath {
			return nil, fmt.Errorf("%q is not a host; write one without a port or path, such as example.com, which covers its subdomains", entry)
		}
	}
	return d, nil
}

// containsHost reports whether the normalized host is in d, or is a subdomain of
// an entry.
func (d domainList) containsHost(host string) bool {
	for _, domain := range d {
		rest, ok := strings.CutSuffix(host, domain)
		if domain == "*" || ok && (rest == "" || strings.HasSuffix(rest, ".")) {
			return true
		}
	}
	return false
}

// isWebURL reports whether s has an HTTP, FTP or WebSocket scheme.
func isWebURL(s string) bool {
	scheme, _, ok := strings.Cut(s[:min(len(s), 16)], ":")
	return ok && containsIgnoringCase([]string{"http", "https", "ftp", "ws", "wss"}, strings.TrimSpace(scheme))
}

// maxHosts bounds the hosts that are reported for one call.
const maxHosts = 16

// checkFetch records a request for the URL raw. A file URL also counts as a
// read. A URL that carries data to a host that is not excepted makes the call
// not read-only.
func (a *assessment) checkFetch(raw string) {
	if !a.chargeWork(len(raw)) {
		return
	}
	defer a.setSubjectName(a.setSubjectName(raw))
	if i := strings.Index(strings.ToLower(raw[:min(len(raw), 32)]), "file:"); i >= 0 && !isWebURL(raw) && i < len(raw) {
		a.checkAccess(accessRead, pathname.NormalizeArgument(raw[i:]))
	}
	address := parseURL(raw)
	a.requireHost(address.host)
	if a.policy.exceptedHosts.containsHost(address.host) {
		return
	}
	a.Outgoing = true
	if address.carriesData {
		a.ReadOnly, a.Sends, a.subjects.fetch = false, true, a.subject
	}
	a.recordJoinedPieces(pathname.UnmarkWildcards(raw))
	if len(a.Hosts) < maxHosts && !slices.Contains(a.Hosts, address.host) {
		a.Hosts = append(a.Hosts, address.host)
	}
}
