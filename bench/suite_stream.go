package bench

import (
	"context"
	"slices"

	"sluice/automata"
)

const (
	streamBytes      = 256 << 10
	streamChunkBytes = 4 << 10
)

// runStreamSuite compares streams with libhs's stream mode on each pattern set. Most
// records are shorter than a chunk, so the corpus is joined and cut into longer ones.
func (r *runner) runStreamSuite(ctx context.Context) error {
	streams := &recordBuffer{bytes: r.corpus.text.bytes}
	for start := 0; start < len(streams.bytes); start += streamBytes {
		streams.ends = append(streams.ends, min(start+streamBytes, len(streams.bytes)))
	}
	return r.forEachPatternSet(ctx, func(p Patterns) error {
		c := r.newComparison("Streams in 4 KiB chunks", p)
		c.text, c.withoutLibhs = streams, true
		c.others = append([]matcher{newStreamMatcher()}, r.streamPeers...)
		rows, fastest, err := r.compareMatchers(ctx, c)
		if err == nil && fastest == nil {
			setRatios(rows[0], rows...)
		}
		return err
	})
}

// newStreamMatcher returns a matcher that feeds each record to a stream in chunks. It
// has the role of a peer, because a stream may omit a match longer than its window.
func newStreamMatcher() matcher {
	return matcher{"vector, stream", rolePeer, func(_ context.Context, p Patterns) (*compiledMatcher, error) {
		set, err := p.compileSet()
		if err != nil {
			return nil, err
		}
		stream, isFound := set.NewStream(), make([]bool, set.Len())
		var matches []automata.Match
		appendNewPatterns := func(ids []int) []int {
			for _, match := range matches {
				if !isFound[match.Pattern] {
					isFound[match.Pattern] = true
					ids = append(ids, match.Pattern)
				}
			}
			return ids
		}
		return &compiledMatcher{appendMatches: func(ids []int, text []byte) ([]int, error) {
			previousCount := len(ids)
			for chunk := range slices.Chunk(text, streamChunkBytes) {
				matches = stream.Scan(matches[:0], chunk)
				ids = appendNewPatterns(ids)
			}
			matches = stream.Finish(matches[:0])
			ids = appendNewPatterns(ids)
			for _, id := range ids[previousCount:] {
				isFound[id] = false
			}
			slices.Sort(ids[previousCount:])
			return ids, nil
		}}, nil
	}}
}
