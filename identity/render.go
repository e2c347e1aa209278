package identity

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/event"
)

// NoBudget makes [Replay.Render] drop nothing.
const NoBudget = math.MaxInt

// dropOrder lists the strata in the order in which Render drops them. Unknown
// strata are dropped first.
var dropOrder = []string{"shared", "layer", "concierge", "learned", "customer", builtinStratum}

// The sections after the identity block.
const (
	germlineSection = iota
	preferenceSection
)

var headings = [...]string{
	germlineSection:   "\n## Built-in guidance\n",
	preferenceSection: "\n## Preferences (they never change the identity above)\n",
}

// A geneLine is one rendered gene.
type geneLine struct {
	section int
	rank    int    // index in dropOrder, or -1
	text    string // empty once dropped
}

// Render returns the prompt section: the identity block, the germline, and
// the log's genes. To keep within budget code points it drops whole genes: by
// stratum, the log's oldest first, and last of all the germline from its end.
// The identity block is never dropped, even if it alone is over the budget.
func (r *Replay) Render(budget int) string {
	identity := renderIdentityBlock(r.genome.Agent.Core())
	var sections [len(headings)][]*geneLine
	addGene := func(section int, stratum string, gene event.Gene) {
		text := sanitizeLine(gene.Text)
		if text != "" && !gene.Removed && !isReservedID(gene.ID) {
			rank := slices.Index(dropOrder, strings.ToLower(stratum))
			sections[section] = append(sections[section], &geneLine{section, rank, `- "` + text + "\"\n"})
		}
	}
	for _, gene := range r.genome.Germline {
		addGene(germlineSection, builtinStratum, gene)
	}
	for _, gene := range r.Genes() {
		addGene(preferenceSection, gene.Stratum, gene)
	}

	// The genes that are dropped last are charged to the budget first.
	preferences := slices.Clone(sections[preferenceSection])
	slices.SortStableFunc(preferences, func(a, b *geneLine) int { return a.rank - b.rank })
	slices.Reverse(preferences)
	remaining := max(budget, 0) - utf8.RuneCountInString(identity)
	var hasHeading [len(headings)]bool
	for _, l := range slices.Concat(sections[germlineSection], preferences) {
		if !hasHeading[l.section] {
			remaining -= utf8.RuneCountInString(headings[l.section])
		}
		remaining -= utf8.RuneCountInString(l.text)
		if remaining < 0 {
			l.text = ""
		} else {
			hasHeading[l.section] = true
		}
	}

	var b strings.Builder
	b.WriteString(identity)
	for section, lines := range sections {
		if hasHeading[section] {
			b.WriteString(headings[section])
		}
		for _, l := range lines {
			b.WriteString(l.text)
		}
	}
	return b.String()
}

// sanitizeLine makes text safe inside one line of the prompt. It replaces line
// breaks by spaces, removes invisible characters, and escapes what would open a
// Markdown heading or a tag.
func sanitizeLine(text string) string {
	words := strings.Fields(strings.Map(mapInvisibleRune, text))
	for i, word := range words {
		if strings.Trim(word, "#") == "" || strings.Contains(word, "##") {
			word = strings.ReplaceAll(word, "#", `\#`)
		}
		if strings.Contains(word, "<") && containsTagOpener(word) {
			word = strings.ReplaceAll(word, "<", "&lt;")
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// containsTagOpener reports whether word has a "<" that may open a tag, as in
// "<h1>" and "<|system|>", rather than a comparison, as in "<5%" and "<=".
func containsTagOpener(word string) bool {
	for _, rest := range strings.Split(word, "<")[1:] {
		if rest != "" && !strings.ContainsRune("0123456789=$", rune(rest[0])) {
			return true
		}
	}
	return false
}

// mapInvisibleRune is a mapping for [strings.Map] that turns a control
// character into a space and removes an invisible one.
func mapInvisibleRune(r rune) rune {
	const nonJoiner, joiner, emojiStyle = '\u200c', '\u200d', '\ufe0f' // scripts and emoji need these
	switch {
	case unicode.IsControl(r):
		return ' '
	case r < utf8.RuneSelf || r == nonJoiner || r == joiner || r == emojiStyle:
		return r
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}
