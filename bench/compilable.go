package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// patternCompileTimeout limits libhs on one pattern. A pattern that takes seconds
// alone can make a whole set take many minutes.
const patternCompileTimeout = time.Second

var errCompileTimeout = errors.New("pattern compilation timed out")

// selectCompilable returns the patterns that tryCompile accepts in time, and notes
// on the excluded ones. It tries each alone, in a seeded order, until limit
// expires. Compiling the result as one set takes about as long again.
func selectCompilable(p Patterns, limit time.Duration, tryCompile func(source string) (accepted bool, err error)) (Patterns, []string, error) {
	var slow []string
	excluded := map[int]string{}
	var rejected []string
	untried := 0
	start := time.Now()
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(p.Sources)) {
		if time.Since(start) >= limit {
			excluded[i], untried = "untried", untried+1
			continue
		}
		switch accepted, err := tryCompile(p.Sources[i]); {
		case errors.Is(err, errCompileTimeout):
			excluded[i] = "slow"
			slow = append(slow, p.getOrigin(i))
		case err != nil:
			return p, nil, err
		case !accepted:
			excluded[i] = "rejected"
			rejected = append(rejected, p.getOrigin(i))
		}
	}
	var notes []string
	note := func(n int, why string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf("Left out: %s of the %s patterns, which %s.",
				formatCount(n), formatCount(len(p.Sources)), why))
		}
	}
	note(len(rejected), fmt.Sprintf("libhs rejects (of %s)", strings.Join(rejected, ", ")))
	note(len(slow), fmt.Sprintf("libhs takes over %v to compile alone (of %s)", patternCompileTimeout, strings.Join(slow, ", ")))
	note(untried, fmt.Sprintf("were not tried within the --compile-time of %v; the rest are a random sample", limit))
	return p.excludePatterns(excluded), notes, nil
}

// selectForLibhs runs selectCompilable with the first libhs, and restarts the
// compiler after each timeout.
func (r *runner) selectForLibhs(ctx context.Context, p Patterns) (Patterns, []string, error) {
	r.reportProgress("trying each pattern on " + r.peers[0].name)
	var c *compilerProcess
	defer func() {
		if c != nil {
			c.stop()
		}
	}()
	return selectCompilable(p, r.CompileTime, func(source string) (accepted bool, err error) {
		if c == nil {
			if c, err = r.startCompiler(ctx); err != nil {
				return false, err
			}
		}
		alone := Patterns{Sources: []string{source}, Literal: p.Literal}
		response, err := c.compilePatterns(newCompileRequest(r.firstLibhs, alone), patternCompileTimeout)
		if err != nil {
			c = nil
			return false, cmp.Or(context.Cause(ctx), err)
		}
		return len(response.Rejections) == 0, nil
	})
}

// reduceForLibhs returns a subset of p after libhs timed out on it for the
// timeoutCount-th time. The first reduction removes the patterns that are slow
// alone. Later ones keep a random quarter, so the number of attempts is logarithmic.
func (r *runner) reduceForLibhs(ctx context.Context, p Patterns, timeoutCount int) (Patterns, []string, error) {
	note := fmt.Sprintf("libhs did not compile %s patterns within the --compile-time of %v.", formatCount(len(p.Sources)), r.CompileTime)
	if timeoutCount == 1 {
		subset, notes, err := r.selectForLibhs(ctx, p)
		return subset, append([]string{note}, notes...), err
	}
	excluded := map[int]string{}
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(p.Sources))[len(p.Sources)/4:] {
		excluded[i] = "not sampled"
	}
	return p.excludePatterns(excluded), []string{note + " A random quarter of them is kept."}, nil
}
