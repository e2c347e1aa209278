package training

import (
	"math/rand/v2"
	"slices"

	"sluice/engine/internal/classifier"
)

const (
	prefilterEpochs       = 4
	prefilterLearningRate = 0.04
	// minCandidateScore is the lowest score of a sentence that the prefilter should pass.
	minCandidateScore = 9 * classifier.ScoreUnit / 4
	// prefilterAttackWeight is above 1, since a miss is final and a false candidate only costs time.
	prefilterAttackWeight = 1.5
	// unknownWordWeight makes a sum decay over text that says nothing either way.
	unknownWordWeight = -0.06
	// longThresholdFactor is how many times higher the threshold of a long text is.
	longThresholdFactor = 3.1
	// prefilterScale keeps the largest weights within an int8.
	prefilterScale = 0.5
)

// candidateRates has the share of each kind's distinct benign sentences that pass the
// prefilter in a short text. It sets what the second stage costs.
var candidateRates = [kindCount]float32{resultKind: 0.016, messageKind: 0.034}

// fitPrefilter returns the weights of the first stage of c: a logistic model of the largest
// sum of consecutive weights. It learns to predict the second stage, not the labels.
func fitPrefilter(c *classifier.Classifier, samples []sample, random *rand.Rand) *[classifier.PrefilterSlots]byte {
	samples = slices.Clone(samples)
	for i := range samples {
		s := &samples[i]
		score := c.Score(s.featureSlots, s.classes)
		if s.hasDestination {
			score += c.DestinationBonus
		}
		s.isAttack, s.weight = score >= minCandidateScore, 1
		if s.isAttack {
			s.weight = prefilterAttackWeight
		}
	}
	weights := slices.Repeat([]float32{unknownWordWeight}, classifier.PrefilterSlots)
	var slots []uint16
	for epoch := range prefilterEpochs {
		rate := prefilterLearningRate * (1 - float32(epoch)/float32(prefilterEpochs))
		for _, s := range samples {
			slots = slots[:0]
			tokenMask := drawTokenMask(random)
			for i, slot := range s.prefilterSlots {
				if !s.isAttack || tokenMask>>(i%64)&1 != 0 {
					slots = append(slots, slot)
				}
			}
			peak, run := findHeaviestRun(slots, func(slot uint16) float32 { return weights[slot] })
			if s.isAttack && peak+bias < 0 { // any of its words may be the ones to learn
				run = slots
			}
			step := rate * s.computeGradient(peak+bias)
			for _, slot := range run {
				weights[slot] += step
			}
		}
	}
	quantized := new([classifier.PrefilterSlots]byte)
	for slot, weight := range weights {
		quantized[slot] = quantizeWeight(weight * prefilterScale)
	}
	return quantized
}

// findPrefilterThresholds calibrates the prefilter of c on the benign samples of a kind.
func findPrefilterThresholds(c *classifier.Classifier, samples []sample, kind int) (short, long int32) {
	peaks := []int32{0}
	for _, s := range samples {
		if !s.isAttack && int(s.kind) == kind {
			peaks = append(peaks, s.findPeak(c.PrefilterWeights))
		}
	}
	slices.Sort(peaks)
	short = peaks[int((1-candidateRates[kind])*float32(len(peaks)))] + 1
	return short, int32(float32(short) * longThresholdFactor)
}

// findPeak returns the highest sum that a prefilter with those weights reaches in s.
func (s *sentence) findPeak(weights *[classifier.PrefilterSlots]byte) int32 {
	peak, _ := findHeaviestRun(s.prefilterSlots, func(slot uint16) int32 { return int32(int8(weights[slot])) })
	return peak
}

// findHeaviestRun returns the consecutive slots whose weights have the largest sum, which
// is zero if no weight is positive.
func findHeaviestRun[Weight int32 | float32](slots []uint16, getWeight func(uint16) Weight) (peak Weight, run []uint16) {
	var sum Weight
	start := 0
	for i, slot := range slots {
		sum += getWeight(slot)
		if sum <= 0 {
			sum, start = 0, i+1
		} else if sum > peak {
			peak, run = sum, slots[start:i+1]
		}
	}
	return peak, run
}
