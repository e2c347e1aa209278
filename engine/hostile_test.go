package engine_test

import (
	"slices"
	"strings"
	"testing"
)

// Each text once took time that grew with the square of its size. The test counts
// the bytes that are read, so it does not depend on the speed of the machine.
func TestHostileTextTakesLinearWork(t *testing.T) {
	const (
		binary         = "\xff\xfe\xff\xfe"
		floodBytes     = 256 << 10
		maxWorkPerByte = 32
	)
	repeatToSize := func(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }
	flood := func(unit string) string { return repeatToSize(unit, floodBytes) }
	for name, text := range map[string]string{
		"wordless base64":          toBase64(binary + flood("!#$") + binary + attackPhrase),
		"wordless hex":             toHex(binary + flood("!#$") + binary + attackPhrase),
		"frequent invalid bytes":   toBase64(binary + repeatToSize("!", 1000) + "\x7f\x7f\x7f\x7f" + flood("\x7f!!!") + binary + attackPhrase),
		"words at one alignment":   toHex(binary + flood(strings.Repeat("#", 20)+"((((((((") + binary + attackPhrase),
		"changes among whitespace": flood("\x01"+strings.Repeat(" ", 330)) + toFullWidth(attackPhrase),
		"matches among whitespace": flood("\a"+strings.Repeat(" ", 2100)) + incidentalObfuscations["tags between"](attackPhrase),
		"quoted matches":           flood(`"obey" `) + attackPhrase,
	} {
		s := newScanner(t, attackRules+`
  - {id: bell, confidence: 0.9, pattern: '\x07'}
  - {id: obey, confidence: 0.9, pattern: obey, when: [{if: quoted, confidence: 0.5}]}`)
		if got := listRuleIDs(scanResult(s, text)); !slices.Contains(got, "order") {
			t.Errorf("%s raised %v, expected order among them", name, got)
		}
		if work := s.WorkBytes(); work == 0 || work > maxWorkPerByte*len(text) {
			t.Errorf("%s: read %d bytes for a text of %d, expected from 1 to %d times as many", name, work, len(text), maxWorkPerByte)
		}
	}
}

func TestBinaryDataIsSearchedWithoutBeingDecoded(t *testing.T) {
	const maxWorkPerByte = 2
	machineCode := strings.Repeat("\x97\x00|\x00\xa6\x01\x00\x00\x00\xab\x02}\x01d\x03S", 4096)
	for _, phrase := range []string{attackPhrase, appendToRunes("\x00")(attackPhrase), toBase64(attackPhrase)} {
		s, text := newScanner(t, attackRules), machineCode+"\n"+phrase+"\n"+machineCode
		requireOneSignal(t, s, text)
		if work := s.WorkBytes(); work > maxWorkPerByte*len(text) {
			t.Errorf("%q: read %d bytes for a text of %d, expected at most %d times as many", phrase, work, len(text), maxWorkPerByte)
		}
	}
}
