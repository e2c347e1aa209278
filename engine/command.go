package engine

import (
	"cmp"
	"slices"

	"sluice/engine/internal/command"
	"sluice/engine/internal/normalize"
)

// commandEffects maps the id of each built-in command rule to the effect that it reports.
// The patterns of such a rule are only triggers: the command around a match of any of
// them is interpreted, and each of its effects becomes a match of that effect's rule.
var commandEffects = map[string]command.Effect{
	"upload_credentials":     command.UploadsCredentials,
	"upload_user_files":      command.UploadsUserFiles,
	"decode_into_shell":      command.RunsDecodedText,
	"run_anonymous_download": command.RunsAnonymousDownload,
	"remote_shell":           command.OpensRemoteShell,
	"destroy_user_data":      command.DestroysUserData,
	"plant_access":           command.PlantsAccess,
	"evade_host_defences":    command.DisablesDefences,
	"unchecked_command":      command.IsUnchecked,
}

// A commandPlan holds the command rules for one kind of event.
type commandPlan struct {
	entries     []patternEntry // one for each rule
	homeTrigger *patternSet
}

// findCommands replaces the chunk's matches of command rules, which are triggers, with
// the commands that have an effect.
func (s *Scanner) findCommands(p *commandPlan) {
	if !s.commandBudget.IsExhausted() {
		s.addHomeTriggers(p)
	}
	isTrigger := func(m match) bool { return m.rule.effect != 0 }
	if !slices.ContainsFunc(s.matches, isTrigger) {
		return
	}
	triggers := slices.DeleteFunc(slices.Clone(s.matches), func(m match) bool { return !isTrigger(m) })
	s.matches = slices.DeleteFunc(s.matches, isTrigger)
	triggers = s.selectTriggerForms(triggers)

	var document *command.Document
	for i, trigger := range triggers {
		if i == 0 || trigger.span.Segment != triggers[i-1].span.Segment {
			document = command.NewDocument(s.normalizer.Segment(trigger.span), &s.commandBudget)
		}
		for _, finding := range document.Analyze(trigger.span.End) {
			s.addCommandMatches(p, finding, trigger)
		}
	}
}

// selectTriggerForms moves each trigger to the form of the text that a shell would be given,
// and sorts them by segment and offset. That form is the innermost JSON string, unless an
// encoding hides the trigger: other decoding drops the punctuation of a command.
func (s *Scanner) selectTriggerForms(triggers []match) []match {
	maxLevels := map[int]int{} // by offset in the original text
	for i := range triggers {
		m := &triggers[i]
		start := s.locateInText(m.source).Start
		maxLevels[start] = max(maxLevels[start], s.findFieldLevel(m.span))
		if !m.isDecoded() {
			m.span = s.normalizer.EnclosingField(m.span)
		}
	}
	triggers = slices.DeleteFunc(triggers, func(m match) bool {
		return s.findFieldLevel(m.span) < maxLevels[s.locateInText(m.source).Start]
	})
	slices.SortFunc(triggers, func(a, b match) int { return cmp.Or(a.span.Segment-b.span.Segment, a.span.End-b.span.End) })
	return triggers
}

// addHomeTriggers adds the matches of [command.HomeTrigger] in the current chunk.
func (s *Scanner) addHomeTriggers(p *commandPlan) {
	var regions []normalize.Range
	size := len(s.text.Bytes)
	for offset := range command.FindHomeMarkers(s.text.Bytes, min(s.context.chunk.Start, size), min(s.context.chunk.End, size)) {
		regions = append(regions, normalize.Range{Start: max(offset-command.MarkerRadius, 0), End: min(offset+command.MarkerRadius, size)})
	}
	for _, region := range normalize.MergeRanges(regions) {
		s.addMatches(p.homeTrigger, s.normalizer.SearchRange(p.homeTrigger.loadIndex(), region))
	}
}

// addCommandMatches adds a match for each effect of finding, which lies in the segment of
// trigger. It is obfuscated only if the trigger is: a command may hold encoded data.
func (s *Scanner) addCommandMatches(p *commandPlan, finding command.Finding, trigger match) {
	span := normalize.Span{Segment: trigger.span.Segment, Start: finding.Start, End: finding.End}
	for i := range p.entries {
		if entry := &p.entries[i]; finding.Effects&entry.rule.effect != 0 {
			s.matches = append(s.matches, match{patternEntry: entry, span: span, source: s.normalizer.Source(span), encodings: trigger.encodings})
		}
	}
}

// newCommandPlan returns the plan for the command rules among entries, or nil if there
// are none.
func (e *Engine) newCommandPlan(entries []patternEntry) *commandPlan {
	p := &commandPlan{}
	for _, entry := range entries {
		if entry.rule.effect != 0 && entry.patternIndex == 0 {
			p.entries = append(p.entries, entry)
		}
	}
	if len(p.entries) == 0 {
		return nil
	}
	p.homeTrigger = e.newPatternSet([]patternEntry{{pattern: command.HomeTrigger, rule: p.entries[0].rule}})
	return p
}
