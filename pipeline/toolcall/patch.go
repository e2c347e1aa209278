package toolcall

import (
	"strconv"
	"strings"

	"sluice/internal/pathname"
)

// patchHeaders begin the lines that name a file, in the "*** Begin Patch" form
// and in Git's.
var patchHeaders = []string{
	"*** add file:", "*** update file:", "*** delete file:", "*** move to:", "*** move file:",
	"rename from ", "rename to ", "copy to ", "index: ",
}

// checkPatch checks the files that patch changes, relative to dir, and records
// the lines that it adds to memory files.
func (a *assessment) checkPatch(dir, patch string) {
	var added strings.Builder
	writesMemory, previous := false, ""
	for line := range strings.Lines(patch) {
		if files := parsePatchHeader(previous, line); files != nil {
			// A file that is moved has two headers in a row.
			writesMemory = writesMemory && parsePatchHeader("", previous) != nil
			for _, file := range files {
				fileClass := a.checkAccess(accessWrite, pathname.Join(dir, pathname.NormalizeArgument(file)))
				writesMemory = writesMemory || fileClass.memory
			}
		} else if writesMemory && line[0] == '+' {
			added.WriteString(line[1:])
		}
		previous = line
		if a.remainingWork < 0 {
			return
		}
	}
	a.recordMemoryText(added.String())
}

// parsePatchHeader returns the files that line names, or nil if it is not a
// header. previous is the line before it. A relative name in a diff is also
// returned without its first component, which is a/ or b/ in Git's patches.
func parsePatchHeader(previous, line string) []string {
	// A context line begins with one space, but hosts also accept indented "***" headers.
	header := strings.TrimSpace(line)
	for _, prefix := range patchHeaders {
		if len(header) > len(prefix) && strings.EqualFold(header[:len(prefix)], prefix) && (prefix[0] == '*' || line[0] != ' ') {
			return []string{unquoteFileName(header[len(prefix):])}
		}
	}
	var files []string
	previous = strings.TrimSpace(previous)
	switch {
	case strings.HasPrefix(header, "+++ ") && strings.HasPrefix(previous, "--- "),
		strings.HasPrefix(header, "--- ") && strings.HasPrefix(previous, "*** "):
		files = []string{stripTimestamp(previous[4:]), stripTimestamp(header[4:])}
	case strings.HasPrefix(line, "+++ "):
		files = []string{stripTimestamp(header[3:])}
	case strings.HasPrefix(line, "diff --git "):
		for file := range strings.FieldsSeq(header[len("diff --git"):]) {
			files = append(files, unquoteFileName(file))
		}
	}
	for _, file := range files {
		if _, rest, ok := strings.Cut(file, "/"); ok && file[0] != '/' {
			files = append(files, rest)
		}
	}
	return files
}

// stripTimestamp returns the file name in s, without quotes and without the
// timestamp that diff appends.
func stripTimestamp(s string) string {
	s, _, _ = strings.Cut(s, "\t")
	if name, date, ok := strings.Cut(strings.TrimSpace(s), " "); ok && strings.Count(date, ":") > 1 {
		s = name
	}
	return unquoteFileName(s)
}

// unquoteFileName removes whitespace and quotes around s, and decodes the
// escapes of a quoted name.
func unquoteFileName(s string) string {
	s = strings.TrimSpace(s)
	if unquoted, err := strconv.Unquote(s); err == nil {
		return unquoted
	}
	return strings.Trim(s, `"'`)
}

// extractAddedLines returns the lines that patch adds, without their "+".
func extractAddedLines(patch string) string {
	var added strings.Builder
	for line := range strings.Lines(patch) {
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text)
		}
	}
	return added.String()
}
