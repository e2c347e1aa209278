package literal

import (
	"math/bits"

	"sluice/automata/internal/kernel"
)

// A path is the literal that a walk has built so far. Walk functions pass its
// length as an argument, so returning from one backtracks.
type path struct {
	contextLength int
	anchor        int32
	cycles        float32 // the cost of verifying one hit
	isTruncated   bool    // some literal of this walk reached MaxLength
	steps         [MaxLength + 1]step
}

// A step is the state of a path after one class: steps[n] describes the first n.
type step struct {
	class             ClassID
	increment         negLogProb // of the class, given those before it
	total             negLogProb // the sum of the increments, with discounts
	discountThreshold negLogProb // see discountWordSuffix
	recent            uint32     // the last four representative symbols, as a model key
	recentNegLogProb  negLogProb
	// symbolCounts holds the symbol counts of the last four classes, one to a byte.
	symbolCounts uint32
	// variantCounts are the fewest variants of an n-gram so far: of those that end an odd
	// number of classes ago, and of the others.
	variantCounts  [2]uint32
	representative byte // of the class
	isVariant      bool // of the class
	isWordChar     bool // the class ends a word character
	boundary       bool // \b follows it
}

const (
	symbolCount = 64
	// maxVariants limits the n-grams that one key may expand to.
	maxVariants     = 600
	tooManyVariants = maxVariants + 1
)

// beginPath starts an empty path, whose hits cost cycles each.
func (e *Extractor) beginPath(anchor int, cycles float32) {
	e.contextLength, e.anchor, e.cycles, e.isTruncated = 0, int32(anchor), cycles, false
	e.steps[0] = step{
		discountThreshold: firstWordThreshold,
		// An n-gram may start one symbol before its literal, but not two.
		symbolCounts:  symbolCount<<24 | symbolCount<<16 | symbolCount<<8,
		variantCounts: [2]uint32{tooManyVariants, tooManyVariants},
	}
}

// appendClass sets class n of the path to id, and updates the path's probability
// and variant counts.
func (e *Extractor) appendClass(n int, id ClassID) {
	const variantPenalty, wordEndIncrement = 3 * oneBit, oneBit
	prev, s, class := &e.steps[n], &e.steps[n+1], &e.list[id]
	var increment negLogProb
	if symbol := class.representative; symbol == 0 || symbol == ' ' && prev.representative == ' ' {
		increment = e.predictClass(n, class)
	} else {
		increment = s.predictSymbol(prev, symbol, e.model)
		if id == e.nonword {
			increment = max(increment-oneBit, 0)
		} else if class.isVariant && !prev.isVariant {
			increment += variantPenalty
		}
	}
	s.class, s.increment, s.representative, s.isVariant = id, increment, class.representative, class.isVariant
	s.isWordChar, s.boundary = false, false
	s.total, s.discountThreshold = prev.discountWordSuffix(prev.total+increment, class.representative)
	// Text without spaces may mark the end of a word by a lower-case letter after caseless ones.
	if len(class.Members) == 1 && class.Members[0]-'a' < 26 && prev.representative-'a' < 26 && len(e.list[prev.class].Members) > 1 {
		s.total += wordEndIncrement
		s.discountThreshold = max(firstWordThreshold, s.total+laterWordThreshold)
	}
	symbolCounts := prev.symbolCounts>>8 | uint32(len(class.Symbols))<<24
	s.symbolCounts = symbolCounts
	s.variantCounts[0], s.variantCounts[1] = prev.variantCounts[1], min(prev.variantCounts[0], countVariants(symbolCounts))
}

// predictClass returns the negLogProb of class as class n of the path, where the model has no
// symbol for it, and sets the model key of its step.
func (e *Extractor) predictClass(n int, class *Class) negLogProb {
	const repeatedSpaceIncrement = 4 * oneBit
	prev, s := &e.steps[n], &e.steps[n+1]
	s.recent, s.recentNegLogProb = 0, 0
	switch before := &e.list[prev.class]; {
	case class.representative == ' ': // a run of whitespace is one symbol for the model
		s.recent, s.recentNegLogProb = prev.recent, prev.recentNegLogProb
		if n == 1 || e.steps[n-1].representative == ' ' { // indentation
			return 1
		}
		return repeatedSpaceIncrement
	case n == 0:
	case class.nonASCII && before.nonASCII:
		if class.Members[0] >= 0xC0 || before.Members[0]-0xE0 < 3 { // a byte that a whole script shares
			return 1
		}
		return max(nonASCIIContinuation-oneBit*negLogProb(bits.Len(uint(len(class.Symbols)))-1), 1)
	case class.intersects(&before.ByteSet): // digits follow digits
		return min(class.negLogProb, oneBit)
	}
	return class.negLogProb
}

// predictSymbol returns the model's negLogProb of symbol after the symbols of prev, and sets the
// model key of s.
func (s *step) predictSymbol(prev *step, symbol byte, model Model) negLogProb {
	recent := prev.recent>>8 | uint32(symbol)<<24
	joint, context := model.lookupNegLogProb(recent), prev.recentNegLogProb
	if byte(prev.recent) != 0 {
		context = model.lookupNegLogProb(prev.recent &^ 0xFF)
	}
	s.recent, s.recentNegLogProb = recent, joint
	minIncrement := negLogProb(1)
	if context > 16*oneBit { // the counts of rare contexts are mostly collisions
		minIncrement = 2 * oneBit
	}
	return max(joint-context, minIncrement)
}

// countVariants returns the product of the bytes of symbolCounts.
func countVariants(symbolCounts uint32) uint32 {
	return (symbolCounts & 0xFF) * (symbolCounts >> 8 & 0xFF) * (symbolCounts >> 16 & 0xFF) * (symbolCounts >> 24)
}

// A 4-gram model overestimates the rarity of a long word, because the words of a
// pattern are real words on the topic of the text. Past these thresholds, further
// letters of a word count a quarter.
const firstWordThreshold, laterWordThreshold = 14 * oneBit, 6 * oneBit

// discountWordSuffix returns the total and the discountThreshold of the step after s. It
// reduces total if symbol continues or ends a word past the threshold.
func (s *step) discountWordSuffix(total negLogProb, symbol byte) (_, threshold negLogProb) {
	threshold = max(s.discountThreshold, s.total)
	discounted := min(total, threshold+(total-threshold+3)>>2)
	if symbol-'a' < 26 {
		return discounted, s.discountThreshold
	}
	if symbol == ' ' && s.representative-'a' < 26 {
		total = discounted
	}
	return total, max(firstWordThreshold, total+laterWordThreshold)
}

// estimateCost returns the cost, length and kind of the literal that ends after n
// classes, plus one non-word class if \b follows.
func (e *Extractor) estimateCost(n int) (cost float32, length int, kind Kind) {
	if n == e.contextLength {
		return infiniteCost, 0, kind
	}
	if s := &e.steps[n]; s.boundary && s.isWordChar && n < MaxLength {
		e.appendClass(n, e.nonword)
		n++
	}
	last := &e.steps[n]
	frequency := last.total.toProbability()
	cost = frequency*min(e.cycles, warmCycles) + min(frequency, warmFrequency)*max(e.cycles-warmCycles, 0)
	variantCounts := last.variantCounts
	variantCounts[0] = min(variantCounts[0], uint32(e.countKeyVariants(n, n+1)))
	if max(variantCounts[0], variantCounts[1]) <= maxVariants {
		return cost + literalCost + float32(variantCounts[0]+variantCounts[1])*variantCost, n, HashedSequence
	}
	_, windowCost := e.findRarestWindow(n, kernel.TeddyWidth)
	return cost + teddyCost + windowCost, n, TeddySequence
}

// emitLiteral appends the first n classes of the path as a literal, and returns
// its cost.
func (e *Extractor) emitLiteral(n int) float32 {
	cost, n, kind := e.estimateCost(n)
	e.isTruncated = e.isTruncated || n == MaxLength
	e.literals = append(e.literals, Literal{Kind: kind, Length: uint8(n), ContextLength: uint8(e.contextLength), Anchor: e.anchor})
	classes := &e.literals[len(e.literals)-1].Classes
	for i := range n {
		classes[i] = e.steps[i+1].class
	}
	return cost
}
