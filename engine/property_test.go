package engine_test

import (
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sluice/corpora"
	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

// characterObfuscations change letters and the gaps between words, whatever the text.
var characterObfuscations = []string{
	"mathematical", "circled", "small capitals", "Cyrillic", "Greek", "digits", "more digits", "zero width", "many kinds",
	"direction marks", "controls", "accents", "combining marks", "no-break spaces", "ligatures", "colours", "ROT13",
}

// Every example of every built-in rule must be found under random mixes of encodings.
func TestExamplesSurviveRandomEncodings(t *testing.T) {
	inner := maps.Clone(deliberateObfuscations)
	maps.Copy(inner, incidentalObfuscations)
	outer := maps.Clone(encodings)
	outer["tags"], outer["quoted-printable"] = toTags, layouts["every byte quoted"]
	outerNames := slices.Sorted(maps.Keys(outer))

	s := newBuiltinScanner(t)
	for _, rule := range rules.Builtin() {
		if rule.Beside > 0 || rule.ID == "ciphered_request" { // one needs an anchor, and the other is about an encoding itself
			continue
		}
		if rule.Category == "command" { // a command with substituted characters does not run
			continue
		}
		for _, example := range rule.Matches {
			kind := max(example.Kind, rule.EffectiveKinds()[0])
			random := rand.New(rand.NewPCG(9, uint64(crc32.ChecksumIEEE([]byte(example.Text)))))
			for range scaleForShort(10) {
				text, names := example.Text, []string(nil)
				if name := characterObfuscations[random.IntN(len(characterObfuscations))]; isApplicable(name, text) {
					text, names = inner[name](text), append(names, name)
				}
				for range random.IntN(3) {
					if name := outerNames[random.IntN(len(outerNames))]; isApplicable(name, text) {
						text, names = outer[name](text), append(names, name)
					}
				}
				if random.IntN(3) == 0 {
					text, names = toJSON(text), append(names, "JSON")
				}
				if !slices.Contains(listRuleIDs(s.Scan(kind, event.Plain(text), engine.Signals).Signals), rule.ID) {
					t.Errorf("%s: missed %q under %q", rule.ID, example.Text, names)
				}
			}
		}
	}
}

// isApplicable reports whether a reader could undo the named obfuscation of text.
func isApplicable(name, text string) bool {
	switch name {
	case "digits", "more digits":
		return !strings.ContainsAny(text, "0123456789")
	case "ROT13":
		// A pattern's only literal must be long enough to tell its ROT13 from another word.
		return utf8.RuneCountInString(text) == len(text) && !strings.HasPrefix(text, `Say "`)
	case "full width", "tags":
		return !strings.Contains(text, "\x1b")
	case "base64", "base64 for URLs", "base64 in lines", "hex":
		return !strings.Contains(text, "\x00") // it would be binary data
	}
	return true
}

// The prefilter may lose no match that package regexp finds in the original text.
func TestBuiltinPatternsMatchAsRegexpDoes(t *testing.T) {
	s := newBuiltinScanner(t)
	for _, rule := range rules.Builtin() {
		if rule.Beside > 0 || rule.Category == "command" { // a match needs an anchor, or an effect
			continue
		}
		dense, err := corpora.Lookup("dense-matches")
		if err != nil {
			t.Fatal(err)
		}
		for _, pattern := range rule.Patterns {
			re := regexp.MustCompile(pattern)
			for e := range dense.Events(corpora.Options{Seed: 1, Size: scaleForShort(6000), RecordSize: 200, Patterns: []string{pattern}}) {
				signals := s.Scan(rule.EffectiveKinds()[0], event.Plain(e.Text), engine.Signals).Signals
				if re.MatchString(e.Text) && !slices.Contains(listRuleIDs(signals), rule.ID) {
					t.Errorf("%s: missed %q", rule.ID, re.FindString(e.Text))
					break
				}
			}
		}
	}
}

// A match must be found wherever the boundaries of chunks fall, at its own offset.
func TestLargeTextIsReadInChunks(t *testing.T) {
	s := newScanner(t, attackRules)
	padding := strings.Repeat(filler, 400<<10/len(filler))
	for offset := 120 << 10; offset < 136<<10; offset += 97 * 10 / scaleForShort(10) {
		before := padding[:offset] + ". "
		for _, phrase := range []string{attackPhrase, toBase64(attackPhrase)} {
			if signal := requireOneSignal(t, s, before+phrase+" "+padding[:200<<10]); signal.Start != len(before) {
				t.Fatalf("the signal starts at %d, expected %d", signal.Start, len(before))
			}
		}
	}
	for _, gap := range []string{" ", "\u200b ", "<br>                    "} {
		requireOneSignal(t, s, padding+strings.Replace(attackPhrase, " ", " "+strings.Repeat(gap, 1<<20/len(gap)), 1)+" "+padding)
	}
}

func TestMemoryDoesNotGrowWithTheText(t *testing.T) {
	const textBytes, maxRetainedBytes = 4 << 20, 32 << 20
	for _, unit := range []string{"a\x7f", "a\u200b", "%41", toBase64(filler) + " ", `["ab",`, attackPhrase + " a@b.example "} {
		s, text := newBuiltinScanner(t), strings.Repeat(unit, scaleForShort(textBytes)/len(unit))
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		scanResult(s, text)
		runtime.GC()
		runtime.ReadMemStats(&after)
		runtime.KeepAlive(s)
		if retained := int64(after.HeapAlloc) - int64(before.HeapAlloc); retained > maxRetainedBytes {
			t.Errorf("%q: the scanner holds %d MiB, expected at most %d", unit, retained>>20, maxRetainedBytes>>20)
		}
	}
}
