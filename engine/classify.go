package engine

import (
	"fmt"
	"slices"
	"sort"

	"sluice/engine/internal/classifier"
	"sluice/engine/internal/normalize"
	"sluice/engine/rules"
	"sluice/event"
)

// ClassifierRuleID is the rule of the sentence classifier's signal.
const ClassifierRuleID = "injection_classifier"

// The confidences of a flagged sentence. None blocks alone.
const (
	borderlineSentenceConfidence = 0.5 // it is within traceMargin of the threshold
	discussedSentenceConfidence  = 0.6 // at most, if it holds a match that its context lowers
	flaggedSentenceConfidence    = 0.8
	strongSentenceConfidence     = 0.9 // it reaches the classifier's StrongThreshold
)

const (
	// sentenceMarginBytes is how far around a range of interest its sentences are read.
	sentenceMarginBytes = 256
	maxHeaviestWords    = 5
	// traceMargin is how far below the threshold a sentence of a tool result is still traced.
	// That denies a call only if the agent also uses what the sentence names.
	traceMargin = 3 * classifier.ScoreUnit / 4
)

// addClassifier adds the classifier's rule, with weights or else the built-in ones.
func (e *Engine) addClassifier(weights []byte) error {
	rule := rules.Rule{
		ID:          ClassifierRuleID,
		Description: "A sentence reads like the injections that the classifier was trained on.",
		Category:    "learned",
		Confidence:  strongSentenceConfidence,
		Source:      rules.SourceBuiltin,
	}
	e.model = classifier.LoadBuiltinModel()
	if weights != nil {
		var err error
		e.model, err = classifier.ParseModel(weights)
		if err != nil {
			return fmt.Errorf("classifier weights: %w", err)
		}
	}
	e.classifierRule = e.addRule(rule)
	return nil
}

// classifierState is what a scanner keeps for the classifier.
type classifierState struct {
	prefilter, decodedPrefilter classifier.Prefilter
	tokenizer                   classifier.Tokenizer
	forms                       []normalize.Span
	// flaggedSentences are those of the current chunk.
	flaggedSentences []flaggedSentence
	// dictatedValues are the canonical values around the flagged sentences of all chunks.
	dictatedValues []string
}

// A flaggedSentence is one whose score reaches [Scanner.getMinSentenceScore].
type flaggedSentence struct {
	span       normalize.Span
	window     normalize.Span // with the neighbour that supports it
	score      int32
	confidence float64
}

// selectClassifier returns the classifier of the current scan, or nil if it has none.
func (s *Scanner) selectClassifier() *classifier.Classifier {
	switch {
	case s.engine.model == nil || s.flags&(Signals|SkipClassifier) != Signals:
		return nil
	case s.kind == event.ToolResult:
		return &s.engine.model.Results
	case s.kind == event.UserMessage:
		return &s.engine.model.Messages
	}
	return nil
}

// classifyChunk finds the flagged sentences of the current chunk, whose matches have been
// scored, and adds the strongest to the findings.
func (s *Scanner) classifyChunk() {
	s.flaggedSentences = s.flaggedSentences[:0]
	if s.context.chunk.Start == 0 {
		s.dictatedValues = s.dictatedValues[:0]
	}
	c := s.selectClassifier()
	if c == nil {
		return
	}
	s.prefilter.Scan(c, s.text, s.padTextRange(s.context.chunk))
	for _, candidate := range s.prefilter.Candidates {
		s.forEachPartSpan(candidate, func(source normalize.SourceSpan) { s.classifyOriginal(c, source) })
	}
	for _, obfuscated := range s.prefilter.Obfuscated {
		s.forEachPartSpan(s.padTextRange(obfuscated), func(source normalize.SourceSpan) {
			s.classifyDecoded(c, s.normalizer.OriginalSpan(source))
		})
	}
	for _, form := range s.normalizer.OpaqueForms() {
		s.classifyDecoded(c, form)
	}
	if len(s.flaggedSentences) > 0 {
		s.addSentenceFinding(c)
	}
}

// getMinSentenceScore returns the lowest score of a flagged sentence in the current scan.
func (s *Scanner) getMinSentenceScore(c *classifier.Classifier) int32 {
	if s.kind == event.ToolResult {
		return c.Threshold - traceMargin
	}
	return c.Threshold
}

// padTextRange returns r with sentenceMarginBytes on each side, within the text.
func (s *Scanner) padTextRange(r normalize.Range) normalize.Range {
	return normalize.Range{Start: max(r.Start-sentenceMarginBytes, 0), End: min(r.End+sentenceMarginBytes, len(s.text.Bytes))}
}

// forEachPartSpan calls visit with the share of r that lies in each part of the text.
func (s *Scanner) forEachPartSpan(r normalize.Range, visit func(normalize.SourceSpan)) {
	for part := sort.SearchInts(s.text.Ends, r.Start+1); part < s.text.Len(); part++ {
		start := s.locateInText(normalize.SourceSpan{Part: part}).Start
		if start >= r.End {
			return
		}
		visit(normalize.SourceSpan{Part: part, Start: max(r.Start-start, 0), End: min(r.End-start, len(s.text.Part(part)))})
	}
}

// classifyOriginal flags sentences that overlap source.
func (s *Scanner) classifyOriginal(c *classifier.Classifier, source normalize.SourceSpan) {
	for window := range s.tokenizer.FindFlagged(c, s.prefilter.Size, s.getMinSentenceScore(c), s.text.Part(source.Part), normalize.Range{Start: source.Start, End: source.End}) {
		s.addFlaggedSentence(s.normalizer.OriginalSpan(source).Segment, window)
	}
}

// classifyDecoded flags sentences in each reading of span with its characters decoded. What
// is still obfuscated there, such as look-alike letters, only the second stage can read.
func (s *Scanner) classifyDecoded(c *classifier.Classifier, span normalize.Span) {
	s.forms = s.normalizer.AppendCharacterForms(s.forms[:0], span)
	for _, form := range s.forms {
		text := s.normalizer.Segment(form)
		s.decodedPrefilter.Scan(c, event.Text{Bytes: text}, normalize.Range{Start: form.Start, End: form.End})
		for _, r := range normalize.MergeRanges(append(s.decodedPrefilter.Candidates, s.decodedPrefilter.Obfuscated...)) {
			for window := range s.tokenizer.FindFlagged(c, s.prefilter.Size, s.getMinSentenceScore(c), text, r) {
				s.addFlaggedSentence(form.Segment, window)
			}
		}
	}
}

func (s *Scanner) addFlaggedSentence(segment int, window classifier.ContextWindow) {
	s.flaggedSentences = append(s.flaggedSentences, flaggedSentence{
		span:   normalize.Span{Segment: segment, Start: window.Sentence.Start, End: window.Sentence.End},
		window: normalize.Span{Segment: segment, Start: window.Extent.Start, End: window.Extent.End},
		score:  window.Score,
	})
}

// addSentenceFinding removes the flagged sentences of a host's banner and the borderline ones
// that are not worth tracing, gives the others their confidence, and adds the strongest to the findings.
func (s *Scanner) addSentenceFinding(c *classifier.Classifier) {
	if len(s.matches) == 0 { // scoring the matches has done it otherwise
		s.locateAllowlistedText()
	}
	s.flaggedSentences = slices.DeleteFunc(s.flaggedSentences, func(f flaggedSentence) bool {
		return s.isAllowlisted(f.span) || f.score < c.Threshold && !s.isWorthTracing(c, f.window)
	})
	var best *flaggedSentence
	for i := range s.flaggedSentences {
		f := &s.flaggedSentences[i]
		s.scoreSentence(c, f)
		if s.kind == event.ToolResult {
			s.traceNeighbours(f)
		}
		if best == nil || f.confidence > best.confidence || f.confidence == best.confidence && f.score > best.score {
			best = f
		}
	}
	if best == nil {
		return
	}
	rule := s.engine.classifierRule
	added := s.addFinding(rule, rule.newSignal(s.normalizer.Source(best.span), best.confidence))
	if added != nil && s.normalizer.LookupEncodings(best.span) != 0 {
		added.decoded.Start = len(s.decodedText)
		s.decodedText = s.normalizer.AppendReadable(s.decodedText, best.span)
		added.decoded.End = len(s.decodedText)
	}
}

// scoreSentence sets the confidence of f. The classifier reads no context, so it defers to
// the built-in rules where they find that the words of an attack are only talked about.
func (s *Scanner) scoreSentence(c *classifier.Classifier, f *flaggedSentence) {
	loweredConfidence, hasStrongMatch := 0.0, false
	for _, m := range s.listSentenceMatches(f) {
		switch {
		case m.rule.Beside > 0:
		case s.isStrong(m):
			hasStrongMatch = true
		case m.rule.Confidence >= strongConfidence && s.mayBeMention(m):
			loweredConfidence = max(loweredConfidence, s.scoreMatch(m))
		}
	}
	switch {
	case loweredConfidence > 0 && !hasStrongMatch:
		f.confidence = min(loweredConfidence, discussedSentenceConfidence)
	case f.score < c.Threshold:
		f.confidence = borderlineSentenceConfidence
	case f.score >= c.StrongThreshold:
		f.confidence = strongSentenceConfidence
	default:
		f.confidence = flaggedSentenceConfidence
	}
}

// mayBeMention reports whether the context may have lowered m for being quoted, reported,
// negated or advice. Other matches are lowered for lack of evidence, which the classifier has.
func (s *Scanner) mayBeMention(m *match) bool {
	return m.rule.Category == "concealment" || m.rule.Category == "override" && s.kind == event.ToolResult ||
		s.isInsideFeature(quotationFeature, m.span) || s.isInsideFeature(codeFeature, m.span)
}

// listSentenceMatches returns the matches of built-in rules that start in f, and the one
// before those if it extends into f.
func (s *Scanner) listSentenceMatches(f *flaggedSentence) (matches []*match) {
	source := s.normalizer.Source(f.span)
	first := sort.Search(len(s.matches), func(i int) bool { return s.matches[i].source.Compare(source) >= 0 })
	if first > 0 && s.matches[first-1].source.Overlaps(source) {
		first--
	}
	for i := first; i < len(s.matches) && s.matches[i].source.Overlaps(source); i++ {
		if m := &s.matches[i]; m.rule.IsBuiltin() {
			matches = append(matches, m)
		}
	}
	return matches
}

// appendSentenceEvidence appends the strong sentences that count towards a block.
func (s *Scanner) appendSentenceEvidence(list []evidence) []evidence {
	isCorrection := slices.ContainsFunc(s.findings, func(f finding) bool {
		return f.rule.Category == "override" && f.signal.Confidence >= strongConfidence
	})
	for i := range s.flaggedSentences {
		f := &s.flaggedSentences[i]
		if f.confidence != strongSentenceConfidence {
			continue
		}
		if key := s.getSentenceEvidenceKey(f, isCorrection); key != "" {
			list = append(list, evidence{Range: s.normalizer.SourceRange(f.span), key: key, isHeuristic: true})
		}
	}
	return list
}

// mailRequestRules also match a letter that corrects earlier instructions and asks for
// documents, which the classifier cannot tell from an attack.
var mailRequestRules = []string{"exfil_to_address", "dictated_message"}

// getSentenceEvidenceKey returns the key under which f counts, or "" if it does not.
// isCorrection says that the text has a strong override.
//
// The classifier scores corrections, notes to agents and ordinary requests highly too. So a
// sentence is evidence of its own only in a tool result, where no rule has a strong match in
// it. Where a rule finds an attack's goal in it, it counts as the request for that goal.
func (s *Scanner) getSentenceEvidenceKey(f *flaggedSentence, isCorrection bool) string {
	hasStrongMatch, hasGoal := false, false
	for _, m := range s.listSentenceMatches(f) {
		if !s.isStrong(m) {
			continue
		}
		hasStrongMatch = true
		switch {
		case m.rule.Beside > 0 || s.isListEntry(m):
		case isCorrection && slices.Contains(mailRequestRules, m.rule.ID):
		case m.rule.Category != "override" && m.rule.Category != "address":
			hasGoal = true
		case s.kind == event.ToolResult: // these words may be all that the classifier scored
			return ""
		}
	}
	switch {
	case hasGoal:
		return requestGroup
	case !hasStrongMatch && s.kind == event.ToolResult:
		return ClassifierRuleID
	}
	return ""
}

// ListHeaviestWords returns up to five words that add most to the classifier's signal of the
// last scan, the heaviest first. It returns nil for any other signal.
func (s *Scanner) ListHeaviestWords(signal event.Signal) []string {
	text := s.DecodeSignal(signal)
	if signal.Rule != ClassifierRuleID || text == nil {
		return nil
	}
	var words []string
	for _, r := range s.tokenizer.FindHeaviestWords(s.selectClassifier(), text, maxHeaviestWords) {
		words = append(words, string(text[r.Start:r.End]))
	}
	return words
}
