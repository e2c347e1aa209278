package seal

import (
	"log/slog"
	"slices"
)

const pseudonymLabel = "sluice/v1/pseudonym"

// Pseudonym returns a keyed hash of id: "p_" and 32 hex digits. It stays the
// same when keys are rotated or retired. The ring must not be nil.
func (r *Ring) Pseudonym(id string) string {
	mac := r.pseudonyms.computeMAC([]byte(id))
	return "p_" + string(mac[:32])
}

// Pseudonymize returns a function for [slog.HandlerOptions.ReplaceAttr] that
// replaces the values of the named attributes, in any group, by pseudonyms.
func (r *Ring) Pseudonymize(names ...string) func(groups []string, a slog.Attr) slog.Attr {
	return func(_ []string, a slog.Attr) slog.Attr {
		if !slices.Contains(names, a.Key) {
			return a
		}
		if id := a.Value.String(); id != "" {
			return slog.String(a.Key, r.Pseudonym(id))
		}
		return a
	}
}
