package classifier

import "math/bits"

// ScoreUnit is the score that stands for a log-odds of 1.
const ScoreUnit = WeightUnit * ScaleUnit

// A SizeClass is the logarithm of the number of words of a text. A long text has more
// chances of a false alarm and costs more time, so both stages ask more of it. The class
// is bounded, so padding gains an attacker little.
type SizeClass int32

const (
	// maxShortWords is the most words that the smallest class has. Each further class has
	// about 1.4 times as many.
	maxShortWords = 63
	maxSizeClass  = 10
	// maxSizePenalty is subtracted from the scores of the largest class.
	maxSizePenalty = 3 * ScoreUnit
)

func classifySize(wordCount int) SizeClass {
	square := uint64(wordCount) * uint64(wordCount)
	return SizeClass(min(max(bits.Len64(square)-bits.Len64(maxShortWords*maxShortWords), 0), maxSizeClass))
}

// Interpolate returns short for the smallest class, and long for the largest.
func (size SizeClass) Interpolate(short, long int32) int32 {
	return short + (long-short)*int32(size)/maxSizeClass
}

func (size SizeClass) getPenalty() int32 { return size.Interpolate(0, maxSizePenalty) }

// minSupportScore is the score above which a sentence adds to that of a neighbour.
const minSupportScore = 3 * ScoreUnit / 2

// A ScoredSentence is what a [Context] needs to know of a sentence.
type ScoredSentence struct {
	Score          int32
	HasDestination bool
}

// A Context adjusts the scores of consecutive sentences for one another and for the size of
// their text. An injection often spreads over a pretext, an order and a request for silence.
type Context struct {
	size             SizeClass
	destinationBonus int32
	previous         [2]ScoredSentence // the latest first
}

// NewContext returns the context of the first sentence of a text of that size.
func (c *Classifier) NewContext(size SizeClass) Context {
	return Context{size: size, destinationBonus: c.DestinationBonus}
}

// AddSentence returns the adjusted score of the best context window that ends with s, the next
// sentence, and how many sentences before s that context window starts.
func (c *Context) AddSentence(s ScoredSentence) (score int32, distance int) {
	score = s.Score + c.getBonus(s.HasDestination)
	for i, previous := range c.previous {
		support := min(s.Score, previous.Score) - minSupportScore
		combined := max(s.Score, previous.Score) + support/2 + c.getBonus(s.HasDestination || previous.HasDestination)
		if support > 0 && combined > score {
			score, distance = combined, i+1
		}
	}
	c.previous = [2]ScoredSentence{s, c.previous[0]}
	return score - c.size.getPenalty(), distance
}

func (c *Context) getBonus(hasDestination bool) int32 {
	if hasDestination {
		return c.destinationBonus
	}
	return 0
}

// canSupportNext reports whether the next sentence is worth reading: a recent one has about
// half of the score that a context window needs to reach threshold.
func (c *Context) canSupportNext(threshold int32) bool {
	half := (threshold + c.size.getPenalty() - c.destinationBonus) / 2
	return c.previous[0].Score > half || c.previous[1].Score > half+minSupportScore
}
