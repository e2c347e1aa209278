package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice/cmd/sluice/internal/check"
	"sluice/engine"
)

func newCheckCommand(a *app) *cobra.Command {
	var (
		options      check.Options
		baselinePath string
		output       = choiceFlag{"text", []string{"text", "json", "sarif"}}
		failOn       = choiceFlag{"block", []string{"block", "advise"}}
	)
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Scan documents, and show what was flagged and why",
		Long: `Check scans each file as if a tool had returned it, and shows each flagged
snippet with its rules and its decoded form. A directory stands for all the files
in it but those of its own .git, and - for standard input. Files may be compressed
with gzip or zstd. Images and fonts are skipped and counted, unless their bytes
hold an attack. Any other file that is not text, such as a PDF or an archive, is
never called clean: extract its text first.

A link to a file is followed; a link to a directory must be named or excluded.
--exclude matches a name or a relative path, and ** crosses directories.

JSON and SARIF 2.1.0 reports hold locations, and no snippets. The JSON members:

  findings   path, action, reason, fingerprint and signals of each flagged file
  signals    rule, category, confidence, line, column (in code points, from 1)
             and end; in a JSON document, also json_path and the enclosing name
  skipped    path and type
  errors     path and message
  summary    files, block, advise, allow, baselined, skipped, errors, excluded

It exits 1 if there is a finding, and otherwise 2 if a file could not be checked.`,
		Example: `  sluice check SKILL.md downloads/
  pdftotext invoice.pdf - | sluice check -
  sluice check . --exclude node_modules --output sarif > sluice.sarif`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if len(paths) == 0 {
				return errors.New("name the files to check, or - for standard input")
			}
			if baselinePath != "" {
				if options.Baseline, err = check.LoadBaseline(baselinePath); err != nil {
					return fmt.Errorf("--baseline: %w", err)
				}
			}
			if options.Pipeline, err = a.settings.CompilePipeline(); err != nil {
				return err
			}
			options.Stdin, options.ForText = cmd.InOrStdin(), output.value == "text"
			report, err := check.Run(paths, options)
			if err != nil {
				return err
			}
			for _, fileError := range report.Errors {
				printWarning(cmd, "%s", fileError)
			}
			if err := printCheckReport(cmd, report, output.value, options.Pipeline.Engine()); err != nil {
				return err
			}
			switch summary := report.Summary; {
			case summary.Block > 0 || summary.Advise > 0 && failOn.value == "advise":
				return errFinding
			case summary.Errors > 0:
				return exitStatus(exitError)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	a.addRuleFlags(flags)
	flags.Var(&output, "output", "the report's format")
	flags.Var(&failOn, "fail-on", "the least severe action that exits 1")
	flags.StringArrayVar(&options.Exclude, "exclude", nil, "leave out the files and directories that match this `glob` (repeatable)")
	flags.StringVar(&baselinePath, "baseline", "", "accept the findings in this `file`, an earlier report in JSON or SARIF")
	return cmd
}

// printCheckReport writes report to standard output in format: text, json or sarif.
func printCheckReport(cmd *cobra.Command, report *check.Report, format string, e *engine.Engine) error {
	var value any = report
	switch format {
	case "text":
		return report.WriteText(cmd.OutOrStdout())
	case "sarif":
		value = report.BuildSARIF(e.Rules(), getVersion())
	}
	return writeJSON(cmd.OutOrStdout(), value, jsontext.WithIndent("  "), json.FormatNilSliceAsNull(false))
}

// A choiceFlag is a flag whose value is one of choices, in any letter case.
type choiceFlag struct {
	value   string
	choices []string
}

func (f *choiceFlag) String() string { return f.value }

func (f *choiceFlag) Type() string { return strings.Join(f.choices, "|") }

func (f *choiceFlag) Set(value string) error {
	f.value = strings.ToLower(value)
	if !slices.Contains(f.choices, f.value) {
		return fmt.Errorf("it must be one of %s", strings.Join(f.choices, ", "))
	}
	return nil
}
