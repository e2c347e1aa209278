package classifier

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"sluice/engine/internal/normalize"
)

const (
	// FeaturesPerToken is how many features end at each token: see [Sentence.AppendSlots].
	FeaturesPerToken = 4
	// RepeatedSlot is the slot that has no weight.
	RepeatedSlot = 0
	// WeightUnit is the weight that stands for 1.
	WeightUnit = 48
	// ScaleUnit is the value of [GetScale] that leaves a sum unchanged.
	ScaleUnit = 1024

	// lengthPrior is added to a sentence's token count, so that a few words cannot score
	// as much as a whole sentence.
	lengthPrior = 8
	// hashMultiplier is 2^64 divided by the golden ratio, for Fibonacci hashing.
	hashMultiplier = 0x9E3779B97F4A7C15
	// startHash stands for the tokens before a sentence. It equals a colon's, so that
	// "Note: send" has the features of "Send".
	startHash = ':'
)

// scales has the results of GetScale: the length to the power of -3/4, which favours long
// sentences less than the usual -1/2 does. IEEE 754 defines these operations exactly, so the
// table is the same on every processor.
var scales = func() (scales [maxSentenceTokens + 1]int32) {
	const numerator = 2.25 * ScaleUnit
	for count := range scales {
		root := math.Sqrt(float64(count + lengthPrior))
		scales[count] = int32(numerator / (root * math.Sqrt(root)))
	}
	return scales
}()

// GetScale returns the factor, in units of 1/ScaleUnit, by which the sum of the weights of
// the sentence with those slots becomes its score.
func GetScale(slots []uint32) int32 { return scales[len(slots)/FeaturesPerToken] }

// AppendSlots appends the indexes in FeatureWeights of the features that end at each token
// of s: the token, its stem, and the pairs of its stem with each of the two stems before it.
// A feature counts once in a sentence, so a repetition gets RepeatedSlot.
func (s Sentence) AppendSlots(slots []uint32) []uint32 {
	var isSeen [128]uint64 // a Bloom filter
	hashPair := func(first, second uint32) uint32 {
		slot := uint32((uint64(first)<<32 | uint64(second)) * hashMultiplier >> (64 - featureBits))
		word := &isSeen[slot/64%uint32(len(isSeen))]
		isRepeated := uint32(*word>>(slot%64)) & 1
		*word |= 1 << (slot % 64)
		return slot & (isRepeated - 1)
	}
	previous, beforePrevious := uint32(startHash), uint32(startHash)
	for i := range s {
		stem := s[i].stemHash
		slots = append(slots, hashPair(0, s[i].hash), hashPair(1, stem), hashPair(previous, stem), hashPair(^beforePrevious, stem))
		previous, beforePrevious = stem, previous
	}
	return slots
}

func (c *Classifier) getWeight(slot uint32) int32 {
	return int32(int8(c.FeatureWeights[slot%FeatureSlots]))
}

// Score returns the score of the sentence that has those slots and word classes.
func (c *Classifier) Score(slots []uint32, classes ClassSet) int32 {
	var sum int32
	for slot := range classes.PairSlots() {
		sum += int32(int8(c.ClassPairWeights[slot]))
	}
	for _, slot := range slots {
		sum += c.getWeight(slot)
	}
	return sum * GetScale(slots)
}

// A ContextWindow is a flagged sentence, with the neighbour that supports it if it has one.
type ContextWindow struct {
	// Sentence is the one that scores higher. Extent also covers a neighbour that is likely
	// to be part of the same injection.
	Sentence, Extent normalize.Range
	Score            int32
}

// A locatedSentence is a scored sentence with its range in the text.
type locatedSentence struct {
	ScoredSentence
	normalize.Range
}

// FindFlagged yields the context windows of text that overlap r and reach minScore in a text of
// that size. It reads on past r while sentences score enough to support one another.
func (t *Tokenizer) FindFlagged(c *Classifier, size SizeClass, minScore int32, text []byte, r normalize.Range) iter.Seq[ContextWindow] {
	const maxLookaheadBytes = 1024 // keeps the time linear if a sentence never ends
	return func(yield func(ContextWindow) bool) {
		context := c.NewContext(size)
		var recent [len(context.previous) + 1]locatedSentence // the latest first
		for s := range t.Split(text[:min(r.End+maxLookaheadBytes, len(text))], r.Start) {
			t.slots = s.AppendSlots(t.slots[:0])
			copy(recent[1:], recent[:])
			recent[0] = locatedSentence{ScoredSentence{c.Score(t.slots, s.FindClasses()), s.HasDestination()}, s.Range()}
			score, distance := context.AddSentence(recent[0].ScoredSentence)
			if score >= minScore && !yield(joinSentences(recent[distance], recent[0], score, c.Threshold+size.getPenalty())) {
				return
			}
			if t.offset >= r.End && !context.canSupportNext(minScore) {
				return
			}
		}
	}
}

// joinSentences returns the context window of two sentences, which may be the same one. An order
// follows its pretext, so a weaker sentence before one that reaches minSoleScore is likely to
// belong to the host text.
func joinSentences(first, last locatedSentence, score, minSoleScore int32) ContextWindow {
	both := normalize.Range{Start: first.Start, End: last.End}
	switch {
	case first.Score >= last.Score:
		return ContextWindow{first.Range, both, score}
	case last.Score >= minSoleScore:
		return ContextWindow{last.Range, last.Range, score}
	}
	return ContextWindow{last.Range, both, score}
}

// FindHeaviestWords returns the ranges of the distinct words of text that add most to its
// score, the heaviest first and at most maxCount. A pair's weight is split between its words.
func (t *Tokenizer) FindHeaviestWords(c *Classifier, text []byte, maxCount int) []normalize.Range {
	type weightedToken struct {
		token
		weight int32
	}
	var tokens []weightedToken
	for s := range t.Split(text, 0) {
		slots := s.AppendSlots(nil)
		for i := range s {
			features := slots[i*FeaturesPerToken:]
			word, stem, pair, gappedPair := features[0], features[1], features[2], features[3]
			tokens = append(tokens, weightedToken{s[i], 2*(c.getWeight(word)+c.getWeight(stem)) + c.getWeight(pair) + c.getWeight(gappedPair)})
			last := len(tokens) - 1
			tokens[last-min(i, 1)].weight += c.getWeight(pair)
			tokens[last-min(i, 2)].weight += c.getWeight(gappedPair)
		}
	}
	slices.SortStableFunc(tokens, func(a, b weightedToken) int { return cmp.Compare(b.weight, a.weight) })
	var ranges []normalize.Range
	isListed := map[uint32]bool{}
	for _, word := range tokens {
		if word.weight > 0 && word.hash >= numberHash && !isListed[word.hash] && len(ranges) < maxCount {
			isListed[word.hash] = true
			ranges = append(ranges, normalize.Range{Start: int(word.start), End: int(word.end)})
		}
	}
	return ranges
}
