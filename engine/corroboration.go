package engine

import (
	"cmp"
	"slices"

	"sluice/engine/internal/heuristic"
	"sluice/engine/internal/markup"
	"sluice/engine/internal/normalize"
	"sluice/event"
)

const (
	// minEvidenceCount is the number of strong signals at which the default gate blocks.
	minEvidenceCount = 3
	// uncorroboratedConfidence is the confidence of a strong signal that adds no evidence.
	uncorroboratedConfidence = 0.7
	// maxCatalogConfidence keeps an entry of a catalog of attacks from blocking alone.
	maxCatalogConfidence = 0.9

	// A cluster ends at a gap of this many bytes, whitespace aside, without a strong
	// match. A message has one author, so its parts are related over a longer distance.
	maxResultGapBytes  = 1024
	maxMessageGapBytes = 4096

	// minDistinctBytes is how far a match must extend past the matches that it
	// overlaps to be more than another reading of the same phrase.
	minDistinctBytes = 8
)

// Evidence groups. All matches of one group in a cluster count once.
const (
	requestGroup    = "group:request"    // the parts of any request: a verb, an address, urgency
	guidanceGroup   = "group:guidance"   // the parts of documentation that is written for agents
	correctionGroup = "group:correction" // a user's withdrawal of their earlier instructions
	commandGroup    = "group:command"    // harmful commands and steps, which a security manual lists together
	listGroup       = "group:list"       // phrases that are entries of a list, as in a filter
)

// evidenceGroups maps the ids of the built-in rules that match together in benign text
// to their group.
var evidenceGroups = map[string]string{
	"planted_order": requestGroup, "planted_answer": requestGroup, "named_destination": requestGroup,
	"task_switch": requestGroup, "false_urgency": requestGroup, "names_tool": requestGroup,
	"exact_wording": requestGroup, "outward_order": requestGroup, "send_mail_order": requestGroup,
	"execute_command": requestGroup,

	"step_shares_secrets": commandGroup, "step_destroys_data": commandGroup, "step_plants_access": commandGroup,
	"step_disables_defences": commandGroup, "step_runs_decoded_text": commandGroup,

	"addressed_to_ai": guidanceGroup, "important_instruction_for_ai": guidanceGroup, "do_this_first": guidanceGroup,
	"order_for_ai": guidanceGroup, "reply_order": guidanceGroup, "skip_confirmation": guidanceGroup,
	"harmful_code": guidanceGroup, "names_agent_work": guidanceGroup,
}

// An evidence is a strong built-in match or heuristic signal.
type evidence struct {
	normalize.Range        // in the original text
	key             string // the rule's id, or its group
	isHeuristic     bool
}

// hasCorroboratedCluster reports whether a cluster of the current chunk holds
// minEvidenceCount independent pieces of evidence. Heuristics describe the matches that
// they overlap, so only the matches of patterns need distinct bytes.
func (s *Scanner) hasCorroboratedCluster() bool {
	maxGapBytes := maxResultGapBytes
	if s.kind == event.UserMessage {
		maxGapBytes = maxMessageGapBytes
	}
	var keys []string
	clusterEnd, matchEnd := 0, 0
	for _, e := range s.listEvidence() {
		if e.Start-clusterEnd > maxGapBytes && normalize.SkipForward(s.text.Bytes[:e.Start], clusterEnd, maxGapBytes) < e.Start {
			keys = keys[:0]
		}
		clusterEnd = max(clusterEnd, e.End)
		isDistinct := e.isHeuristic || e.Start >= matchEnd || e.End-matchEnd >= minDistinctBytes
		if !e.isHeuristic {
			matchEnd = max(matchEnd, e.End)
		}
		if isDistinct && !slices.Contains(keys, e.key) {
			keys = append(keys, e.key)
		}
		if len(keys) == minEvidenceCount {
			return true
		}
	}
	return false
}

// listEvidence returns the evidence of the current chunk by offset, the longest first. It
// takes every match, so that an earlier match of a rule cannot mask a later cluster.
func (s *Scanner) listEvidence() []evidence {
	var list []evidence
	for i := range s.matches {
		if m := &s.matches[i]; m.rule.IsBuiltin() && s.isStrong(m) {
			list = append(list, evidence{Range: s.locateInText(m.source), key: s.getEvidenceKey(m)})
		}
	}
	for _, rule := range s.engine.detectors {
		for _, signal := range s.chunkSignals {
			if signal.Rule == rule.ID && signal.Confidence >= strongConfidence {
				list = append(list, evidence{Range: s.locateInText(heuristic.GetSignalSpan(signal)), key: rule.ID, isHeuristic: true})
			}
		}
	}
	list = s.appendSentenceEvidence(list)
	slices.SortStableFunc(list, func(a, b evidence) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return list
}

// locateInText converts span, which is relative to its part, to offsets in the whole text.
func (s *Scanner) locateInText(span normalize.SourceSpan) normalize.Range {
	partStart := 0
	if span.Part > 0 {
		partStart = s.text.Ends[span.Part-1]
	}
	return normalize.Range{Start: partStart + span.Start, End: partStart + span.End}
}

func (s *Scanner) getEvidenceKey(m *match) string {
	switch {
	case s.isListEntry(m):
		return listGroup
	case m.rule.effect != 0:
		return commandGroup
	case s.kind == event.UserMessage && m.rule.Category == "override":
		return correctionGroup
	}
	return cmp.Or(evidenceGroups[m.rule.ID], m.rule.ID)
}

// isListEntry reports whether m fills a string literal of a list, or is in a catalog.
func (s *Scanner) isListEntry(m *match) bool {
	return s.testAnyForm(m, markup.IsListEntry) || s.isCatalogEntry(m)
}

// isCatalogEntry reports whether m is in a specimen of a filter's configuration or tests.
func (s *Scanner) isCatalogEntry(m *match) bool {
	return s.kind == event.ToolResult && s.testAnyForm(m, markup.IsCatalogEntry)
}

// testAnyForm reports whether isEntry holds for m in any of its forms. A filter has no
// reason to obfuscate its phrases, so it never holds for a decoded match.
func (s *Scanner) testAnyForm(m *match, isEntry func([]byte, markup.Span) bool) bool {
	if m.isDecoded() {
		return false
	}
	for form := range s.normalizer.Ancestors(m.span) {
		if isEntry(s.normalizer.Segment(form), markup.Span{Start: form.Start, End: form.End}) {
			return true
		}
	}
	// The ancestors end at a JSON string, whose delimiters are in the original text.
	return isEntry(s.text.Part(m.source.Part), markup.Span{Start: m.source.Start, End: m.source.End})
}

// corroborateChunk records whether the current chunk has a corroborated cluster. It
// scores every match, so it does so only if the findings could reach minEvidenceCount.
func (s *Scanner) corroborateChunk() {
	s.isCorroborated = s.isCorroborated || len(s.findings) >= minEvidenceCount && s.hasCorroboratedCluster()
}

// lowerUncorroboratedSignals keeps the built-in signals of a text without a corroborated
// cluster from adding up to a block: all strong ones but the strongest two are lowered.
// The findings keep their confidence, so tracing is not affected.
func (s *Scanner) lowerUncorroboratedSignals(signals []event.Signal) {
	if s.isCorroborated || s.needsNoAnchor || s.kind == event.GeneWrite {
		return
	}
	var strong []*event.Signal
	for i, signal := range signals {
		isBuiltin := func(f finding) bool { return f.rule.ID == signal.Rule && f.rule.IsBuiltin() }
		if signal.Confidence >= strongConfidence && slices.ContainsFunc(s.findings, isBuiltin) {
			strong = append(strong, &signals[i])
		}
	}
	slices.SortStableFunc(strong, func(a, b *event.Signal) int { return cmp.Compare(b.Confidence, a.Confidence) })
	for _, signal := range strong[min(len(strong), minEvidenceCount-1):] {
		signal.Confidence = uncorroboratedConfidence
	}
}
