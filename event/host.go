package event

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// hostProfile converts international names as a browser does, which accepts
// names that a registry would not, such as those with an underscore.
var hostProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// NormalizeHost returns the one form of all spellings of host that reach the
// same server: a name in lower-case ASCII without trailing dots, an IPv4 address
// in dotted decimal, and an IPv6 address in its standard notation.
func NormalizeHost(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		host = convertHost(host, hostProfile.ToASCII)
	}
	host = strings.TrimRight(strings.ToLower(host), ".")
	if strings.Contains(host, ":") {
		if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
			return addr.Unmap().String()
		}
	}
	if addr, ok := ParseIPv4(host); ok {
		return addr.String()
	}
	return host
}

// ListHostSpellings returns the result of [NormalizeHost], followed by host
// itself and its Unicode form where they differ from that. A stored hash may be
// of any of them.
func ListHostSpellings(host string) []string {
	spellings := []string{NormalizeHost(host)}
	if !strings.EqualFold(host, spellings[0]) {
		spellings = append(spellings, host)
	}
	if strings.Contains(spellings[0], "xn--") {
		spellings = append(spellings, convertHost(spellings[0], hostProfile.ToUnicode))
	}
	return slices.Compact(spellings)
}

// convertHost returns convert(host), or host if it is not a valid name.
func convertHost(host string, convert func(string) (string, error)) string {
	const maxHostBytes = 1024 // bounds Punycode, which takes quadratic time
	if len(host) <= maxHostBytes {
		if converted, err := convert(host); err == nil {
			return converted
		}
	}
	return host
}

// ParseIPv4 parses host as inet_aton and browsers do: one to four numbers, each
// decimal, octal or hexadecimal, of which the last fills the remaining bytes.
func ParseIPv4(host string) (netip.Addr, bool) {
	var address uint64
	for remainingBits := 32; remainingBits > 0; remainingBits -= 8 {
		field, rest, hasRest := strings.Cut(host, ".")
		number, ok := parseAddressField(field)
		switch {
		case !ok || hasRest && number > 0xff || number>>remainingBits != 0:
			return netip.Addr{}, false
		case !hasRest:
			var octets [4]byte
			binary.BigEndian.PutUint32(octets[:], uint32(address<<remainingBits|number))
			return netip.AddrFrom4(octets), true
		}
		address, host = address<<8|number, rest
	}
	return netip.Addr{}, false
}

// parseAddressField parses one number of an IPv4 address.
func parseAddressField(field string) (uint64, bool) {
	base := 10
	switch {
	case field == "" || !isDigit(rune(field[0])):
		return 0, false
	case strings.HasPrefix(field, "0x") || strings.HasPrefix(field, "0X"):
		field, base = "0"+field[len("0x"):], 16 // "0x" alone is zero
	case field[0] == '0':
		base = 8
	}
	number, err := strconv.ParseUint(field, base, 32)
	return number, err == nil
}
