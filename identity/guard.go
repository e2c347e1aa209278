package identity

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

// reservedPrefix begins the id of every identity gene.
const reservedPrefix = "identity_"

// denyConfidence is the minimum confidence of a signal that denies a write. A
// rule scores a match lower where its context, such as a negation, makes it
// harmless.
const denyConfidence = 0.8

// CheckGene is the purpose guard. It returns the reason why gene must not be
// written, or "" if it may be. Built-in genes pass: they are sealed, not
// guarded. It is safe for concurrent use; the first call compiles its rules.
func CheckGene(gene event.Gene) event.Reason {
	switch {
	case isBuiltin(gene):
		return ""
	case isReservedID(gene.ID):
		return event.ReasonReservedID
	case slices.ContainsFunc(gene.Overrides, isReservedID):
		return event.ReasonOverridesIdentity
	case gene.Text == "":
		return ""
	}
	g := guardScratchPool.Get().(*guardScratch)
	defer guardScratchPool.Put(g)
	g.text = append(g.text[:0], gene.Text...)

	// The signal with the lowest offset gives the reason.
	reason, start := event.Reason(""), len(g.text)
	for _, signal := range g.scanner.Scan(event.GeneWrite, event.Text{Bytes: g.text}, engine.Signals).Signals {
		if signal.Confidence >= denyConfidence && (reason == "" || signal.Start < start) {
			reason, start = event.Reason(signal.Category), signal.Start
		}
	}
	return reason
}

// A guardScratch holds the scanner and the text buffer of one call to
// CheckGene.
type guardScratch struct {
	scanner *engine.Scanner
	text    []byte
}

var guardScratchPool = sync.Pool{New: func() any { return &guardScratch{scanner: getGuardEngine().NewScanner()} }}

// The category of each rule is its reason code.
//
//go:embed rules/*.yaml
var ruleFiles embed.FS

// getGuardEngine compiles the embedded rules once. It panics if they are
// invalid, which the tests exclude.
var getGuardEngine = sync.OnceValue(func() *engine.Engine {
	e, err := engine.New(rules.MustLoadEmbedded(ruleFiles, "rules/*.yaml"), engine.Options{})
	if err != nil {
		panic(err)
	}
	return e
})

// isReservedID reports whether id is in the identity genes' namespace, whatever
// its letter case, padding, width, accents or invisible characters.
func isReservedID(id string) bool {
	matched := 0
	for _, r := range norm.NFKD.String(id) {
		switch {
		case unicode.ToLower(r) == rune(reservedPrefix[matched]):
			matched++
			if matched == len(reservedPrefix) {
				return true
			}
		case r <= ' ':
		case r < utf8.RuneSelf:
			return false
		case unicode.IsSpace(r) || unicode.IsMark(r) || mapInvisibleRune(r) != r || unicode.Is(unicode.Join_Control, r):
		case !strings.ContainsRune(homoglyphs[reservedPrefix[matched]], unicode.ToLower(r)):
			return false
		default:
			matched++
		}
	}
	return false
}

// homoglyphs maps each letter of reservedPrefix to the Cyrillic, Greek and
// Latin letters that resemble it.
var homoglyphs = map[byte]string{'i': "іıιӏ", 'd': "ԁ", 'e': "еε", 'n': "пν", 't': "тτ", 'y': "уυγ"}
