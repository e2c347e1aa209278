package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sluice/internal/console"
)

// printWarning writes one escaped line to standard error.
func printWarning(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("sluice:", console.EscapeLine(fmt.Sprintf(format, args...)))
}

// printLine writes one escaped line to standard output.
func printLine(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), console.EscapeLine(fmt.Sprintf(format, args...)))
	return err
}

// printIndentedJSON writes value to standard output as indented JSON.
func printIndentedJSON(cmd *cobra.Command, value any) error {
	return writeJSON(cmd.OutOrStdout(), value, jsontext.WithIndent("  "))
}

// writeJSON writes value and a newline, in the format of every --json flag:
// sorted map keys, null for nil slices and maps, escaped HTML, control and format
// characters, and U+FFFD for invalid UTF-8, which file and session names may contain.
func writeJSON(w io.Writer, value any, options ...json.Options) error {
	data, err := json.Marshal(value,
		json.Deterministic(true),
		json.FormatNilSliceAsNull(true),
		json.FormatNilMapAsNull(true),
		jsontext.EscapeForHTML(true),
		jsontext.EscapeForJS(true),
		jsontext.AllowInvalidUTF8(true),
		json.JoinOptions(options...),
	)
	if err != nil {
		return err
	}
	_, err = w.Write(append(console.EscapeJSON(data), '\n'))
	return err
}
