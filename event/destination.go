package event

import (
	"iter"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// A Destination is an address that data or money can be sent to.
//
// Hashes of canonical forms are stored, so the forms must never change.
type Destination struct {
	// Canonical is equal for every way of writing the destination. It is the
	// result of [CanonicalURL], [CanonicalEmail], [CanonicalAccount] or
	// [CanonicalNumber].
	Canonical string
	// Part is the index of the part of the text that contains the destination.
	Part int
	// Start and End are its byte offsets in that part. Both are 0 if unknown.
	Start, End int
}

// A DestinationKind is the type of a destination. A canonical form is the kind,
// a colon and the normalized address.
type DestinationKind string

// The kinds of destination.
const (
	DestinationURL     DestinationKind = "web"
	DestinationEmail   DestinationKind = "mail"
	DestinationAccount DestinationKind = "account" // an IBAN or a wallet
	DestinationNumber  DestinationKind = "number"  // a phone, card or account number
)

const (
	urlPrefix     = string(DestinationURL) + ":"
	emailPrefix   = string(DestinationEmail) + ":"
	accountPrefix = string(DestinationAccount) + ":"
	numberPrefix  = string(DestinationNumber) + ":"

	// These limits bound the number of scopes of one destination.
	maxPathSegments = 16
	maxHostLabels   = 8
)

// Kind returns the type of the destination.
func (d Destination) Kind() DestinationKind {
	kind, _, _ := strings.Cut(d.Canonical, ":")
	return DestinationKind(kind)
}

// Host returns the normalized host of a URL or the domain of an e-mail address.
// It returns "" for the other kinds.
func (d Destination) Host() string {
	switch d.Kind() {
	case DestinationURL:
		host, _, _ := strings.Cut(strings.TrimPrefix(d.Canonical, urlPrefix), "/")
		return host
	case DestinationEmail:
		return d.Canonical[strings.LastIndexByte(d.Canonical, '@')+1:]
	}
	return ""
}

// CanonicalURL returns the canonical form of urlPath on host, which also covers
// every path below it. Scheme, credentials, port, query and fragment are not
// part of it, and the path is truncated to 16 segments.
func CanonicalURL(host, urlPath string) string {
	if decoded, err := url.PathUnescape(urlPath); err == nil {
		urlPath = decoded
	}
	urlPath = path.Clean("/" + strings.ReplaceAll(urlPath, `\`, "/"))
	segmentCount := 0
	for i := range len(urlPath) {
		if urlPath[i] != '/' {
			continue
		}
		segmentCount++
		if segmentCount > maxPathSegments {
			urlPath = urlPath[:i]
			break
		}
	}
	return urlPrefix + trimHost(host) + strings.ToLower(strings.TrimSuffix(urlPath, "/"))
}

// trimHost returns host in lower case, without brackets, outer dots or a
// leading "www.", and an IPv6 address in its standard notation.
func trimHost(host string) string {
	host = strings.ToLower(strings.Trim(host, ".[]"))
	if strings.Contains(host, ":") {
		if addr, err := netip.ParseAddr(host); err == nil {
			return addr.Unmap().String()
		}
	}
	if rest, ok := strings.CutPrefix(host, "www."); ok && strings.Contains(rest, ".") {
		return rest
	}
	return host
}

// CanonicalEmail returns the canonical form of the e-mail address local@domain.
func CanonicalEmail(local, domain string) string {
	return emailPrefix + strings.ToLower(local+"@"+strings.TrimRight(domain, "."))
}

// CanonicalAccount returns the canonical form of an IBAN or a wallet address.
func CanonicalAccount(account string) string {
	return accountPrefix + strings.ToLower(filterRunes(account, isAlphanumeric))
}

// CanonicalNumber returns the canonical form of a phone, card or account
// number. A number that is short enough to be a phone number is reduced to its
// last nine digits, which do not depend on the dialling prefix.
func CanonicalNumber(number string) string {
	const maxPhoneDigits, subscriberDigits = 15, 9
	digits := filterRunes(number, isDigit)
	if len(digits) <= maxPhoneDigits {
		digits = digits[max(len(digits)-subscriberDigits, 0):]
	}
	return numberPrefix + digits
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAlphanumeric(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z' }

// filterRunes returns the runes of s for which keep is true.
func filterRunes(s string, keep func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, s)
}

// Scopes yields the destination's canonical form and then that of each wider
// destination that covers it: for a URL, its parent paths, its host and that
// host's parent domains; for an e-mail address with a +tag, the mailbox.
func (d Destination) Scopes() iter.Seq[string] {
	return func(yield func(string) bool) {
		for scope := d.Canonical; scope != "" && yield(scope); {
			scope = widenScope(scope)
		}
	}
}

// widenScope returns the next wider scope, or "" if there is none. An IP address
// and a domain of two labels have none.
func widenScope(scope string) string {
	if strings.HasPrefix(scope, emailPrefix) {
		plusIndex := strings.IndexByte(scope, '+')
		atIndex := strings.LastIndexByte(scope, '@')
		if plusIndex > len(emailPrefix) && plusIndex < atIndex {
			return scope[:plusIndex] + scope[atIndex:]
		}
		return ""
	}
	host, isURL := strings.CutPrefix(scope, urlPrefix)
	if !isURL {
		return ""
	}
	if parent, _, hasPath := strings.CutLast(scope, "/"); hasPath {
		return parent
	}
	labelCount := strings.Count(host, ".") + 1
	if labelCount <= 2 || isDigit(rune(host[len(host)-1])) {
		return ""
	}
	for range max(labelCount-maxHostLabels, 1) {
		_, host, _ = strings.Cut(host, ".")
	}
	return urlPrefix + host
}
