package destination

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/event"
)

const (
	maxAuthorityLength = 1024
	maxPathLength      = 2048
	maxNestedURLs      = 3 // URLs inside one URL, as proxies and archives have them
)

// parseEmail adds the word text[start:end], which contains an at sign, if it is
// an e-mail address. It reports whether it is one.
func (f *finder) parseEmail(start, end int) bool {
	atIndex := start + bytes.LastIndexByte(f.text[start:end], '@')
	start += bytes.LastIndexByte(f.text[start:atIndex], '@') + 1
	local := bytes.TrimLeft(f.text[start:atIndex], ".-_+")
	domain := bytes.TrimRight(f.text[atIndex+1:f.skipClass(atIndex+1, alphanumeric|dot|hyphen)], ".-")
	if len(local) == 0 || !isHost(domain) {
		return false
	}
	f.addAddress(event.CanonicalEmail(string(local), string(domain)), start, end, true)
	if f.getByteAt(end) == ':' || f.getByteAt(end) == '/' || bytes.Contains(f.text[max(start-32, 0):start], []byte("ssh ")) {
		f.addURL(atIndex+1, atIndex+1+len(domain), false) // a login, as in user@host:path
	}
	return true
}

// parseAuthority adds the URL whose authority starts at start, after "://", and
// returns the end offset of its host.
func (f *finder) parseAuthority(start int) int {
	end := start
	for limit := start + maxAuthorityLength; end < limit && (byteClasses[f.getByteAt(end)] != 0 || isOneOf(f.getByteAt(end), ":%")); {
		end++
	}
	start += bytes.LastIndexByte(f.text[start:end], '@') + 1
	if f.getByteAt(start) == '[' {
		end = start + 1 + bytes.IndexByte(f.text[start:min(start+48, len(f.text))], ']')
	} else {
		end = f.skipClass(start, alphanumeric|dot|hyphen|symbol)
		f.parseInternationalHost(start, end, true)
		if !isHost(f.text[start:end]) {
			end = f.skipInternationalHost(end)
		}
	}
	if len(bytes.Trim(f.text[start:end], ".[]")) > 0 {
		f.addURL(start, end, f.getByteAt(end) != '%')
	}
	return end
}

// skipInternationalHost returns the end of a host name that continues with
// non-ASCII letters at offset.
func (f *finder) skipInternationalHost(offset int) int {
	for {
		r, size := utf8.DecodeRune(f.text[offset:])
		if r < utf8.RuneSelf || !unicode.IsLetter(r) {
			return offset
		}
		offset = f.skipClass(offset+size, alphanumeric|dot|hyphen)
	}
}

// parseBareHost adds the dotted word text[start:end], which has no scheme, if
// it is a host. It reports whether it is one.
func (f *finder) parseBareHost(start, end int) bool {
	for start < end && byteClasses[f.text[start]]&alphanumeric == 0 {
		start++
	}
	for end > start && byteClasses[f.text[end-1]]&alphanumeric == 0 {
		end--
	}
	if !isHost(f.text[start:end]) {
		return false
	}
	f.addURL(start, end, f.isLikelyHost(strings.ToLower(string(f.text[start:end])), start, end))
	return true
}

// isLikelyHost reports whether text[start:end], which has no scheme, is meant as
// a host rather than a file or a field. host is its lower-case ASCII form.
func (f *finder) isLikelyHost(host string, start, end int) bool {
	tld := host[strings.LastIndexByte(host, '.')+1:]
	isCommon := strings.HasPrefix(host, "www.") || byteClasses[tld[0]] == digit || slices.Contains(commonTLDs, tld) ||
		len(tld) == 2 && !slices.Contains(ambiguousTLDs, tld)
	hasPath := f.getByteAt(end) == '/' && byteClasses[f.getByteAt(end+1)] != 0 && tld != "js"
	inPath := isOneOf(f.getByteAt(start-1), `/\@%`) && !isOneOf(f.getByteAt(start-2), "/")
	return (isCommon || hasPath) && !inPath && f.getByteAt(end) != '('
}

// isHost reports whether name is an IPv4 address, or a dotted name whose last
// label could be a top-level domain.
func isHost(name []byte) bool {
	name = bytes.TrimRight(name, ".")
	lastDot := bytes.LastIndexByte(name, '.')
	if lastDot <= 0 {
		return false
	}
	tld := name[lastDot+1:]
	if classifyBytes(tld) == digit && bytes.Count(name, []byte(".")) == 3 {
		_, err := netip.ParseAddr(string(name))
		return err == nil
	}
	return len(tld) >= 2 && (classifyBytes(tld)&^letter == 0 || bytes.HasPrefix(tld, []byte("xn--")))
}

// addURL adds the host text[start:end] with the path that follows it, in each
// spelling. Only the normalized one can be taintable.
func (f *finder) addURL(start, end int, taintable bool) {
	inside := start < f.urlEnd
	hosts, pathStart := event.ListHostSpellings(string(f.text[start:end])), f.skipClass(end, dot)
	if f.getByteAt(pathStart) == ':' {
		pathStart = f.skipClass(pathStart+1, digit)
	}
	if f.getByteAt(pathStart) == '\\' { // a slash to a browser, but likelier an escape
		for _, host := range hosts {
			f.addAddress(event.CanonicalURL(host, f.parsePath(pathStart)), start, end, false)
		}
	}
	path := ""
	f.nestedURLCount++
	if f.getByteAt(pathStart) == '/' && (!inside || f.nestedURLCount <= maxNestedURLs) {
		path = f.parsePath(pathStart)
	}
	if path != "" {
		end = pathStart + len(path)
	}
	for i, host := range hosts {
		canonical := event.CanonicalURL(host, path)
		f.addAddress(canonical, start, end, taintable && i == 0 && (strings.Contains(canonical, "/") || !isSharedHost(canonical)))
	}
	if !inside {
		f.urlEnd, f.nestedURLCount = end, 0
	}
}

// parsePath returns the URL path at start. It stops at any punctuation that may
// separate a URL from the following text. Stopping early is safe: results and
// calls are parsed alike, and a shorter path covers the longer one.
func (f *finder) parsePath(start int) string {
	end := start + 1
	for limit := min(start+maxPathLength, len(f.text)); end < limit; {
		r, size := utf8.DecodeRune(f.text[end:])
		if r < utf8.RuneSelf && byteClasses[r] == 0 && !isOneOf(byte(r), "/%~:=") || r >= utf8.RuneSelf && !f.continuesPath(r, end) {
			break
		}
		end += size
	}
	return string(bytes.TrimRight(f.text[start:end], ".:_-"))
}

// continuesPath reports whether the non-ASCII rune r at offset is part of a
// path. It excludes the words that follow a URL without a space in Chinese,
// Japanese and Korean.
func (f *finder) continuesPath(r rune, offset int) bool {
	return unicode.In(r, unicode.L, unicode.M) && (r < firstIdeographic || byteClasses[f.text[offset-1]]&alphanumeric == 0)
}
