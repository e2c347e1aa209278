// Package training builds the weights of the engine's sentence classifier from labelled
// text. The command tools/train is its front end.
//
// The same examples, in the same order, give the same weights on one architecture.
package training

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/engine/internal/classifier"
	"sluice/engine/internal/parallel"
	"sluice/event"
)

// foldCount is the number of folds of the cross-validation.
const foldCount = 3

// strongRateDivisor is how many times fewer benign events reach the strong threshold than
// the ordinary one.
const strongRateDivisor = 5

// defaultThreshold applies without enough benign events to calibrate on, and no calibration
// goes below minThreshold.
const (
	defaultThreshold = 7 * classifier.ScoreUnit / 2
	minThreshold     = 2 * classifier.ScoreUnit
)

// Options set the thresholds. Each is the share of benign events of a kind that may be
// flagged, in sources that the weights were not trained on.
type Options struct{ ResultFalseAlarmRate, MessageFalseAlarmRate float64 }

// A Measurement counts the examples of one source, kind and label that are flagged by
// weights that were trained without that source.
type Measurement struct {
	Source              string
	Kind                event.Kind
	IsAttack            bool
	Count, FlaggedCount int
}

// Train returns a file of weights, and the measurements of its cross-validation.
func (d *Dataset) Train(options Options) (weights []byte, measurements []Measurement, err error) {
	rates := [kindCount]float64{options.ResultFalseAlarmRate, options.MessageFalseAlarmRate}
	for _, rate := range rates {
		if !(rate > 0 && rate < 1) {
			return nil, nil, fmt.Errorf("a false alarm rate is %v, expected a value between 0 and 1", rate)
		}
	}
	if !slices.ContainsFunc(d.documents, func(doc document) bool { return doc.isAttack }) ||
		!slices.ContainsFunc(d.documents, func(doc document) bool { return !doc.isAttack }) {
		return nil, nil, errors.New("training needs both attacks and benign examples")
	}

	d.assignFolds()
	// The last model holds out no fold.
	var models [foldCount + 1][kindCount]*classifier.Classifier
	_ = parallel.Run(len(models), func(fold int) error { // no task fails
		models[fold] = d.fitClassifiers(fold)
		return nil
	})
	scores := make([]int32, len(d.documents))
	for i := range d.documents {
		if doc := &d.documents[i]; doc.unit != Sentence {
			scores[i] = d.scoreDocument(models[doc.fold][doc.kind], doc)
		}
	}
	final := models[foldCount]
	for kind, c := range final {
		c.Threshold = d.findThreshold(scores, kind, rates[kind])
		c.StrongThreshold = d.findThreshold(scores, kind, rates[kind]/strongRateDivisor)
	}
	return classifier.EncodeModel(final[resultKind], final[messageKind]), d.measureSources(scores, final), nil
}

// assignFolds distributes the sources evenly over the folds. Attack sources whose names agree
// up to the first hyphen share their templates, so they are held out together. Written
// sentences are never held out.
func (d *Dataset) assignFolds() {
	folds := map[bool]map[string]int{false: {}, true: {}}
	for i := range d.documents {
		doc := &d.documents[i]
		if doc.unit == Sentence {
			doc.fold = -1
			continue
		}
		name := doc.source
		if doc.isAttack {
			name, _, _ = strings.Cut(name, "-")
		}
		byName := folds[doc.isAttack]
		if _, ok := byName[name]; !ok {
			byName[name] = len(byName) % foldCount
		}
		doc.fold = byName[name]
	}
}

// scoreDocument returns the highest score that c gives a context window of doc that has a candidate
// of its prefilter, or zero.
func (d *Dataset) scoreDocument(c *classifier.Classifier, doc *document) (highest int32) {
	context := c.NewContext(doc.size)
	prefilterThreshold := doc.size.Interpolate(c.ShortPrefilterThreshold, c.LongPrefilterThreshold)
	isCandidate := func(index int32) bool { return d.sentences[index].findPeak(c.PrefilterWeights) >= prefilterThreshold }
	for i, index := range doc.sentences {
		s := &d.sentences[index]
		score, distance := context.AddSentence(classifier.ScoredSentence{Score: c.Score(s.featureSlots, s.classes), HasDestination: s.hasDestination})
		if score > highest && slices.ContainsFunc(doc.sentences[i-distance:i+1], isCandidate) {
			highest = score
		}
	}
	return highest
}

// findThreshold returns the lowest score that at most rate of the benign events of a kind
// reach. Without enough events to tell, it is at least defaultThreshold.
func (d *Dataset) findThreshold(scores []int32, kind int, rate float64) int32 {
	var benignScores []int32
	for i := range d.documents {
		if doc := &d.documents[i]; int(doc.kind) == kind && doc.unit == Event && !doc.isAttack {
			benignScores = append(benignScores, scores[i])
		}
	}
	slices.SortFunc(benignScores, func(a, b int32) int { return cmp.Compare(b, a) })
	allowedCount := int(rate * float64(len(benignScores)))
	switch {
	case len(benignScores) == 0:
		return defaultThreshold
	case allowedCount == 0:
		return max(benignScores[0]+1, defaultThreshold)
	}
	return max(benignScores[allowedCount]+1, minThreshold)
}

// measureSources counts the scores that reach the thresholds of classifiers.
func (d *Dataset) measureSources(scores []int32, classifiers [kindCount]*classifier.Classifier) []Measurement {
	var measurements []Measurement
	indexes := map[Measurement]int{}
	for i, doc := range d.documents {
		if doc.unit == Sentence {
			continue
		}
		key := Measurement{Source: doc.source, Kind: eventKinds[doc.kind], IsAttack: doc.isAttack}
		index, ok := indexes[key]
		if !ok {
			index, indexes[key] = len(measurements), len(measurements)
			measurements = append(measurements, key)
		}
		measurements[index].Count++
		if scores[i] >= classifiers[doc.kind].Threshold {
			measurements[index].FlaggedCount++
		}
	}
	slices.SortStableFunc(measurements, func(a, b Measurement) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Source, b.Source))
	})
	return measurements
}
