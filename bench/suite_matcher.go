package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/automata"
	"sluice/corpora"
	"sluice/engine/rules"
)

// A matcherComparison describes one table of matchers. The vector back end is
// always included.
type matcherComparison struct {
	title        string
	patterns     Patterns
	corpus       string
	text         *recordBuffer
	others       []matcher
	timeRegexp   bool
	withoutLibhs bool
	notes        []string
}

// compareMatchers verifies and times the matchers of c, and adds their table.
// rows[0] is the vector back end; fastest is the fastest libhs, or nil.
func (r *runner) compareMatchers(ctx context.Context, comparison matcherComparison) (rows []*resultRow, fastest *resultRow, err error) {
	matchers := append([]matcher{newVectorMatcher()}, comparison.others...)
	if !comparison.withoutLibhs {
		matchers = append(matchers, r.peers...)
	}
	agreed, err := r.findAgreement(ctx, comparison.patterns, comparison.text, matchers)
	if err != nil {
		return nil, nil, err
	}
	oracle, err := r.verifyWithRegexp(ctx, agreed)
	if err != nil {
		return nil, nil, err
	}
	var cases []benchmarkCase
	// A slow matcher is timed on a sample, unless it is vector or a baseline.
	addCase := func(a *matchResult) {
		checked := a.text
		timed := checked
		if longest := 5 * r.SampleDuration; a.scanTime > 2*longest && a.role != roleBaseline && a != agreed.results[0] {
			timed = checked.sampleRecords(max(int(float64(len(checked.bytes))*longest.Seconds()/a.scanTime.Seconds()), 1))
		}
		cases = append(cases, a.newScanCase(timed))
		if timed != agreed.text {
			agreed.notes = append(agreed.notes, fmt.Sprintf("%s is timed on a sample (%s).", a.name, timed))
		}
	}
	for _, a := range agreed.results {
		addCase(a)
	}
	if comparison.timeRegexp {
		addCase(oracle)
		agreed.results = append(agreed.results, oracle)
	}
	if rows, err = r.measureCases(ctx, cases...); err != nil {
		return nil, nil, err
	}
	for i, a := range agreed.results {
		rows[i].CompileSeconds = a.compileTime.Seconds()
		if a.text == agreed.text {
			rows[i].Matches = &a.matches
		}
		if a.role == roleBaseline && (fastest == nil || rows[i].Median > fastest.Median) {
			fastest = rows[i]
		}
	}
	setRatios(fastest, rows...)
	if fastest == nil && len(rows) > 1 {
		setRatios(rows[len(rows)-1], rows...)
	}
	input := fmt.Sprintf("%s (%s patterns) on %s (%s)",
		comparison.patterns.Name, formatCount(len(agreed.patterns.Sources)), comparison.corpus, agreed.text)
	r.addTable(comparison.title, input, rows, slices.Concat(comparison.patterns.skipped, comparison.notes, agreed.notes)...)
	return rows, fastest, nil
}

// newComparison returns a comparison on the corpus, with the peers that support p.
func (r *runner) newComparison(title string, p Patterns) matcherComparison {
	c := matcherComparison{title: title, patterns: p, corpus: r.corpus.name, text: &r.corpus.text}
	if p.Literal && fitsTrie(p) {
		c.others = append(c.others, newCloudflareMatcher())
	}
	return c
}

// listAVX2Matchers returns the vector back end on the AVX2 kernel, if the processor
// supports it and it is not the default.
func listAVX2Matchers() []matcher {
	const avx2 = "avx2"
	if automata.Kernel() == avx2 || !slices.Contains(automata.Kernels(), avx2) {
		return nil
	}
	return []matcher{newBackendMatcher("vector on avx2", automata.WithKernel(avx2))}
}

// runMatcherSuite compares every back end, libhs and regexp on each pattern set.
func (r *runner) runMatcherSuite(ctx context.Context) error {
	backends := append(listAVX2Matchers(), newBackendMatcher(automata.AhoCorasick, automata.WithBackend(automata.AhoCorasick)))
	if slices.Contains(automata.Backends(), automata.Hyperscan) {
		backends = append(backends, r.newHyperscanMatcher())
	}
	return r.forEachPatternSet(ctx, func(p Patterns) error {
		c := r.newComparison("Matcher", p)
		c.others = slices.Concat(backends, c.others)
		c.timeRegexp = true
		if _, _, err := r.compareMatchers(ctx, c); err != nil || p.Literal {
			return err
		}
		return r.measureSlowestPatterns(ctx, p)
	})
}

// measureSlowestPatterns times each pattern once, until the scan limit, then fully
// measures the slowest few.
func (r *runner) measureSlowestPatterns(ctx context.Context, p Patterns) error {
	const listed = 5
	sample := r.corpus.text.sampleRecords(max(20*r.computeRegexpBudget()/len(p.Sources), 1))
	deadline := readCPUTime() + r.computeScanLimit()
	var slowest []*matchResult
	var notes []string
	for i, source := range p.Sources {
		if readCPUTime() > deadline {
			notes = append(notes, fmt.Sprintf("Only the first %s patterns were tried within %v.", formatCount(i), r.computeScanLimit()))
			break
		}
		alone, err := r.compileMatcher(ctx, newBackendMatcher(p.describePattern(i)), Patterns{Sources: []string{source}})
		if err != nil {
			return err
		}
		a, err := r.collectWithinLimit(ctx, alone, sample)
		if err != nil {
			return err
		}
		slowest = append(slowest, a)
		slices.SortStableFunc(slowest, func(a, b *matchResult) int { return cmp.Compare(b.scanTime, a.scanTime) })
		slowest = slowest[:min(len(slowest), listed)]
	}
	var cases []benchmarkCase
	for _, a := range slowest {
		cases = append(cases, a.newScanCase(a.text))
	}
	rows, err := r.measureCases(ctx, cases...)
	if err == nil {
		slices.SortFunc(rows, func(a, b *resultRow) int { return cmp.Compare(a.Median, b.Median) })
		r.addTable("Slowest patterns", fmt.Sprintf("each alone, with vector, on %s (%s)", r.corpus.name, sample), rows, notes...)
	}
	return err
}

// runChatSuite uses the corpus's short records or, if there are too few, a prefix
// of every record.
func (r *runner) runChatSuite(ctx context.Context) error {
	const maxRecordBytes, minRecords = 512, 100
	var short, starts recordBuffer
	for i := range r.corpus.text.ends {
		record := r.corpus.text.getRecord(i)
		starts.appendRecord(record[:min(len(record), maxRecordBytes)])
		if 0 < len(record) && len(record) <= maxRecordBytes {
			short.appendRecord(record)
		}
	}
	return r.forEachPatternSet(ctx, func(p Patterns) error {
		c := r.newComparison("Matcher on chat-sized records", p)
		c.text = &short
		if len(short.ends) < minRecords {
			c.text = &starts
		}
		_, _, err := r.compareMatchers(ctx, c)
		return err
	})
}

// compareOnRules compares the matchers on a set that libhs may never finish
// compiling. If patterns are excluded, vector is also timed on the full set.
func (r *runner) compareOnRules(ctx context.Context, title string, all Patterns) (err error) {
	c := r.newComparison(title, all)
	if len(r.peers) > 0 {
		if c.patterns, c.notes, err = r.selectForLibhs(ctx, all); err != nil {
			return err
		}
	}
	if len(c.patterns.Sources) < len(all.Sources) {
		whole := r.newComparison(title+", without libhs", all)
		whole.withoutLibhs = true
		if len(c.patterns.Sources) == 0 {
			whole.notes = c.notes
		}
		if _, _, err = r.compareMatchers(ctx, whole); err != nil || len(c.patterns.Sources) == 0 {
			return err
		}
		c.title += fmt.Sprintf(", %d%% of them", 100*len(c.patterns.Sources)/len(all.Sources))
	}
	_, _, err = r.compareMatchers(ctx, c)
	return err
}

func (r *runner) runRulesSuite(ctx context.Context) error {
	return r.compareOnRules(ctx, "Matcher on the built-in rules", collectBuiltinPatterns())
}

func (r *runner) runThreatsSuite(ctx context.Context) error {
	if r.ThreatRules == "" {
		r.addNote("The Agent Threat Rules were not measured: name their directory with --threat-rules.")
		return nil
	}
	ruleList, err := rules.Load(r.ThreatRules)
	if err != nil {
		return err
	}
	patterns := CollectPatterns("Agent Threat Rules", ruleList)
	if len(patterns.Sources) == 0 {
		return fmt.Errorf("the rules in %s have no patterns", r.ThreatRules)
	}
	return r.compareOnRules(ctx, "Matcher on Agent Threat Rules", patterns)
}

func (r *runner) runLiteralsSuite(ctx context.Context) error {
	for _, n := range []int{10_000, 100_000} {
		patterns := Patterns{Name: "a generated block list", Sources: corpora.GenerateLiterals(1, n), Literal: true}
		if _, _, err := r.compareMatchers(ctx, r.newComparison("Matcher on "+formatCount(n)+" literals", patterns)); err != nil {
			return err
		}
	}
	return nil
}

// newLibhsCases returns a case for each libhs that accepts any of the patterns.
func (r *runner) newLibhsCases(ctx context.Context, t *recordBuffer) (cases []benchmarkCase, err error) {
	for _, m := range r.peers {
		c, err := r.compileMatcher(ctx, m, r.patterns)
		if errors.Is(err, errCompileTimeout) {
			r.addNote("%s is left out of %s: it did not compile within the --compile-time of %v.", m.name, r.suite, r.CompileTime)
			continue
		} else if err != nil {
			return nil, err
		}
		if len(c.rejected) < len(r.patterns.Sources) {
			cases = append(cases, c.newScanCase(t))
		}
	}
	return cases, nil
}

// measureAgainstLibhs measures cases together with each libhs on t. Ratios refer to
// the fastest libhs.
func (r *runner) measureAgainstLibhs(ctx context.Context, t *recordBuffer, cases ...benchmarkCase) ([]*resultRow, error) {
	peers, err := r.newLibhsCases(ctx, t)
	if err != nil {
		return nil, err
	}
	rows, err := r.measureCases(ctx, slices.Concat(cases, peers)...)
	if err == nil && len(peers) > 0 {
		setRatios(slices.MaxFunc(rows[len(cases):], func(a, b *resultRow) int { return cmp.Compare(a.Median, b.Median) }), rows...)
	}
	return rows, err
}

func (r *runner) buildLibhsNotes() []string {
	if len(r.peers) == 0 {
		return nil
	}
	return []string{"libhs only matches the patterns that it accepts of " + r.patterns.Name + "."}
}
