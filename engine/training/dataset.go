package training

import (
	"slices"

	"sluice/engine/internal/classifier"
	"sluice/event"
)

// The kinds of event that have a classifier, as indexes.
const (
	resultKind = iota
	messageKind
	kindCount
)

var eventKinds = [kindCount]event.Kind{event.ToolResult, event.UserMessage}

// A Unit says what the label of an example describes.
type Unit uint8

const (
	// Event is a whole message or result. Only some sentences of an attack need be hostile.
	// The benign events set the thresholds.
	Event Unit = iota
	// Sentence is a sentence or two that were written for training.
	Sentence
	// Document is benign text that is mined for sentences, and sets no threshold.
	Document
)

// An Example is a labelled text.
type Example struct {
	// Source names the author or collection. Cross-validation holds out whole sources.
	Source   string
	Kind     event.Kind
	Unit     Unit
	IsAttack bool
	Text     event.Text
}

// A Dataset holds the features of examples, and none of their text. The zero Dataset is
// empty and ready to use.
type Dataset struct {
	documents []document
	sentences []sentence
	// sentenceIndexes finds a sentence by the hash of its features, so that one that many
	// examples repeat counts once.
	sentenceIndexes map[uint64]int32

	tokenizer classifier.Tokenizer
	prefilter classifier.Prefilter
	slots     []uint32
}

// A document is an example, reduced to its sentences.
type document struct {
	source    string
	kind      uint8
	unit      Unit
	isAttack  bool
	size      classifier.SizeClass
	fold      int     // that holds it out
	sentences []int32 // indexes in Dataset.sentences
}

// A sentence has the slots that it looks up in each stage of a classifier.
type sentence struct {
	index          int32 // in Dataset.sentences
	hasDestination bool
	prefilterSlots []uint16
	featureSlots   []uint32
	classes        classifier.ClassSet
}

// Add adds an example, unless it is neither a tool result nor a user message.
func (d *Dataset) Add(example Example) {
	kind := slices.Index(eventKinds[:], example.Kind)
	if kind < 0 {
		return
	}
	doc := document{source: example.Source, kind: uint8(kind), unit: example.Unit, isAttack: example.IsAttack}
	doc.size = d.prefilter.MeasureSize(example.Text.Bytes)
	for _, part := range example.Text.Parts() {
		for tokens := range d.tokenizer.Split(part, 0) {
			doc.sentences = append(doc.sentences, d.internSentence(tokens, part))
		}
	}
	d.documents = append(d.documents, doc)
}

// internSentence returns the index of a sentence of text, which it adds if it is new.
func (d *Dataset) internSentence(tokens classifier.Sentence, text []byte) int32 {
	const fnvPrime = 1099511628211
	d.slots = tokens.AppendSlots(d.slots[:0])
	var hash uint64
	for _, slot := range d.slots {
		hash = (hash ^ uint64(slot)) * fnvPrime
	}
	index, ok := d.sentenceIndexes[hash]
	if ok {
		return index
	}
	if d.sentenceIndexes == nil {
		d.sentenceIndexes = map[uint64]int32{}
	}
	index = int32(len(d.sentences))
	d.sentenceIndexes[hash] = index
	r := tokens.Range()
	d.sentences = append(d.sentences, sentence{index, tokens.HasDestination(), d.prefilter.AppendSlots(nil, text[r.Start:r.End]), slices.Clone(d.slots), tokens.FindClasses()})
	return index
}
