package training

import (
	"math"
	"slices"

	"sluice/engine/internal/classifier"
)

// The weights of samples. A sentence of a benign tool result has 1.
const (
	attackWeight = 2
	// eventAttackWeight is for the hostile sentences of events, of which there are fewer.
	eventAttackWeight = 4
	// scarceBenignWeight is for written sentences and user messages, of which there are few.
	scarceBenignWeight = 4
	// maxSourceSamples is how many samples' worth the attack events of one source count for.
	maxSourceSamples = 400
	// maxRepeatWeight bounds the factor for a sentence that many attacks have.
	maxRepeatWeight = 5
)

const (
	// minHostileMargin selects sentences of an attack besides the one that scores highest.
	minHostileMargin = 3
	minHostileTokens = 4
)

// A sample is a sentence with the label that it is trained on.
type sample struct {
	*sentence
	kind     uint8
	isAttack bool
	weight   float32
}

func (s sample) getScale() float32 {
	return float32(classifier.GetScale(s.featureSlots)) / classifier.ScaleUnit
}

// computeGradient returns the weighted negative gradient of the logistic loss at logOdds.
func (s sample) computeGradient(logOdds float32) float32 {
	sign := float32(-1)
	if s.isAttack {
		sign = 1
	}
	return sign * s.weight / float32(1+math.Exp(float64(sign*logOdds)))
}

// isLabelledExactly reports whether the label of doc holds for each of its sentences.
func (doc *document) isLabelledExactly() bool {
	return !doc.isAttack || doc.unit == Sentence && len(doc.sentences) == 1
}

// listLabelledSamples returns a sample for each distinct sentence of the documents outside
// heldOutFold that are labelled exactly.
func (d *Dataset) listLabelledSamples(heldOutFold int) []sample {
	var samples []sample
	isListed := make([][kindCount]bool, len(d.sentences))
	for i := range d.documents {
		doc := &d.documents[i]
		if doc.fold == heldOutFold || !doc.isLabelledExactly() {
			continue
		}
		weight := float32(1)
		if doc.isAttack {
			weight = attackWeight
		} else if doc.unit == Sentence || doc.kind == messageKind {
			weight = scarceBenignWeight
		}
		for _, index := range doc.sentences {
			if !isListed[index][doc.kind] {
				isListed[index][doc.kind] = true
				samples = append(samples, sample{&d.sentences[index], doc.kind, doc.isAttack, weight})
			}
		}
	}
	return samples
}

// selectHostileSamples returns the hostile sentences of the other attacks outside heldOutFold,
// which is multiple-instance learning. Of an attack's sentences that have no label yet, it
// takes the one that model scores highest, and any that it scores high.
func (d *Dataset) selectHostileSamples(heldOutFold int, model *linearModel, labelled []sample) []sample {
	isBenign := make([][kindCount]bool, len(d.sentences))
	for _, s := range labelled {
		isBenign[s.index][s.kind] = !s.isAttack
	}
	var samples []sample
	var sources []string // of each sample
	sampleCounts, repeatCounts := map[string]float32{}, map[sample]float64{}
	for i := range d.documents {
		doc := &d.documents[i]
		if doc.fold == heldOutFold || doc.isLabelledExactly() {
			continue
		}
		var candidates []sample
		var margins []float32
		for _, index := range doc.sentences {
			s := sample{&d.sentences[index], doc.kind, true, eventAttackWeight}
			if !isBenign[index][doc.kind] && len(s.featureSlots) >= minHostileTokens*classifier.FeaturesPerToken {
				candidates, margins = append(candidates, s), append(margins, model.computeMargin(s, allTokens))
			}
		}
		if len(candidates) == 0 {
			continue
		}
		minMargin := min(slices.Max(margins), minHostileMargin)
		for j, s := range candidates {
			if margins[j] < minMargin {
				continue
			}
			repeatCounts[s]++
			if repeatCounts[s] == 1 {
				samples, sources = append(samples, s), append(sources, doc.source)
				sampleCounts[doc.source]++
			}
		}
	}
	for i, source := range sources {
		repeatWeight := float32(min(math.Sqrt(repeatCounts[samples[i]]), maxRepeatWeight))
		samples[i].weight *= repeatWeight * min(1, maxSourceSamples/sampleCounts[source])
	}
	return samples
}
