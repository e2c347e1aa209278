package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// computeRegexpBudget bounds each use of regexp, in bytes of text times patterns. regexp
// processes about 50 million of those a second.
func (r *runner) computeRegexpBudget() int { return int(r.SampleDuration.Seconds() * 200e6) }

// A matchResult holds every match that one matcher found in a corpus.
type matchResult struct {
	*compiledMatcher
	text     *recordBuffer // what was scanned
	records  map[int][]int // pattern index to matching record indexes, ascending
	matches  int
	scanTime time.Duration
}

// collectMatches scans every record of t and records the matches and the CPU time.
func (c *compiledMatcher) collectMatches(ctx context.Context, t *recordBuffer) (*matchResult, error) {
	a := &matchResult{compiledMatcher: c, text: t, records: map[int][]int{}}
	start := readCPUTime()
	var ids []int
	for i := range t.ends {
		var err error
		if ids, err = c.appendMatches(ids[:0], t.getRecord(i)); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, context.Cause(ctx))
		}
		for _, id := range ids {
			a.records[id] = append(a.records[id], i)
		}
		a.matches += len(ids)
	}
	a.scanTime = readCPUTime() - start
	return a, nil
}

// computeScanLimit returns the CPU time that one pass of a matcher may take.
func (r *runner) computeScanLimit() time.Duration { return max(50*r.SampleDuration, 2*time.Second) }

// collectWithinLimit returns the matches of c in t or, if that would exceed the scan
// limit, in a sample of t. A scan cannot be interrupted within a record, so it
// extrapolates from samples of growing size.
func (r *runner) collectWithinLimit(ctx context.Context, c *compiledMatcher, t *recordBuffer) (*matchResult, error) {
	const firstSize, growthFactor = 1024, 6
	if r.Exhaustive {
		return c.collectMatches(ctx, t)
	}
	for size := firstSize; ; size *= growthFactor {
		result, err := c.collectMatches(ctx, t.sampleRecords(size))
		if err != nil || result.text == t {
			return result, err
		}
		growth := min(growthFactor, float64(len(t.bytes))/float64(size))
		if growth*result.scanTime.Seconds() > r.computeScanLimit().Seconds() {
			return result, nil
		}
	}
}

// findDifference returns the first record on which a and b disagree about pattern.
func (a *matchResult) findDifference(b *matchResult, pattern int) (record int, found bool) {
	x, y := a.records[pattern], b.records[pattern]
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	if len(x)+len(y) == 0 {
		return 0, false
	}
	return slices.Min(slices.Concat(x, y)), true
}

// An agreement is a set of patterns on which several matchers find the same
// matches in a corpus, record by record. The first matcher is one of Sluice's.
type agreement struct {
	patterns Patterns
	text     *recordBuffer // the corpus, or a sample if it exceeds the scan limit
	results  []*matchResult
	notes    []string
}

func (g *agreement) addNote(format string, args ...any) {
	g.notes = append(g.notes, fmt.Sprintf(format, args...))
}

// findAgreement runs each matcher on t, and excludes the patterns that a peer
// rejects, interprets differently or cannot compile in time. It fails if a Sluice
// matcher is wrong. The results are in the order of matchers.
func (r *runner) findAgreement(ctx context.Context, p Patterns, t *recordBuffer, matchers []matcher) (*agreement, error) {
	agreed := &agreement{patterns: p, text: t}
	for timeoutCount := 0; ; {
		reasons, err := r.runMatchers(ctx, agreed, matchers)
		switch {
		case errors.Is(err, errCompileTimeout):
			timeoutCount++
			var notes []string
			if agreed.patterns, notes, err = r.reduceForLibhs(ctx, agreed.patterns, timeoutCount); err != nil {
				return nil, err
			}
			agreed.notes = append(agreed.notes, notes...)
		case errors.Is(err, errCorpusReduced):
		case err != nil || len(reasons) == 0:
			return agreed, err
		default:
			agreed.excludePatterns(reasons)
		}
		if len(agreed.patterns.Sources) == 0 {
			// With nothing to compare on, our own matchers are still worth timing.
			matchers = slices.DeleteFunc(slices.Clone(matchers), func(m matcher) bool { return m.role != roleSluice })
			agreed.patterns, agreed.notes[0] = p, "The peers are left out, since none of the patterns suits them all:"
		}
	}
}

// excludePatterns removes the patterns whose index is a key of reasons, and lists
// them in the notes.
func (g *agreement) excludePatterns(reasons map[int]string) {
	g.addNote("With %s patterns, Sluice finds %s matches. Of them, %s are left out of the table:",
		formatCount(len(g.patterns.Sources)), formatCount(g.results[0].matches), formatCount(len(reasons)))
	for _, i := range slices.Sorted(maps.Keys(reasons)) {
		g.addNote("%s (%s)", g.patterns.describePattern(i), reasons[i])
	}
	g.patterns = g.patterns.excludePatterns(reasons)
}

var errCorpusReduced = errors.New("the corpus was replaced by a sample")

// runMatchers sets g.results. It stops at the first peer that requires exclusions,
// and returns their reasons by pattern index. Peers run before Sluice's other
// matchers, which are then compiled only once.
//
// The first matcher and the baselines must scan the same text: if one exceeds the
// scan limit, g.text becomes a sample and the error is errCorpusReduced.
func (r *runner) runMatchers(ctx context.Context, g *agreement, matchers []matcher) (map[int]string, error) {
	g.results = nil
	ordered := slices.Clone(matchers)
	slices.SortStableFunc(ordered[1:], func(a, b matcher) int { return cmp.Compare(b.role, a.role) })
	for i, m := range ordered {
		c, err := r.compileMatcher(ctx, m, g.patterns)
		if errors.Is(err, errCompileTimeout) && m.role == roleSluice {
			g.addNote("%s is left out: it did not compile within the --compile-time of %v.", m.name, r.CompileTime)
			continue
		} else if err != nil {
			return nil, err
		}
		r.reportProgress("checking the matches of " + m.name)
		result, err := r.collectWithinLimit(ctx, c, g.text)
		if err != nil {
			return nil, err
		}
		if result.text != g.text && (i == 0 || m.role == roleBaseline) {
			g.text = result.text
			g.addNote("%s takes over %v for a pass, so all scan a sample (%s).", m.name, r.computeScanLimit(), g.text)
			return nil, errCorpusReduced
		}
		g.results = append(g.results, result)
		if reasons, err := g.findExclusions(ctx, result); err != nil || len(reasons) > 0 {
			return reasons, err
		}
	}
	getIndex := func(a *matchResult) int {
		return slices.IndexFunc(matchers, func(m matcher) bool { return m.name == a.name })
	}
	slices.SortStableFunc(g.results, func(a, b *matchResult) int { return getIndex(a) - getIndex(b) })
	return nil, nil
}

// findExclusions compares a with the first matcher on a's text, and returns, by
// pattern index, why a pattern must be excluded. regexp is the reference for each
// difference.
func (g *agreement) findExclusions(ctx context.Context, a *matchResult) (reasons map[int]string, err error) {
	reasons, first := map[int]string{}, g.results[0]
	if a.text != first.text {
		if first, err = first.collectMatches(ctx, a.text); err != nil {
			return nil, err
		}
	}
	for i := range g.patterns.Sources {
		if reason, rejected := a.rejected[i]; rejected {
			reasons[i] = a.name + " rejects it: " + strings.TrimSuffix(reason, ".")
		} else if record, differs := a.findDifference(first, i); differs {
			wrong := a
			if g.matchesReference(i, a.text.getRecord(record)) != slices.Contains(first.records[i], record) {
				wrong = first
			}
			if wrong.role == roleSluice {
				return nil, g.newMismatchError(wrong, i, record)
			}
			reasons[i] = fmt.Sprintf("%s reads it differently: %d matches, not %d",
				a.name, len(a.records[i]), len(first.records[i]))
		}
	}
	return reasons, nil
}

// matchesReference reports whether regexp finds the pattern with that index in
// text.
func (g *agreement) matchesReference(pattern int, text []byte) bool {
	return regexp.MustCompile(g.patterns.getExpression(pattern)).Match(text)
}

var errMismatch = errors.New("this is a bug in Sluice")

// newMismatchError reports that a differs from regexp on one pattern and record.
func (g *agreement) newMismatchError(a *matchResult, pattern, record int) error {
	return fmt.Errorf("%s disagrees with regexp on record %d and %s; %w",
		a.name, record+1, g.patterns.describePattern(pattern), errMismatch)
}

// confirmMatches runs regexp on the records in which the first matcher found each
// pattern, and returns the number that it confirmed. Each pattern gets an equal share
// of the scan limit.
func (r *runner) confirmMatches(agreed *agreement) (confirmedCount int, err error) {
	// maxSteps bounds one call of regexp, in bytes of text times bytes of pattern.
	const maxSteps = 200_000_000
	first := agreed.results[0]
	timeShare := r.computeScanLimit() / time.Duration(max(len(first.records), 1))
	finalDeadline := readCPUTime() + 2*r.computeScanLimit()
	for _, pattern := range slices.Sorted(maps.Keys(first.records)) {
		source := agreed.patterns.getExpression(pattern)
		expression := regexp.MustCompile(source)
		deadline := min(readCPUTime()+timeShare, finalDeadline)
		for _, record := range first.records[pattern] {
			text := agreed.text.getRecord(record)
			if len(text) > maxSteps/len(source) {
				continue
			} else if readCPUTime() > deadline {
				break
			}
			if !expression.Match(text) {
				return 0, agreed.newMismatchError(first, pattern, record)
			}
			confirmedCount++
		}
	}
	return confirmedCount, nil
}

// verifyWithRegexp checks the agreed matches against regexp, which is too slow to
// scan the whole corpus. It looks for false positives among all the matches, and
// for false negatives in a sample. It returns regexp's result on that sample.
func (r *runner) verifyWithRegexp(ctx context.Context, agreed *agreement) (*matchResult, error) {
	r.reportProgress("checking the matches against regexp")
	first, t := agreed.results[0], agreed.text
	confirmed, err := r.confirmMatches(agreed)
	if err != nil {
		return nil, err
	}
	sample := t
	if !r.Exhaustive {
		sample = t.sampleRecords(max(r.computeRegexpBudget()/len(agreed.patterns.Sources), 1))
	}
	oracle, err := r.compileMatcher(ctx, newRegexpMatcher(), agreed.patterns)
	if err != nil {
		return nil, err
	}
	expected, err := r.collectWithinLimit(ctx, oracle, sample)
	if err != nil {
		return nil, err
	}
	sample = expected.text
	got, err := first.collectMatches(ctx, sample)
	if err != nil {
		return nil, err
	}
	for i := range agreed.patterns.Sources {
		if record, differs := got.findDifference(expected, i); differs {
			return nil, fmt.Errorf("in a sample of the corpus, %w", agreed.newMismatchError(first, i, record))
		}
	}
	note := "All find the same matches as regexp, record by record."
	if sample != t {
		note = fmt.Sprintf("All find the same matches, record by record. Regexp confirms %s of the %s, and finds no others in a sample (%s).",
			formatCount(confirmed), formatCount(first.matches), sample)
	}
	agreed.notes = slices.Insert(agreed.notes, 0, note)
	return expected, nil
}
