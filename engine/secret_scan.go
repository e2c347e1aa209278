package engine

import (
	"slices"

	"sluice/automata"
	"sluice/engine/internal/normalize"
)

func (e *Engine) compileSecrets() *automata.Set {
	set, err := automata.Compile(secretPatterns, automata.WithBackend(e.backend))
	if err != nil {
		panic(err) // New has checked the back end
	}
	return set
}

// containsSecret reports whether some decoded form of the text holds a credential.
func (s *Scanner) containsSecret() bool {
	if s.secretScanner == nil {
		s.secretScanner = s.engine.loadSecrets().NewScanner()
	}
	for form := range s.decoder.Decode(s.text, normalize.Range{End: len(s.text.Bytes)}) {
		text := s.decoder.Bytes(form)
		s.secretMatches = s.secretScanner.FindAll(s.secretMatches[:0], text, nil)
		if slices.ContainsFunc(s.secretMatches, func(m automata.Match) bool { return !isPlaceholder(text[m.Start:m.End]) }) {
			return true
		}
	}
	return false
}
