package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"sluice/corpora"
)

// runStressSuite measures the pipeline and the matcher on each selected stress
// corpus. After an error it still reports the completed corpora.
func (r *runner) runStressSuite(ctx context.Context) error {
	recipes := r.stress
	if recipes == nil {
		recipes = corpora.StressCorpora()
	}
	set, setErr := r.compileMatcher(ctx, newVectorMatcher(), r.patterns)
	ordinary, err := r.corpus.downsample(r.Volume / 12)
	if err := cmp.Or(setErr, err); err != nil {
		return err
	}
	var costs, rates []*resultRow
	for _, recipe := range recipes {
		r.suite = "stress/" + recipe.Name
		cost, costErr := r.measureStressPipeline(ctx, recipe, ordinary)
		rate, rateErr := r.measureStressMatcher(ctx, recipe, set)
		if err = cmp.Or(costErr, rateErr); err != nil {
			err = fmt.Errorf("%s: %w", recipe.Name, err)
			break
		}
		costs = append(costs, cost)
		rates = append(rates, rate)
	}
	r.suite = "stress"
	if len(costs) > 0 {
		r.reportStress(costs, rates, ordinary)
	}
	return err
}

// reportStress adds the stress tables.
func (r *runner) reportStress(costs, rates []*resultRow, ordinary *corpus) {
	r.addTable("Pipeline under stress", "JSON events, per byte as sent, beside "+ordinary.String(), costs,
		"Growth is the cost of a byte over that with a tenth of the text, in records a tenth as long.")
	r.addTable("Matcher under stress", "vector with "+r.patterns.Name, rates, r.buildLibhsNotes()...)
}

// generateStressCorpus generates a corpus at a fraction of its full size. At the
// default volume that is a dozen records of the recipe's size, or one if it is
// huge.
func (r *runner) generateStressCorpus(recipe corpora.Corpus, p Patterns, fraction float64) (*corpus, error) {
	const usualSize, largestRecord = 3_000_000, 10_000_000
	r.reportProgress("generating")
	scale := float64(r.Volume) / float64(DefaultConfig().Volume)
	options := corpora.Options{
		Seed:       1,
		Size:       int(math.Ceil(fraction * scale * float64(max(usualSize, recipe.RecordSize)))),
		RecordSize: int(math.Ceil(fraction * min(scale*float64(recipe.RecordSize), largestRecord))),
	}
	for i := range p.Sources {
		options.Patterns = append(options.Patterns, p.getExpression(i))
	}
	return buildCorpus(recipe.Name, recipe.Events(options))
}

// measureStressPipeline returns the pipeline's cost per byte on recipe, relative
// to ordinary traffic and to a tenth of the size.
func (r *runner) measureStressPipeline(ctx context.Context, recipe corpora.Corpus, ordinary *corpus) (*resultRow, error) {
	rules := CollectPatterns("", r.pipeline.Engine().Rules())
	full, fullErr := r.generateStressCorpus(recipe, rules, 1)
	tenth, err := r.generateStressCorpus(recipe, rules, 0.1)
	if err := cmp.Or(fullErr, err); err != nil {
		return nil, err
	}
	var cases []benchmarkCase
	for _, c := range []*corpus{full, tenth, ordinary} {
		jsonCase := r.newJSONCase(ctx, c)
		cases = append(cases, benchmarkCase{c.name, len(c.lines.bytes), jsonCase.records, jsonCase.runPasses, nanosecondsPerByte})
	}
	rows, err := r.measureCases(ctx, cases...)
	if err != nil {
		return nil, err
	}
	setRatios(rows[2], rows[0])
	rows[0].Growth = rows[0].Median / rows[1].Median
	return rows[0], nil
}

// measureStressMatcher returns the throughput of set on recipe, relative to libhs.
func (r *runner) measureStressMatcher(ctx context.Context, recipe corpora.Corpus, set *compiledMatcher) (*resultRow, error) {
	c, err := r.generateStressCorpus(recipe, r.patterns, 1)
	if err != nil {
		return nil, err
	}
	rows, err := r.measureAgainstLibhs(ctx, &c.text, set.newScanCase(&c.text))
	if err != nil {
		return nil, err
	}
	rows[0].Name = recipe.Name
	return rows[0], nil
}
