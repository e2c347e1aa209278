package bench

import (
	"context"
	"encoding/json/v2"
	"fmt"

	"sluice/corpora"
	"sluice/event"
	"sluice/identity"
	"sluice/seal"
)

// runIdentitySuite measures gene checks, and seal verification beside a bare HMAC.
func (r *runner) runIdentitySuite(ctx context.Context) error {
	const genomeSize = 2000
	var genes []event.Gene
	textSize := 0
	for i, text := range corpora.GeneratePreferences(1, 1000) {
		genes = append(genes, event.Gene{ID: fmt.Sprint("gene", i), Stratum: "learned", Text: text})
		textSize = textSize + len(text)
	}
	guard := timeInProcess(func() error {
		for _, gene := range genes {
			identity.CheckGene(gene)
		}
		return nil
	})

	ring := seal.NewRing()
	genome := identity.Genome{Agent: identity.Agent{ID: "invoices", Name: "Invoice Helper",
		Description: "Reads invoices and extracts their totals."}}
	var sealed []byte
	for i := 0; len(sealed) < genomeSize; i++ {
		genome.Germline = append(genome.Germline, event.Gene{ID: genes[i].ID, Stratum: "builtin", Text: genes[i].Text})
		plain, err := json.Marshal(genome)
		if err != nil {
			return err
		}
		if sealed, err = identity.Seal(ring, plain); err != nil {
			return err
		}
	}

	rows, err := r.measureCases(ctx,
		benchmarkCase{"gene checks", textSize, len(genes), guard, recordsPerCPUSecond},
		benchmarkCase{"seal checks", len(sealed), 1, timeInProcess(func() error { return identity.Verify(ring, sealed) }), recordsPerCPUSecond},
		benchmarkCase{"HMAC alone", len(sealed), 1, timeInProcess(func() error { ring.Sign(seal.Germline, sealed); return nil }), recordsPerCPUSecond},
	)
	if err != nil {
		return err
	}
	setRatios(rows[2], rows[1])
	r.addTable("Identity", fmt.Sprintf("genes of %d bytes on average, and a genome of %s",
		textSize/len(genes), formatBytes(len(sealed))), rows)
	return nil
}
