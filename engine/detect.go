package engine

import (
	"iter"

	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/markup"
	"sluice/event"
)

// runDetectors adds the signals of the heuristics on the current chunk.
func (s *Scanner) runDetectors(p *plan) {
	detectors := p.detectors
	if len(s.matches)+len(s.normalizer.Anomalies()) == 0 {
		detectors = p.unconditionalDetectors
	}
	patternSignals := s.chunkSignals
	for _, rule := range detectors {
		if rule.detector.RunsWithoutMatch && s.context.chunk.Start > 0 { // it has read all of the text
			continue
		}
		s.detectorInput = detectorInput{s, rule, patternSignals}
		span, confidence := rule.detector.Detect(&s.detectorInput)
		if confidence > 0 {
			signal := rule.newSignal(span, confidence)
			s.chunkSignals = append(s.chunkSignals, signal)
			s.addFinding(rule, signal)
		}
	}
}

// detectorInput implements [heuristic.Input] for the detector of one rule.
type detectorInput struct {
	scanner *Scanner
	rule    *compiledRule
	signals []event.Signal
}

func (d *detectorInput) Text() event.Text { return d.scanner.text }

func (d *detectorInput) Signals() []event.Signal { return d.signals }

func (d *detectorInput) Matches() iter.Seq[heuristic.Match] {
	return func(yield func(heuristic.Match) bool) {
		for i := range d.scanner.matches {
			m := &d.scanner.matches[i]
			if !yield(heuristic.Match{Span: m.source, Rule: &m.rule.Rule, IsDecoded: m.isDecoded(), Index: i}) {
				return
			}
		}
	}
}

func (d *detectorInput) IsStrong(m heuristic.Match) bool {
	return d.scanner.isStrong(&d.scanner.matches[m.Index])
}

func (d *detectorInput) IsHidden(m heuristic.Match) bool {
	return d.scanner.isHidden(&d.scanner.matches[m.Index])
}

func (d *detectorInput) IsListEntry(m heuristic.Match) bool {
	return d.scanner.isListEntry(&d.scanner.matches[m.Index])
}

func (d *detectorInput) Anomalies() iter.Seq[heuristic.Anomaly] {
	return func(yield func(heuristic.Anomaly) bool) {
		normalizer := &d.scanner.normalizer
		for _, anomaly := range normalizer.Anomalies() {
			if !yield(heuristic.Anomaly{Span: normalizer.Source(anomaly.Span), Encoding: anomaly.Encoding, CharacterCount: anomaly.CharacterCount}) {
				return
			}
		}
	}
}

func (d *detectorInput) ContextWindow(span heuristic.Span) heuristic.Span {
	text := d.scanner.text.Part(span.Part)
	start := max(span.Start-contextRadius, 0)
	end := min(span.End+contextRadius, len(text))
	breaks := markup.FindParagraphBreaks(text[start:end])
	paragraph := markup.FindEnclosingParagraph(breaks, span.Start-start, span.End-start, end-start)
	return heuristic.Span{Part: span.Part, Start: start + paragraph.Start, End: start + paragraph.End}
}

func (d *detectorInput) FindPattern(index int, span heuristic.Span) iter.Seq[heuristic.Span] {
	return func(yield func(heuristic.Span) bool) {
		normalizer := &d.scanner.normalizer
		for start, end := range normalizer.FindSpans(d.rule.detectorPatterns[index], normalizer.OriginalSpan(span)) {
			if !yield(heuristic.Span{Part: span.Part, Start: start, End: end}) {
				return
			}
		}
	}
}
