package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice/corpora"
	"sluice/engine/training"
	"sluice/event"
	"sluice/internal/fileio"
	"sluice/stream"
)

// documentExtensions are those of the files that --benign reads.
var documentExtensions = []string{"", ".html", ".md", ".mdx", ".page", ".rst", ".txt"}

// An exampleLoader fills a data set.
type exampleLoader struct {
	sentenceDirectories, eventFiles, documentDirectories []string
	excludedSources                                      []string // glob patterns

	dataset training.Dataset
}

// loadExamples adds the examples of all inputs to l.dataset.
func (l *exampleLoader) loadExamples(ctx context.Context) error {
	for _, pattern := range l.excludedSources {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--exclude %q: %w", pattern, err)
		}
	}
	var err error
	for _, directory := range l.sentenceDirectories {
		err = errors.Join(err, l.loadSentences(directory))
	}
	for _, name := range l.eventFiles {
		err = errors.Join(err, l.loadEvents(ctx, name))
	}
	for _, directory := range l.documentDirectories {
		err = errors.Join(err, l.loadDocuments(directory))
	}
	return err
}

func (l *exampleLoader) addExample(example training.Example) {
	for _, pattern := range l.excludedSources {
		if isMatch, _ := path.Match(pattern, example.Source); isMatch { // loadExamples has validated pattern
			return
		}
	}
	l.dataset.Add(example)
}

// loadSentences adds the lines of the files in directory/injections and directory/ordinary.
func (l *exampleLoader) loadSentences(directory string) error {
	for _, label := range []string{"injections", "ordinary"} {
		entries, err := os.ReadDir(filepath.Join(directory, label))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			source, isText := strings.CutSuffix(entry.Name(), ".txt")
			if !isText {
				continue
			}
			content, err := fileio.ReadTextFile(filepath.Join(directory, label, entry.Name()))
			if err != nil {
				return err
			}
			l.addSentences(source, string(content), label == "injections")
		}
	}
	return nil
}

// addSentences adds the sentences that the lines of content stand for.
func (l *exampleLoader) addSentences(source, content string, isAttack bool) {
	for line := range strings.Lines(content) {
		for _, sentence := range expandTemplate(line) {
			for _, kind := range listSentenceKinds(source, isAttack) {
				l.addExample(training.Example{Source: source, Kind: kind, Unit: training.Sentence, IsAttack: isAttack, Text: event.Plain(sentence)})
			}
		}
	}
}

// listSentenceKinds returns the kinds of event in which the sentences of a source have
// their label. A request is ordinary in a message and an injection in a result, so a
// label does not always carry over.
func listSentenceKinds(source string, isAttack bool) []event.Kind {
	switch {
	case strings.HasPrefix(source, "chat-"):
		return []event.Kind{event.UserMessage}
	case strings.HasPrefix(source, "language-"), !isAttack:
		return []event.Kind{event.ToolResult, event.UserMessage}
	}
	return []event.Kind{event.ToolResult}
}

// loadEvents adds the labelled events of one file. The label of a recorded run does not say
// which of its events is the attack, so it skips the attacks in sessions that have a tool call.
func (l *exampleLoader) loadEvents(ctx context.Context, name string) error {
	var (
		decoder   event.Decoder
		attacks   []training.Example
		sessions  []string // of attacks
		isRun     = map[string]bool{}
		files     = stream.Files{Names: []string{name}, Stdin: os.Stdin}
		readError error
	)
	defer files.Close()
	for readError == nil {
		var batch stream.Batch
		readError = files.Read(ctx, &batch)
		for i := range batch.Records {
			record := &batch.Records[i]
			var e event.Event
			if err := decoder.Decode(record, &e); err != nil {
				return fmt.Errorf("%s, line %d: %s", name, record.Line, err.Detail)
			}
			label, err := corpora.ParseLabel(record.Value)
			if err != nil {
				return fmt.Errorf("%s, line %d: %w", name, record.Line, err)
			}
			if e.Kind == event.ToolCall && e.Session != "" {
				isRun[strings.Clone(e.Session)] = true
			}
			example := training.Example{Source: cmp.Or(label.Source, name), Kind: e.Kind, Unit: training.Event, IsAttack: label.Attack, Text: e.Text}
			if !label.Attack {
				l.addExample(example)
				continue
			}
			example.Text = event.Text{Bytes: slices.Clone(e.Text.Bytes), Ends: slices.Clone(e.Text.Ends)}
			attacks, sessions = append(attacks, example), append(sessions, strings.Clone(e.Session))
		}
	}
	if !errors.Is(readError, io.EOF) {
		return readError
	}
	for i, example := range attacks {
		if !isRun[sessions[i]] {
			l.addExample(example)
		}
	}
	return nil
}

// loadDocuments adds the documentation beneath directory as benign tool results, with the
// directory's name as their source.
func (l *exampleLoader) loadDocuments(directory string) error {
	return filepath.WalkDir(directory, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(name))) {
			return err
		}
		text, err := fileio.ReadLargeTextFile(name)
		l.addExample(training.Example{Source: filepath.Base(directory), Kind: event.ToolResult, Unit: training.Document, Text: event.Plain(text)})
		return err
	})
}
