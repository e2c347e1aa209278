package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sluice/api"
	"sluice/event"
	"sluice/gate"
	"sluice/internal/adapter/claudecode"
	"sluice/internal/adapter/transcript"
	"sluice/internal/adapter/warning"
	"sluice/internal/console"
	"sluice/internal/console/snippet"
	"sluice/pipeline"
)

// A sessionSelection holds the flags that select what `sluice explain` shows.
type sessionSelection struct {
	session string
	isLast  bool
	paths   []string
}

func (s *sessionSelection) selectsBlock() bool { return s.isLast || s.session != "" }

// A flaggedEvent is an event of a transcript that blocks, is denied or traces.
type flaggedEvent struct {
	event    event.Event
	decision event.Decision
	source   string // the file, URL or command of a result's call, quoted
}

// explainSession prints the flagged text of the selected session from the host's transcript.
func (a *app) explainSession(ctx context.Context, w io.Writer, selection sessionSelection) error {
	p, err := a.settings.CompilePipeline()
	if err != nil {
		return err
	}
	var block *api.Entry
	session := selection.session
	if selection.isLast {
		if block, err = a.findRecordedBlock(ctx, session); err != nil {
			return err
		}
		session = block.Decision.Session
	}
	paths := selection.paths
	if len(paths) == 0 {
		paths = listHostTranscriptDirectories()
	}
	// A host may store the session under another id than it sends. Then all transcripts
	// are searched for the block that the service recorded.
	if session != "" || block == nil {
		if isFound, err := explainTranscripts(w, p, paths, session, nil); isFound || session == "" {
			return err
		}
	}
	if block == nil {
		if block, err = a.findRecordedBlock(ctx, session); err != nil {
			return fmt.Errorf("no transcript of session %q has flagged text (name one with --transcript), and the service shows none: %w", session, err)
		}
	}
	d := &block.Decision
	isFound, err := explainTranscripts(w, p, paths, "", d)
	if isFound {
		return nil
	}
	return errors.Join(fmt.Errorf("no transcript holds text that the present rules and exceptions flag like the block of %s (%s %s, %s): name it with --transcript",
		formatLocalTime(block.At), d.Kind, d.Tool, console.FormatCause(d)), err)
}

// findRecordedBlock returns the service's newest block, of session if that is not empty.
func (a *app) findRecordedBlock(ctx context.Context, session string) (*api.Entry, error) {
	c, err := a.newOperatorClient()
	if err != nil {
		return nil, err
	}
	entry, err := findLastBlock(ctx, c, session, "")
	return &entry, err
}

// listHostTranscriptDirectories returns the transcript directories of the installed hosts.
func listHostTranscriptDirectories() []string {
	directories := append(resolveTranscriptPaths(nil), filepath.Join(filepath.Dir(claudecode.UserSettingsPath()), "projects"))
	return slices.DeleteFunc(directories, func(directory string) bool {
		_, err := os.Stat(directory)
		return err != nil
	})
}

// explainTranscripts prints the flagged events of the transcripts of session in paths.
// If block is not nil, it skips the transcripts that have no event like it.
func explainTranscripts(w io.Writer, p *pipeline.Pipeline, paths []string, session string, block *event.Decision) (isFound bool, failures error) {
	for t, err := range transcript.Read(paths, session) {
		var flagged []flaggedEvent
		if err == nil {
			flagged, err = findFlaggedEvents(p, t)
		}
		isLikeBlock := func(f flaggedEvent) bool { return block == nil || hasSameMatches(&f.decision, block) }
		if slices.ContainsFunc(flagged, isLikeBlock) {
			isFound = true
			printCells(w, t.Path)
			err = printFlaggedEvents(w, p, flagged)
		}
		failures = errors.Join(failures, err)
	}
	return isFound, failures
}

// hasSameMatches reports whether d has each of block's signals, with a match of equal
// length. Positions differ, because a host stores a result in another layout.
func hasSameMatches(d, block *event.Decision) bool {
	for _, expected := range block.Signals {
		if !slices.ContainsFunc(d.Signals, func(s event.Signal) bool {
			return s.Rule == expected.Rule && s.End-s.Start == expected.End-expected.Start
		}) {
			return false
		}
	}
	return len(block.Signals) > 0
}

// findFlaggedEvents evaluates the events of t in order.
func findFlaggedEvents(p *pipeline.Pipeline, t *transcript.Transcript) (flagged []flaggedEvent, err error) {
	var lines bytes.Buffer
	if err := t.WriteEvents(&lines); err != nil {
		return nil, err
	}
	state := gate.NewState()
	pendingSources := map[string][]string{} // by tool, of the calls that have no result yet
	for line := range bytes.Lines(lines.Bytes()) {
		var f flaggedEvent
		// Each event has its own decoder, since its text refers to that decoder's buffers.
		if new(event.Decoder).Decode(&event.Record{Value: line}, &f.event) != nil {
			continue
		}
		switch tool, pending := f.event.Tool, pendingSources[f.event.Tool]; {
		case f.event.Kind == event.ToolCall:
			pendingSources[tool] = append(pending, warning.FindSource(f.event.Args))
		case f.event.Kind == event.ToolResult && len(pending) > 0:
			f.source, pendingSources[tool] = pending[0], pending[1:]
		case f.event.IsFromUser(): // an interrupted call may have no result
			clear(pendingSources)
		}
		f.decision = p.Judge(state, &f.event)
		if d := &f.decision; d.Action == event.Block || d.Action == event.Deny || d.Traced {
			flagged = append(flagged, f)
		}
	}
	return flagged, nil
}

// formatLocation returns the transcript line, tool and source of f.
func (f *flaggedEvent) formatLocation() string {
	return console.EscapeLine(strings.TrimSpace("line "+f.event.ID.Value+", "+f.event.Kind.String()+" "+f.event.Tool)) + strings.TrimRight(" "+f.source, " ")
}

// printFlaggedEvents prints each decision with its snippets, and each denial with its cause.
func printFlaggedEvents(w io.Writer, p *pipeline.Pipeline, flagged []flaggedEvent) error {
	printer := snippet.NewPrinter(p.Engine())
	for i := range flagged {
		e, d := &flagged[i].event, &flagged[i].decision
		fmt.Fprintf(w, "%s %s: %s\n", console.FormatAction(d.Action), flagged[i].formatLocation(), console.FormatCause(d))
		if argument := d.FindCause(e); argument != "" {
			fmt.Fprintln(w, "    argument:", strconv.Quote(argument))
		}
		for _, cause := range slices.Backward(flagged[:i]) {
			isCause := hasEarlierCause(d) && (d.Reason == event.ReasonRestricted && cause.decision.Action == event.Block ||
				d.Reason == event.ReasonTracedDestination && cause.decision.Traced && isTracedBy(p, e, &cause.event))
			if isCause {
				fmt.Fprintln(w, "    caused by:", cause.formatLocation())
				break
			}
		}
		if err := printer.Print(w, cmp.Or(e.Tool, e.Kind.String()), e.Kind, e.Text, d.Signals); err != nil {
			return err
		}
	}
	return nil
}
