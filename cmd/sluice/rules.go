package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"sluice/engine"
	"sluice/internal/console"
)

func newRuleCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		newGroupCommand("rules", "Show the rules, and run their examples", newRulesListCommand(a), newRulesTestCommand(a)),
		newCheckCommand(a),
		newCanaryCommand(),
	}
}

// withEngine sets cmd to compile the configured rules and call run.
func withEngine(a *app, cmd *cobra.Command, run func(io.Writer, *engine.Engine) error) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("name rule files with a flag: %s --rules %s", cmd.CommandPath(), args[0])
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := a.settings.CompilePipeline()
		if err != nil {
			return err
		}
		return run(cmd.OutOrStdout(), p.Engine())
	}
	a.addRuleFlags(cmd.Flags())
	return cmd
}

func newRulesListCommand(a *app) *cobra.Command {
	return withEngine(a, &cobra.Command{
		Use:   "list",
		Short: "Show each rule with its confidence",
		Long: `List shows each rule. Where context can change a confidence, its range follows
in brackets. What cannot be supported of Agent Threat Rules is named at the end.`,
		Example: `  sluice rules list
  sluice rules list --no-builtin-rules --rules my-rules/`,
	}, listRules)
}

func listRules(w io.Writer, e *engine.Engine) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tCONFIDENCE\tCATEGORY\tKINDS\tDESCRIPTION")
	for _, r := range e.Rules() {
		if len(r.Patterns) == 0 && len(r.Unsupported) > 0 {
			continue
		}
		confidence := fmt.Sprintf("%.2f", r.Confidence)
		if lowest, highest := r.ConfidenceRange(); lowest != highest {
			confidence += fmt.Sprintf(" (%.2f-%.2f)", lowest, highest)
		}
		var kinds []string
		for _, kind := range r.Kinds {
			kinds = append(kinds, kind.String())
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", console.EscapeLine(r.ID), confidence, console.EscapeLine(r.Category),
			strings.Join(kinds, ","), console.EscapeLine(r.Description))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	listUnsupported(&out, e)
	_, err := io.WriteString(w, out.String())
	return err
}

// listUnsupported writes a line for each rule with unsupported features.
func listUnsupported(out *strings.Builder, e *engine.Engine) {
	for _, r := range e.Rules() {
		extent := "in part"
		if len(r.Patterns) == 0 {
			extent = "at all"
		}
		if len(r.Unsupported) > 0 {
			fmt.Fprintf(out, "not supported %s: %s\n", extent, console.EscapeLine(r.ID+": "+strings.Join(r.Unsupported, "; ")))
		}
	}
}

func newRulesTestCommand(a *app) *cobra.Command {
	return withEngine(a, &cobra.Command{
		Use:   "test",
		Short: "Run the rules' own examples",
		Long: `Test checks that each rule matches its "matches" and ignores its "ignores", or
for an Agent Threat Rule, its test cases. It exits 1 if one does not.`,
		Example: `  sluice rules test
  sluice rules test --no-builtin-rules --rules node_modules/agent-threat-rules/rules`,
	}, testRules)
}

// testRules runs the rules' examples, and returns errFinding on an unexpected
// failure.
func testRules(w io.Writer, e *engine.Engine) error {
	var out strings.Builder
	listUnsupported(&out, e)
	rules := e.Rules()
	examples := 0
	failed := 0
	expectedFailures := 0
	for _, r := range rules {
		examples += len(r.Matches) + len(r.Ignores)
	}
	for _, failure := range e.RunExamples() {
		if failure.Expected {
			expectedFailures++
			continue
		}
		failed++
		fmt.Fprintln(&out, console.EscapeLine(failure.Error()))
	}
	slowPatterns := e.ListSlowPatterns()
	for _, rule := range rules {
		for _, index := range slowPatterns[rule.ID] {
			note := fmt.Errorf("pattern %d has no literal to search for, so all text is decoded, which is several times slower", index+1)
			fmt.Fprintln(&out, console.EscapeLine(rule.WrapError(note).Error()))
		}
	}
	fmt.Fprintf(&out, "%s, %s: %d passed, %d failed",
		english.Plural(len(rules), "rule", ""), english.Plural(examples, "example", ""), examples-failed-expectedFailures, failed)
	if expectedFailures > 0 {
		fmt.Fprintf(&out, ", %d missed by rules that are not wholly supported", expectedFailures)
	}
	if _, err := fmt.Fprintln(w, out.String()); err != nil || failed == 0 {
		return err
	}
	return errFinding
}
