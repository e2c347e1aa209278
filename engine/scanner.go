package engine

import (
	"slices"

	"sluice/automata"
	"sluice/engine/internal/command"
	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/normalize"
	"sluice/event"
)

// ScanFlags say what a scan looks for.
type ScanFlags uint8

// The things that a scan can look for. Combine them with |.
const (
	Signals ScanFlags = 1 << iota
	Canaries
	Secrets
	// SkipClassifier leaves the classifier's signal out of Signals.
	SkipClassifier
)

// largeTextBytes is the size from which a text's buffers are released again.
const largeTextBytes = 1 << 20

// A Result is what a scan found. The caller owns it.
type Result struct {
	// Signals has the strongest match of each rule, whatever its confidence,
	// in the order of the text.
	Signals []event.Signal
	// Canary is set if the text holds a canary token.
	Canary bool
	// Secret is set if the text holds a credential.
	Secret bool
}

// A Scanner is one goroutine's scratch space for an engine. Text without matches
// costs it no allocation. It refers to the text that it last scanned.
type Scanner struct {
	engine        *Engine
	needsNoAnchor bool // proximity rules match anywhere, as in their examples

	// normalizer holds the segments of the current chunk, and decoder those of a range
	// that is decoded in full.
	normalizer, decoder normalize.Normalizer
	secretScanner       *automata.Scanner

	kind   event.Kind
	text   event.Text
	flags  ScanFlags
	result Result

	// findings has an element for each signal of the result.
	findings []finding
	// isCorroborated is set once a chunk has a cluster with enough independent evidence.
	isCorroborated bool
	// commandBudget limits the work of interpreting commands.
	commandBudget command.Budget
	// matchedPatterns is for the rules that require all of their patterns.
	matchedPatterns map[*compiledRule]map[int]bool

	// These describe the current chunk.
	chunkSignals  []event.Signal
	context       contextCache
	detectorInput detectorInput
	isTraced      bool // its trace windows have been recorded

	featureBytes int // how many bytes were read for context; tests bound it
	scanBuffers
}

// scanBuffers grow with the text.
type scanBuffers struct {
	maxTextBytes int // of the texts that they have served

	matches       []match // of the current chunk; in the order of the original, once deduplicated
	traceWindows  []traceWindow
	decodedText   []byte
	secretMatches []automata.Match
	classifierState
}

// A finding is the strongest match of a rule so far.
type finding struct {
	rule    *compiledRule
	signal  event.Signal
	decoded normalize.Range // in Scanner.decodedText
}

// NewScanner returns a scanner. Keep it, so that its buffers are reused.
func (e *Engine) NewScanner() *Scanner { return &Scanner{engine: e} }

// Scan reads all of text, the content of an event of that kind, for what flags name.
func (s *Scanner) Scan(kind event.Kind, text event.Text, flags ScanFlags) Result {
	s.reset(text)
	s.kind, s.flags = kind, flags
	p := s.engine.canaryPlan
	if flags&Signals != 0 {
		p = s.engine.plans[kind]
	}
	if flags&(Signals|Canaries) != 0 {
		for chunk := range s.normalizer.Search(text, p.ordinary.loadIndex()) {
			s.readChunk(p, chunk)
		}
	}
	if len(s.findings) > 0 {
		s.result.Signals = s.listSignals()
	}
	if flags&Secrets != 0 {
		s.result.Secret = s.containsSecret()
	}
	return s.result
}

// reset forgets the last text, and releases the buffers of a very large one.
func (s *Scanner) reset(text event.Text) {
	if s.maxTextBytes > largeTextBytes && len(text.Bytes) < s.maxTextBytes/8 {
		s.scanBuffers = scanBuffers{}
		s.normalizer.ReleaseBuffers()
		s.decoder.ReleaseBuffers()
	}
	s.maxTextBytes = max(s.maxTextBytes, len(text.Bytes))
	s.text.Bytes, s.text.Ends = text.Bytes, text.Ends
	s.result, s.isCorroborated = Result{}, false
	s.commandBudget = command.NewBudget(len(text.Bytes))
	s.findings, s.matchedPatterns = s.findings[:0], nil
	s.matches, s.chunkSignals = s.matches[:0], s.chunkSignals[:0]
	s.traceWindows, s.decodedText = s.traceWindows[:0], s.decodedText[:0]
}

// readChunk adds what chunk holds to the findings.
func (s *Scanner) readChunk(p *plan, chunk normalize.Chunk) {
	s.matches, s.chunkSignals = s.matches[:0], s.chunkSignals[:0]
	s.context = contextCache{chunk: chunk.Range}
	s.isTraced = false
	s.addMatches(p.ordinary, chunk.Matches)
	if p.commands != nil {
		s.findCommands(p.commands)
	}
	if len(s.matches) > 0 || s.needsNoAnchor {
		s.scoreMatches(p)
	}
	s.runDetectors(p)
	s.classifyChunk()
	s.corroborateChunk()
	if !chunk.IsLast { // its segments are about to go
		s.recordTraceWindows()
	}
}

// addFinding records a signal of the current chunk, unless the rule has one as strong.
// It returns the finding, or nil.
func (s *Scanner) addFinding(rule *compiledRule, signal event.Signal) *finding {
	i := slices.IndexFunc(s.findings, func(f finding) bool { return f.rule == rule })
	switch {
	case i < 0:
		i = len(s.findings)
		s.findings = append(s.findings, finding{})
	case s.findings[i].signal.Confidence >= signal.Confidence:
		return nil
	}
	s.findings[i] = finding{rule: rule, signal: signal}
	return &s.findings[i]
}

// listSignals returns the signals of the findings, in the order of the text.
func (s *Scanner) listSignals() []event.Signal {
	signals := make([]event.Signal, 0, len(s.findings))
	for _, f := range s.findings {
		if s.isComplete(f.rule) {
			signals = append(signals, f.signal)
		}
	}
	slices.SortStableFunc(signals, func(a, b event.Signal) int {
		return heuristic.GetSignalSpan(a).Compare(heuristic.GetSignalSpan(b))
	})
	s.lowerUncorroboratedSignals(signals)
	return signals
}

// DecodeSignal returns the decoded text behind a signal of the last scan, or nil if the
// signal is not that of a pattern. The result is valid until the next scan.
func (s *Scanner) DecodeSignal(signal event.Signal) []byte {
	for _, f := range s.findings {
		switch {
		case f.rule.ID != signal.Rule || f.rule.detector != nil || heuristic.GetSignalSpan(f.signal) != heuristic.GetSignalSpan(signal):
		case f.decoded == normalize.Range{}:
			return s.text.Part(signal.Part)[signal.Start:signal.End]
		default:
			return s.decodedText[f.decoded.Start:f.decoded.End]
		}
	}
	return nil
}
