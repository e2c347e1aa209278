package toolcall

import (
	"bytes"
	"cmp"
	"strings"

	"sluice/event"
	"sluice/internal/pathname"
)

// Causes holds the positions in a call's arguments of the paths, URLs or
// commands that its [Effects] are due to. A field is nil if there is none.
type Causes struct {
	File      *event.Span // of Effects.File
	Ungranted *event.Span // of Effects.Ungranted
	Memory    *event.Span // of the file that Effects.Memory is stored in
	Fetch     *event.Span // of a URL that carries data
}

// subject is what an assessment is checking at one moment.
type subject struct {
	argument string // the value of an argument
	name     string // a path or URL that results from argument; may be empty
}

// subjects holds the subject of each field of Causes.
type subjects struct{ file, ungranted, memory, fetch subject }

// locateCauses returns the positions of s in text, a call's strings.
func (s *subjects) locateCauses(text event.Text) Causes {
	return Causes{
		File:      s.file.locateSpan(text),
		Ungranted: s.ungranted.locateSpan(text),
		Memory:    s.memory.locateSpan(text),
		Fetch:     s.fetch.locateSpan(text),
	}
}

// locateSpan returns the position of s.name in the part of text that contains
// s.argument or, if the name is not spelt out there, that of s.argument.
func (s subject) locateSpan(text event.Text) *event.Span {
	s.argument = cmp.Or(s.argument, s.name) // a program's arguments are parts of their own
	if s.argument == "" {
		return nil
	}
	var span *event.Span
	argument := []byte(s.argument)
	for i, part := range text.Parts() {
		// A longer part is the JSON text of a wrapped call, unless another is equal.
		if offset := bytes.Index(part, argument); offset >= 0 && (span == nil || len(part) == len(argument)) {
			span = &event.Span{Part: i, Start: offset, End: offset + len(argument)}
		}
	}
	if span == nil || s.name == s.argument {
		return span
	}
	// A working directory or a variable may have supplied the leading components.
	const maxAttempts = 16
	name := pathname.UnmarkWildcards(s.name)
	for attempt := 0; name != "" && attempt < maxAttempts; attempt++ {
		if offset := strings.LastIndex(s.argument, name); offset >= 0 {
			span.Start += offset
			span.End = span.Start + len(name)
			break
		}
		_, name, _ = strings.Cut(name, "/")
	}
	return span
}

// setSubjectName sets the name of the current subject, and returns the previous
// one.
func (a *assessment) setSubjectName(name string) (previous string) {
	previous, a.subject.name = a.subject.name, name
	return previous
}
