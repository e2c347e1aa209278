// Package rules defines the rule language, loads rule files and holds the
// built-in rules. Package engine compiles and evaluates what it returns.
//
// A [Rule] is a list of regular expressions with a confidence, and optionally
// clauses that assign another confidence according to the context of a match.
// Loading expands fragments and phrases, so a Rule's patterns are always plain
// package regexp syntax. Files in the Agent Threat Rules format are translated
// to the same type. docs/rules.md is the reference for rule authors.
//
// # Agent Threat Rules
//
// Their patterns ignore case. Conditions on content and user_input apply to messages
// and results, and those on tool_response, tool_description and agent_output to
// results. Conditions that look around, refer back or concern calls are omitted, and so
// are rules that evaluate whole runs, semantic judges, drafts and deprecated rules.
package rules
