package transcript

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"sluice/internal/console"
)

// A Report is the outcome of checking, and perhaps repairing, many transcripts.
type Report struct {
	Checked int          `json:"checked"`
	Faulty  []FileReport `json:"transcripts"`
	Errors  []string     `json:"errors"`
}

// A FileReport lists the findings of one transcript that had defects.
type FileReport struct {
	Path     string    `json:"path"`
	Session  string    `json:"session,omitempty"` // within a store
	Findings []Finding `json:"findings"`
	Backup   string    `json:"backup,omitempty"` // set if it was repaired
}

// CheckAll checks each transcript and, if asked to, repairs those that are files.
func CheckAll(ctx context.Context, transcripts iter.Seq2[*Transcript, error], repair bool) *Report {
	r := &Report{Faulty: []FileReport{}, Errors: []string{}}
	for t, err := range transcripts {
		if err == nil {
			err = r.checkTranscript(ctx, t, repair)
		}
		if err != nil {
			r.Errors = append(r.Errors, err.Error())
		}
	}
	return r
}

func (r *Report) checkTranscript(ctx context.Context, t *Transcript, repair bool) error {
	findings, err := t.Check()
	if err != nil {
		return err
	}
	r.Checked++
	if len(findings) == 0 {
		return nil
	}
	f := FileReport{Path: t.Path, Findings: findings}
	if t.Stored {
		f.Session = t.Session
	} else if repair {
		f.Backup, err = t.Repair(ctx)
	}
	r.Faulty = append(r.Faulty, f)
	return err
}

// IsHealthy reports whether no defect remains.
func (r *Report) IsHealthy() bool {
	return !slices.ContainsFunc(r.Faulty, func(f FileReport) bool { return f.Backup == "" })
}

// Err returns the errors from reading and repairing, or nil.
func (r *Report) Err() error {
	if len(r.Errors) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.Errors, "\n"))
}

// WriteText writes the report as text, one finding per line.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	repaired := 0
	for _, f := range r.Faulty {
		location := console.EscapeLine(f.Path)
		if f.Session != "" {
			location += "#" + console.EscapeLine(f.Session)
		}
		for _, finding := range f.Findings {
			fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("%s:%d: %s %s", location, finding.Line, finding.Problem, console.EscapeLine(finding.ID))))
		}
		if f.Backup != "" {
			repaired++
			fmt.Fprintf(&text, "%s: repaired; the original is %s\n", location, console.EscapeLine(f.Backup))
		}
	}
	_, err := fmt.Fprintf(w, "%s%d checked, %d with faults, %d repaired\n", &text, r.Checked, len(r.Faulty), repaired)
	return err
}
