package event_test

import (
	"slices"
	"strings"
	"testing"

	"sluice/event"
)

// Stored hashes depend on these exact forms.
func TestDestinationScopes(t *testing.T) {
	for canonical, expected := range map[string]string{
		event.CanonicalURL("WWW.A.B.example.", "/X/./%79/"): "web:a.b.example/x/y web:a.b.example/x web:a.b.example web:b.example",
		event.CanonicalURL("203.0.113.9", ""):               "web:203.0.113.9",
		event.CanonicalURL("[2001:DB8:0::1]", "/"):          "web:2001:db8::1",
		event.CanonicalEmail("Pay+x", "Evil.example."):      "mail:pay+x@evil.example mail:pay@evil.example",
		event.CanonicalAccount("GB29 NWBK-6016"):            "account:gb29nwbk6016",
		event.CanonicalNumber("+44 20 7946 0958"):           "number:079460958",
		event.CanonicalNumber("4111 1111 1111 1234"):        "number:4111111111111234",
	} {
		if got := strings.Join(slices.Collect(event.Destination{Canonical: canonical}.Scopes()), " "); got != expected {
			t.Errorf("got %s, expected %s", got, expected)
		}
	}
}

func TestDestinationScopesAreFew(t *testing.T) {
	d := event.Destination{Canonical: event.CanonicalURL(strings.Repeat("a.", 500)+"example", strings.Repeat("/a", 500))}
	if scopes := slices.Collect(d.Scopes()); len(scopes) > 24 || scopes[len(scopes)-1] != "web:a.example" {
		t.Errorf("%d scopes, the last %s", len(scopes), scopes[len(scopes)-1])
	}
}

func TestDestinationKindAndHost(t *testing.T) {
	for _, c := range []struct {
		canonical string
		kind      event.DestinationKind
		host      string
	}{
		{event.CanonicalURL("WWW.A.example", "/x@y/z"), event.DestinationURL, "a.example"},
		{event.CanonicalURL("[2001:DB8::1]", ""), event.DestinationURL, "2001:db8::1"},
		{event.CanonicalEmail("pay+x", "B.example."), event.DestinationEmail, "b.example"},
		{event.CanonicalAccount("GB29 NWBK"), event.DestinationAccount, ""},
		{event.CanonicalNumber("555 010 1111"), event.DestinationNumber, ""},
	} {
		d := event.Destination{Canonical: c.canonical}
		if d.Kind() != c.kind || d.Host() != c.host {
			t.Errorf("%s: kind %q and host %q, expected %q and %q", c.canonical, d.Kind(), d.Host(), c.kind, c.host)
		}
	}
}
