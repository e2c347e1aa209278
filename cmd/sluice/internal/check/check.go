// Package check scans documents as tool results, and reports the findings as
// text, JSON or SARIF. It reads no setting from the files that it scans.
package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sluice/event"
	"sluice/gate"
	"sluice/internal/console/snippet"
	"sluice/pipeline"
)

// Options configure [Run].
type Options struct {
	Pipeline *pipeline.Pipeline
	// Stdin is the content of the path "-".
	Stdin io.Reader
	// Exclude holds the glob patterns of paths that are not scanned.
	Exclude []string
	// Baseline holds the findings that are counted but not reported. It may be nil.
	Baseline Baseline
	// ForText prepares the report for [Report.WriteText] instead of JSON or SARIF.
	ForText bool
}

// Run scans the files and directories in paths on all CPUs. The report is in the
// order of paths, and lists the files that could not be checked. Run fails only for an
// invalid pattern in options.Exclude.
func Run(paths []string, options Options) (*Report, error) {
	files, err := listFiles(paths, options.Exclude)
	if err != nil {
		return nil, err
	}
	var (
		results   = make([]result, len(files))
		nextIndex atomic.Int64
		workers   sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			c := checker{options, snippet.NewPrinter(options.Pipeline.Engine())}
			for i := nextIndex.Add(1) - 1; i < int64(len(files)); i = nextIndex.Add(1) - 1 {
				results[i] = c.checkFile(files[i])
			}
		})
	}
	workers.Wait()
	report := new(Report)
	for i := range files {
		report.addResult(files[i], results[i])
	}
	return report, nil
}

// A result is the outcome for one file. The zero result is that of a clean file.
type result struct {
	finding *Finding
	// skippedType is the media type of a binary file that is skipped.
	skippedType string
	isBaselined bool
	err         error
}

// A checker scans one file at a time.
type checker struct {
	Options
	printer *snippet.Printer
}

// A scan is a text with its decision.
type scan struct {
	text []byte
	event.Decision
}

// scanText decides on text as a tool result in a new session.
func (c *checker) scanText(text []byte) scan {
	e := event.Event{Kind: event.ToolResult, Text: event.Text{Bytes: text}}
	return scan{text, c.Pipeline.Judge(gate.NewState(), &e)}
}

// scanBinary scans data in overlapping windows, and returns the most severe scan.
// Arbitrary bytes match some rules by chance, so advice needs a match on text.
func (c *checker) scanBinary(data []byte) scan {
	const overlapBytes, minMatchBytes = 1 << 20, 16
	worst := scan{Action: event.Allow}
	for start := 0; ; start += event.MaxSize - overlapBytes {
		end := min(start+event.MaxSize, len(data))
		s := c.scanText(data[start:end])
		if s.Action == event.Block || s.Action == event.Error {
			return s
		}
		if slices.ContainsFunc(s.Signals, func(signal event.Signal) bool {
			match := s.text[signal.Start:signal.End]
			return len(match) >= minMatchBytes && isPrintable(match)
		}) {
			worst = s
		}
		if end == len(data) {
			return worst
		}
	}
}

// scanDocument returns the most severe scan of d's forms. Decoding can drop text that
// another reader would show: UTF-8 after a UTF-16 byte-order mark, or a gzip comment.
func (c *checker) scanDocument(d *document) scan {
	worst := scan{Action: event.Allow}
	var previous []byte
	for _, form := range [][]byte{d.text, d.decompressed, d.stored} {
		if worst.Action == event.Block || worst.Action == event.Error {
			break
		}
		if bytes.Equal(bytes.TrimPrefix(form, []byte("\ufeff")), previous) {
			continue
		}
		previous = form
		scanForm := c.scanBinary
		if len(form) <= event.MaxSize && isText(form) {
			scanForm = c.scanText
		}
		if s := scanForm(form); s.Action != event.Allow && (s.Action != event.Advise || len(s.Signals) > len(worst.Signals)) {
			worst = s
		}
	}
	return worst
}

// checkFile reads and scans f. A binary file can have both a finding and an error:
// an attack counts in any data, but finding none in binary data proves nothing.
func (c *checker) checkFile(f file) (r result) {
	if f.err != nil || f.isExcluded {
		return result{err: f.err}
	}
	d, err := readDocument(f, c.Stdin)
	if err != nil {
		return result{err: err}
	}
	s := c.scanDocument(d)
	switch {
	case s.Action == event.Error:
		return result{err: errors.New(s.Detail)}
	case s.Action == event.Block || d.binaryType == "":
	case isImageOrFont(d.binaryType) || f.isGitData:
		r.skippedType = d.binaryType
	default:
		r.err = fmt.Errorf("it is not text (%s); extract its text as the agent's tool would, "+
			"with pdftotext, pandoc, unzip or the like, and check that", d.binaryType)
	}
	if s.Action == event.Allow {
		return r
	}
	finding := newFinding(f.path, s)
	if !c.ForText || c.Baseline != nil {
		finding.Fingerprint = c.computeFingerprint(finding.Path, s)
	}
	if r.isBaselined = c.Baseline[finding.Fingerprint]; r.isBaselined {
		return r
	}
	if c.ForText {
		finding.snippets = c.formatSnippets(finding, s)
	}
	r.finding = finding
	return r
}

// formatSnippets returns the snippets of s, each under its JSON path if it has one.
func (c *checker) formatSnippets(finding *Finding, s scan) string {
	var out strings.Builder
	for start, end := 0, 0; start < len(s.Signals); start = end {
		location := finding.Signals[start].jsonLocation
		for end < len(s.Signals) && finding.Signals[end].jsonLocation == location {
			end++
		}
		out.WriteString(location.formatHeading())
		// Writing to a strings.Builder cannot fail.
		_ = c.printer.Print(&out, formatPath(finding.Path), event.ToolResult, event.Text{Bytes: s.text}, s.Signals[start:end])
	}
	return out.String()
}
