package identity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sluice/event"
)

// The reasons, other than those of [CheckGene], for which [Replay.Apply] ignores a write.
const (
	ReasonGermline   event.Reason = "germline"    // a log cannot add, replace or remove built-in genes
	ReasonOtherAgent event.Reason = "other_agent" // the write names another agent
)

// A Replay is a genome with the writes of a gene log applied to it. It is not
// safe for concurrent use.
type Replay struct {
	genome     *Genome
	germline   map[string]bool // by id
	genes      map[string]geneWrite
	writeCount int
}

// A geneWrite is the latest write to a gene id, with its sequence number in the
// log.
type geneWrite struct {
	event.Gene
	order int
}

// Replay starts a replay with an empty log.
func (g *Genome) Replay() *Replay {
	r := &Replay{genome: g, germline: map[string]bool{}, genes: map[string]geneWrite{}}
	for _, gene := range g.Germline {
		r.germline[gene.ID] = true
	}
	return r
}

// Apply replays the next write of the log, made for the given agent ("" for
// any). It returns why the write was ignored, or "". The guard runs again here,
// because a log may hold writes that were denied or never checked.
func (r *Replay) Apply(agent string, gene event.Gene) event.Reason {
	switch {
	case agent != "" && r.genome.Agent.ID != "" && agent != r.genome.Agent.ID:
		return ReasonOtherAgent
	case isReservedID(gene.ID):
		return event.ReasonReservedID
	case isBuiltin(gene) || r.germline[gene.ID]:
		return ReasonGermline
	}
	reason := CheckGene(gene)
	rendered := sanitizeLine(gene.Text)
	if reason == "" && rendered != gene.Text {
		reason = CheckGene(event.Gene{Text: rendered}) // sanitizing may join words
	}
	if reason != "" {
		return reason
	}
	if gene.Removed {
		delete(r.genes, gene.ID)
	} else {
		r.writeCount++
		r.genes[gene.ID] = geneWrite{gene, r.writeCount}
	}
	return ""
}

// Genes returns the log's genes that are in force, in the order of their last
// writes. A gene hides those that it overrides for as long as it exists. One
// that a newer gene hides still hides older ones but no newer one, which
// resolves every cycle.
func (r *Replay) Genes() []event.Gene {
	writes := slices.SortedFunc(maps.Values(r.genes), func(a, b geneWrite) int { return cmp.Compare(a.order, b.order) })
	hidden := map[string]bool{}
	for _, gene := range slices.Backward(writes) {
		for _, id := range gene.Overrides {
			if id != gene.ID && (!hidden[gene.ID] || r.genes[id].order < gene.order) {
				hidden[id] = true
			}
		}
	}
	var genes []event.Gene
	for _, gene := range writes {
		if !hidden[gene.ID] {
			genes = append(genes, gene.Gene)
		}
	}
	return genes
}

const builtinStratum = "builtin"

// isBuiltin reports whether gene is in the built-in stratum, ignoring ASCII
// case.
func isBuiltin(gene event.Gene) bool {
	// Unicode folding would let a look-alike name skip the guard.
	return len(gene.Stratum) == len(builtinStratum) && strings.EqualFold(gene.Stratum, builtinStratum)
}
