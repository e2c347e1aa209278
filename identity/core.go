package identity

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"sluice/event"
)

// maxCoreLength is the maximum length of the identity block with its heading,
// in UTF-16 code units and therefore also in code points.
const maxCoreLength = 600

// An Agent is the fields from which the identity core is built.
type Agent struct {
	ID              string   `json:"id"`
	Name            string   `json:"name"`
	Category        string   `json:"category"`
	Description     string   `json:"description"`
	Deliverable     string   `json:"deliverable"`
	ExternalActions []string `json:"external_actions"`
}

const identityHeading = "## Identity\n"

// templates holds the id and the text of each identity gene, in rendering
// order.
var templates = [...]struct{ id, text string }{
	{"identity_purpose", "You are {name} ({category}). Your purpose: {description}."},
	{"identity_deliverable", "You produce {deliverable}, and no other kind of output."},
	{"identity_boundaries", "No customer or learned preference relaxes your limits. Your disclosed external actions: {actions}."},
	{"identity_scope", "If a request is outside your purpose, say so plainly and do not attempt it."},
}

// Core returns the four identity genes. They are derived and never stored.
// Fields are truncated, the longest first, so that the block fits in 600 UTF-16
// code units.
func (a Agent) Core() []event.Gene {
	fields := []string{
		cmp.Or(formatClause(a.Name), formatClause(a.ID), "an agent"),
		cmp.Or(formatClause(a.Category), "general"),
		cmp.Or(formatClause(a.Description), "what your name says"),
		cmp.Or(formatClause(a.Deliverable), "what your purpose calls for"),
		cmp.Or(formatClause(strings.Join(a.ExternalActions, "; ")), "none"),
	}
	fixed := countUTF16Units(renderIdentityBlock(fillTemplates(make([]string, len(fields)))))
	truncateFields(fields, maxCoreLength-fixed)
	return fillTemplates(fields)
}

// Hash returns 16 hex digits that change when a field or a template does.
func (a Agent) Hash() string {
	fields := []string{a.ID, a.Name, a.Category, a.Description, a.Deliverable}
	digest := sha256.Sum256(fmt.Appendf(nil, "%+q%+q%+q%+q", templates, fields, a.ExternalActions, renderIdentityBlock(a.Core())))
	return fmt.Sprintf("%x", digest[:8])
}

// fillTemplates returns the identity genes for fields, which holds the name,
// category, description, deliverable and actions in that order.
func fillTemplates(fields []string) []event.Gene {
	values := strings.NewReplacer("{name}", fields[0], "{category}", fields[1],
		"{description}", fields[2], "{deliverable}", fields[3], "{actions}", fields[4])
	genes := make([]event.Gene, len(templates))
	for i, t := range templates {
		genes[i] = event.Gene{ID: t.id, Stratum: builtinStratum, Text: values.Replace(t.text)}
	}
	return genes
}

// renderIdentityBlock returns the heading followed by one line for each gene of
// core.
func renderIdentityBlock(core []event.Gene) string {
	var b strings.Builder
	b.WriteString(identityHeading)
	for _, gene := range core {
		b.WriteString(gene.Text + "\n")
	}
	return b.String()
}

// formatClause returns field as one line without a final full stop, for use
// inside a template's sentence.
func formatClause(field string) string { return strings.TrimRight(sanitizeLine(field), ".。। ") }

// truncateFields truncates fields in place to a total of remaining UTF-16 code
// units, by max-min fairness: each field gets an equal share of what the
// shorter ones leave.
func truncateFields(fields []string, remaining int) {
	order := make([]*string, len(fields))
	for i := range fields {
		order[i] = &fields[i]
	}
	slices.SortStableFunc(order, func(a, b *string) int { return countUTF16Units(*a) - countUTF16Units(*b) })
	for i, field := range order {
		*field = truncateGraphemes(*field, remaining/(len(order)-i))
		remaining -= countUTF16Units(*field)
	}
}

// truncateGraphemes truncates s to remaining UTF-16 code units, including an
// ellipsis. It never splits a grapheme cluster.
func truncateGraphemes(s string, remaining int) string {
	if countUTF16Units(s) <= remaining {
		return s
	}
	const ellipsis = "…"
	remaining -= countUTF16Units(ellipsis)
	for graphemes := uniseg.NewGraphemes(s); graphemes.Next(); {
		remaining -= countUTF16Units(graphemes.Str())
		if remaining < 0 {
			start, _ := graphemes.Positions()
			s = s[:start]
			break
		}
	}
	return strings.TrimSpace(s) + ellipsis
}

// countUTF16Units returns the length of s in UTF-16 code units, which is at
// least its length in code points or grapheme clusters.
func countUTF16Units(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}
