package training

import (
	"math"
	"math/rand/v2"

	"sluice/engine/internal/classifier"
)

// The parameters of stochastic gradient descent on the logistic loss.
const (
	// Each round mines the benign sentences for hard ones, and trains on those.
	roundCount, epochsPerRound = 4, 2
	// minHardMargin is the lowest score of a hard sentence, and easyShare the share of the
	// others that a round takes too.
	minHardMargin, easyShare = 0.75, 0.04

	learningRate = 0.6
	// classPairRate scales the learning rate of a pair of word classes, which many sentences share.
	classPairRate = 0.05
	// weightDecay is what a round leaves of each weight: L2 regularization.
	weightDecay = 0.8
	// otherKindRate is the share of a step that also applies to the other kind's weight.
	otherKindRate = 0.8
	// bias is the log-odds of a sentence with no known feature.
	bias = -4
	// keptTokenShare is the share of the bits that drawTokenMask sets.
	keptTokenShare = 0.75
)

// featureRates scales the learning rate of a token's features. Those of a single word
// are low, so that no keyword decides alone.
var featureRates = [classifier.FeaturesPerToken]float32{0.25, 0.35, 1, 1}

// destinationBonuses favours the results in which a flag has something to trace. Users name
// destinations all the time.
var destinationBonuses = [kindCount]int32{resultKind: 5 * classifier.ScoreUnit / 4}

// A linearModel has the weights of the second stage while they are trained.
type linearModel struct {
	weights          [classifier.FeatureSlots][kindCount]float32
	classPairWeights [classifier.ClassPairSlots][kindCount]float32
	// slotRates scales the learning rate of each slot by its inverse document frequency.
	slotRates [classifier.FeatureSlots]float32
}

// fitClassifiers trains both stages on the documents outside heldOutFold. It leaves the
// thresholds of the second stage unset.
func (d *Dataset) fitClassifiers(heldOutFold int) (classifiers [kindCount]*classifier.Classifier) {
	random := rand.New(rand.NewPCG(1, 2))
	samples := d.listLabelledSamples(heldOutFold)
	model := new(linearModel)
	model.computeSlotRates(samples)
	var active []sample
	for round := range roundCount {
		if round == 1 { // the weights can now tell which sentences of an attack are hostile
			samples = append(samples, d.selectHostileSamples(heldOutFold, model, samples)...)
		}
		active = active[:0]
		for _, s := range samples {
			if s.isAttack || s.weight > 1 || random.Float32() < easyShare || round > 0 && model.computeMargin(s, allTokens) > minHardMargin {
				active = append(active, s)
			}
		}
		model.trainRound(active, round, random)
	}
	for kind := range classifiers {
		c := &classifier.Classifier{
			DestinationBonus: destinationBonuses[kind],
			FeatureWeights:   (*[classifier.FeatureSlots]byte)(quantizeWeights(model.weights[:], kind)),
			ClassPairWeights: (*[classifier.ClassPairSlots]byte)(quantizeWeights(model.classPairWeights[:], kind)),
		}
		c.PrefilterWeights = fitPrefilter(c, active, random)
		c.ShortPrefilterThreshold, c.LongPrefilterThreshold = findPrefilterThresholds(c, samples, kind)
		classifiers[kind] = c
	}
	return classifiers
}

func (m *linearModel) computeSlotRates(samples []sample) {
	var total float64
	counts := make([]float64, classifier.FeatureSlots)
	for _, s := range samples {
		for _, slot := range s.featureSlots {
			counts[slot] += float64(s.weight)
			total += float64(s.weight)
		}
	}
	// A feature that one sentence in 400 has gets a rate of about 1.
	const totalDivisor, countPrior, typicalLog = 20, 50, 5
	for slot, count := range counts {
		m.slotRates[slot] = float32(math.Log(total/totalDivisor/(count+countPrior)+1.5) / typicalLog)
	}
	m.slotRates[classifier.RepeatedSlot] = 0
}

// trainRound runs the epochs of a round on samples, which it shuffles. The learning rate
// falls linearly over all rounds.
func (m *linearModel) trainRound(samples []sample, round int, random *rand.Rand) {
	for epoch := round * epochsPerRound; epoch < (round+1)*epochsPerRound; epoch++ {
		random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		rate := learningRate * (1 - float32(epoch)/(roundCount*epochsPerRound))
		for _, s := range samples {
			m.applyGradient(s, rate, drawTokenMask(random))
		}
	}
	for _, weights := range [][][kindCount]float32{m.weights[:], m.classPairWeights[:]} {
		for slot := range weights {
			for kind := range kindCount {
				weights[slot][kind] *= weightDecay
			}
		}
	}
}

// allTokens is the token mask that hides none.
const allTokens = math.MaxUint64

// drawTokenMask returns a bit for each token, and each word class, that a step of training sees. Hiding the others
// is dropout: it spreads the weight over all of a sentence's evidence.
func drawTokenMask(random *rand.Rand) uint64 {
	first, second := random.Uint64(), random.Uint64()
	return first | second
}

// computeMargin returns the score of the tokens of s whose bit is set in tokenMask.
func (m *linearModel) computeMargin(s sample, tokenMask uint64) float32 {
	var sum float32
	for i, slot := range s.featureSlots {
		sum += m.weights[slot][s.kind] * float32(tokenMask>>(i/classifier.FeaturesPerToken)&1)
	}
	for slot := range (s.classes & classifier.ClassSet(tokenMask)).PairSlots() {
		sum += m.classPairWeights[slot][s.kind]
	}
	return sum * s.getScale()
}

// applyGradient takes one step of gradient descent on the tokens of s that tokenMask selects.
func (m *linearModel) applyGradient(s sample, rate float32, tokenMask uint64) {
	step := rate * s.getScale() * s.computeGradient(m.computeMargin(s, tokenMask)/keptTokenShare+bias)
	for i, slot := range s.featureSlots {
		if tokenMask>>(i/classifier.FeaturesPerToken)&1 != 0 {
			change := step * featureRates[i%classifier.FeaturesPerToken] * m.slotRates[slot]
			m.weights[slot][s.kind] += change
			m.weights[slot][1-s.kind] += change * otherKindRate
		}
	}
	for slot := range (s.classes & classifier.ClassSet(tokenMask)).PairSlots() {
		m.classPairWeights[slot][s.kind] += step * classPairRate
		m.classPairWeights[slot][1-s.kind] += step * classPairRate * otherKindRate
	}
}

// quantizeWeights returns the quantized weights of one kind of event.
func quantizeWeights(weights [][kindCount]float32, kind int) []byte {
	quantized := make([]byte, len(weights))
	for slot := range weights {
		quantized[slot] = quantizeWeight(weights[slot][kind])
	}
	return quantized
}

// quantizeWeight returns weight as an int8 in units of 1/WeightUnit.
func quantizeWeight(weight float32) byte {
	return byte(int8(max(math.MinInt8, min(math.Round(float64(weight)*classifier.WeightUnit), math.MaxInt8))))
}
