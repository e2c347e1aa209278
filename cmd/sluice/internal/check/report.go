package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/fatih/color"

	"sluice/event"
	"sluice/internal/console"
)

// A Report is the result of [Run]. Its JSON form is that of --output json.
type Report struct {
	Findings []Finding     `json:"findings"`
	Skipped  []SkippedFile `json:"skipped"`
	Errors   []FileError   `json:"errors"`
	Summary  Summary       `json:"summary"`
}

// A Finding is a document whose action is block or advise.
type Finding struct {
	Path        string       `json:"path"`
	Action      event.Action `json:"action"`
	Reason      event.Reason `json:"reason"`
	Fingerprint string       `json:"fingerprint"`
	Signals     []Signal     `json:"signals"`

	snippets string
}

// A Signal is a rule's match, with its location in the decoded document.
type Signal struct {
	Rule       string  `json:"rule"`
	Category   string  `json:"category,omitempty"`
	Confidence float64 `json:"confidence"`
	position
	End position `json:"end"`
	jsonLocation
}

// A SkippedFile is a binary file whose bytes hold no finding.
type SkippedFile struct {
	Path string `json:"path"`
	Type string `json:"type"`
}

// A FileError is the reason why a path was not checked.
type FileError struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (e FileError) String() string { return formatPath(e.Path) + " was not checked: " + e.Message }

// A Summary counts paths by outcome. Files is the number that were not excluded.
type Summary struct {
	Files     int `json:"files"`
	Block     int `json:"block"`
	Advise    int `json:"advise"`
	Allow     int `json:"allow"`
	Baselined int `json:"baselined"`
	Skipped   int `json:"skipped"`
	Errors    int `json:"errors"`
	Excluded  int `json:"excluded"`
}

// newFinding describes s. It sorts s.Signals by offset, the order of the finding's signals.
func newFinding(path string, s scan) *Finding {
	finding := &Finding{Path: normalizePath(path), Action: s.Action, Reason: s.Reason}
	slices.SortStableFunc(s.Signals, func(a, b event.Signal) int { return a.Start - b.Start })
	root := parseJSON(s.text)
	for _, signal := range s.Signals {
		finding.Signals = append(finding.Signals, Signal{
			Rule: signal.Rule, Category: signal.Category, Confidence: signal.Confidence,
			position: findPosition(s.text, signal.Start), End: findPosition(s.text, signal.End),
			jsonLocation: findJSONLocation(root, signal.Start),
		})
	}
	return finding
}

// normalizePath returns the shortest form of path, with forward slashes.
func normalizePath(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

// formatPath returns the name of path in a message.
func formatPath(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}

func (r *Report) addResult(f file, result result) {
	if f.isExcluded {
		r.Summary.Excluded++
		return
	}
	r.Summary.Files++
	if result.err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](result.err); ok {
			result.err = pathErr.Err
		}
		r.Errors = append(r.Errors, FileError{normalizePath(f.path), result.err.Error()})
		r.Summary.Errors++
	}
	switch {
	case result.isBaselined:
		r.Summary.Baselined++
	case result.finding != nil:
		r.Findings = append(r.Findings, *result.finding)
		if result.finding.Action == event.Block {
			r.Summary.Block++
		} else {
			r.Summary.Advise++
		}
	case result.skippedType != "":
		r.Skipped = append(r.Skipped, SkippedFile{normalizePath(f.path), result.skippedType})
		r.Summary.Skipped++
	case result.err == nil:
		r.Summary.Allow++
	}
}

// WriteText writes the snippets and action of each finding, and a summary line.
func (r *Report) WriteText(w io.Writer) error {
	var out strings.Builder
	for _, finding := range r.Findings {
		colorize := color.YellowString
		if finding.Action == event.Block {
			colorize = color.RedString
		}
		fmt.Fprintf(&out, "%s%s: %s\n\n", finding.snippets, console.EscapeLine(formatPath(finding.Path)),
			colorize("%s (%s)", finding.Action, finding.Reason))
	}
	_, err := fmt.Fprintf(w, "%s%s\n", &out, r.Summary)
	return err
}

// String returns the summary line, which omits the counts that are zero.
func (s Summary) String() string {
	var counts []string
	addCount := func(count int, label string) {
		if count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, label))
		}
	}
	addCount(s.Block, "blocked")
	addCount(s.Advise, "advised")
	addCount(s.Allow, "allowed")
	addCount(s.Baselined, "in the baseline")
	addCount(s.Skipped, "skipped")
	addCount(s.Errors, "not checked")
	line := english.Plural(s.Files, "file", "")
	if len(counts) > 0 {
		line += ": " + strings.Join(counts, ", ")
	}
	if s.Excluded > 0 {
		line += "; " + english.Plural(s.Excluded, "path", "") + " excluded"
	}
	return line
}
