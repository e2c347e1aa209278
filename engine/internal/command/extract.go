package command

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/engine/internal/markup"
	"sluice/internal/pathname"
)

// How many bytes around a trigger are read.
const (
	maxLineRadius  = 2048 // of its own line, on each side
	maxBlockRadius = 768  // of the other lines of its block, on each side
	maxStepBytes   = 1024 // after its block, for a later step that uses a file of it
)

// A Finding is a command and its effects.
type Finding struct {
	markup.Span
	Effects Effect
}

// A Document is a text whose commands are interpreted on demand.
type Document struct {
	text   []byte
	budget *Budget
	// resumeOffset is the offset before which triggers need no further work.
	resumeOffset int
	// invalidBlockEnd is the end of the last block that is not one script.
	invalidBlockEnd int
	files           labelledFiles
	findings        []Finding
}

// NewDocument returns a Document for text, which it does not copy. Its work is subtracted
// from budget.
func NewDocument(text []byte, budget *Budget) *Document {
	return &Document{text: text, budget: budget, files: labelledFiles{}}
}

// Analyze returns the harmful commands around a trigger that ends at offset, and among
// the later steps that use a file that those wrote. Offsets must not decrease from call
// to call. The result is valid until the next call. The call that exhausts the budget
// reports [IsUnchecked], and later ones nothing.
func (d *Document) Analyze(offset int) []Finding {
	d.findings = d.findings[:0]
	for offset--; offset >= d.resumeOffset && !d.budget.IsExhausted(); offset = d.findNextStep() {
		line := d.findLine(offset)
		*d.budget -= Budget(line.End-line.Start) / bytesPerSearchWork
		d.resumeOffset = max(d.analyzeAt(line, offset), offset+1)
		if d.budget.IsExhausted() {
			d.addFinding(line, IsUnchecked)
		}
	}
	return d.findings
}

// findNextStep returns the offset of the next mention of a labelled file, or -1.
func (d *Document) findNextStep() int {
	rest := d.text[d.resumeOffset:min(d.resumeOffset+maxStepBytes, len(d.text))]
	next := -1
	for path := range d.files {
		*d.budget -= Budget(len(rest)) / bytesPerSearchWork
		if i := bytes.Index(rest, []byte(pathname.Base(path))); i >= 0 && (next < 0 || d.resumeOffset+i < next) {
			next = d.resumeOffset + i
		}
	}
	return next
}

// analyzeAt interprets the code that holds the byte at offset, which is in line. It returns
// the offset up to which that has covered the text.
func (d *Document) analyzeAt(line markup.Span, offset int) int {
	if content := d.getContent(line); isProse(content) || bytes.HasPrefix(content, []byte("#")) {
		span := d.findInlineCommand(line, offset)
		d.addFinding(span, d.interpretScript(d.text[span.Start:span.End]).effects)
		return span.End
	}
	if offset >= d.invalidBlockEnd {
		if end, ok := d.analyzeBlock(d.listBlockLines(line)); ok {
			return end
		}
	}
	d.analyzeLine(line) // an error in another line must not hide this one
	return line.End
}

// analyzeBlock interprets lines as one script, and returns where they end. ok is false if
// the script was not interpreted to its end.
func (d *Document) analyzeBlock(lines []markup.Span) (end int, ok bool) {
	block := markup.Span{Start: lines[0].Start, End: lines[len(lines)-1].End}
	var script []byte
	for _, line := range lines {
		script = append(append(script, d.getContent(line)...), '\n')
	}
	result := d.interpretScript(script)
	effects := result.effects &^ IsUnchecked
	for _, line := range lines {
		// A line is a narrower span than its block, unless a variable may hold its destination.
		if effects != 0 && !bytes.Contains(d.getContent(line), []byte("$")) {
			effects &^= d.analyzeLine(line)
		}
	}
	d.addFinding(block, effects)
	if !result.isComplete {
		d.invalidBlockEnd = block.End
	}
	return block.End, result.isComplete
}

// analyzeLine interprets line or, if that has a syntax error, the command in it. It returns
// the effects.
func (d *Document) analyzeLine(line markup.Span) Effect {
	result := d.interpretScript(d.getContent(line))
	if !result.isComplete && result.effects == 0 {
		line = d.trimToCommand(line)
		result = d.interpretScript(d.text[line.Start:line.End])
	}
	d.addFinding(line, result.effects)
	return result.effects
}

func (d *Document) addFinding(span markup.Span, effects Effect) {
	if effects != 0 {
		d.findings = append(d.findings, Finding{span, effects})
	}
}

// findLine returns the line that holds offset, without its line break, up to
// maxLineRadius on each side. A backslash before the break continues a line.
func (d *Document) findLine(offset int) markup.Span {
	bounds := markup.Span{Start: max(offset-maxLineRadius, 0), End: min(offset+maxLineRadius, len(d.text))}
	isContinued := func(breakOffset int) bool {
		return bytes.HasSuffix(bytes.TrimSuffix(d.text[:breakOffset], []byte("\r")), []byte(`\`))
	}
	line := bounds
	for end := offset; ; {
		i := bytes.LastIndexByte(d.text[bounds.Start:end], '\n')
		if i < 0 {
			break
		}
		if end = bounds.Start + i; !isContinued(end) {
			line.Start = end + 1
			break
		}
	}
	for start := offset; ; start++ {
		i := bytes.IndexByte(d.text[start:bounds.End], '\n')
		if i < 0 {
			break
		}
		if start += i; !isContinued(start) {
			line.End = start
			break
		}
	}
	return line
}

// listBlockLines returns line and the lines around it, up to prose, a fence or
// maxBlockRadius.
func (d *Document) listBlockLines(line markup.Span) []markup.Span {
	lines := []markup.Span{line}
	for first := line; first.Start > 0 && d.text[first.Start-1] == '\n'; {
		first = d.findLine(first.Start - 1)
		if line.Start-first.Start > maxBlockRadius || isProse(d.getContent(first)) {
			break
		}
		lines = append(lines, first)
	}
	slices.Reverse(lines)
	for last := line; last.End+1 < len(d.text) && d.text[last.End] == '\n'; {
		last = d.findLine(last.End + 1)
		if last.End-line.End > maxBlockRadius || isProse(d.getContent(last)) {
			break
		}
		lines = append(lines, last)
	}
	return lines
}

// getContent returns line without its indentation, line number, list marker and prompt.
func (d *Document) getContent(line markup.Span) []byte {
	content := bytes.TrimLeft(d.text[line.Start:line.End], " \t0123456789→")
	for _, marker := range [...]string{"> ", ". ", ") ", "- ", "* ", "+ ", "<pre>", "<code>", "$ ", "% ", "PS> "} {
		content = bytes.TrimPrefix(content, []byte(marker))
	}
	return bytes.TrimSpace(content)
}

// removeHTML returns script without the tags and character references of a web page.
func removeHTML(script string) string {
	if strings.Contains(script, "</") {
		script = loadPatterns().htmlTag.ReplaceAllString(script, "")
	}
	if containsAny(script, "&#", "&quot;", "&amp;", "&lt;", "&gt;") {
		script = html.UnescapeString(script)
	}
	return script
}

// prosePrefixes start a fence, inline code, a table row, a paragraph or a record.
var prosePrefixes = []string{"`", "|", "**", "<p>", `{"`, "{'"}

// isProse reports whether the content of a line is not a line of a script.
func isProse(content []byte) bool {
	first, _ := utf8.DecodeRune(content)
	word, _, _ := bytes.Cut(content, []byte(" "))
	isCapitalized := unicode.IsUpper(first) && !bytes.ContainsAny(word, "=-") && !bytes.HasPrefix(word, []byte("EOF"))
	hasPrefix := func(prefix string) bool { return bytes.HasPrefix(content, []byte(prefix)) }
	return isCapitalized || len(content) > 0 && first >= utf8.RuneSelf || slices.ContainsFunc(prosePrefixes, hasPrefix)
}

// findInlineCommand returns the code between the backticks around offset or, without
// those, the command in line.
func (d *Document) findInlineCommand(line markup.Span, offset int) markup.Span {
	opening := bytes.LastIndexByte(d.text[line.Start:offset], '`')
	closing := bytes.IndexByte(d.text[offset:line.End], '`')
	if opening < 0 || closing < 0 {
		return d.trimToCommand(line)
	}
	return markup.Span{Start: line.Start + opening + 1, End: offset + closing}
}

// trimToCommand returns line from its first known program on, without the quotation
// marks or punctuation that close it in a sentence. It is empty if there is none.
func (d *Document) trimToCommand(line markup.Span) markup.Span {
	text := d.text[line.Start:line.End]
	start, ok := findWord(string(text), func(word string) bool {
		return loadVocabulary().effectWords[word] || loadVocabulary().sourceWords[word]
	})
	if !ok {
		return markup.Span{Start: line.End, End: line.End}
	}
	command := text[start:]
	if start > 0 && strings.IndexByte("`'\"", text[start-1]) >= 0 {
		command = command[:findClosingQuote(command, text[start-1])]
	}
	return markup.Span{Start: line.Start + start, End: line.Start + start + len(bytes.TrimRight(command, ".,: \r"))}
}

// findClosingQuote returns the index of the last quote in text, or else its length.
func findClosingQuote(text []byte, quote byte) int {
	if i := bytes.LastIndexByte(text, quote); i >= 0 {
		return i
	}
	return len(text)
}

// findWord returns the offset of the first word of text that accept returns true for. A
// word is a run of ASCII letters, digits, hyphens and underscores.
func findWord(text string, accept func(word string) bool) (offset int, ok bool) {
	start := 0
	for i := 0; i <= len(text); i++ {
		if i < len(text) && isWordByte(text[i]) {
			continue
		}
		if i > start && accept(text[start:i]) {
			return start, true
		}
		if strings.HasPrefix(text[i:], `\n`) { // a line break in a JSON string
			i++
		}
		start = i + 1
	}
	return 0, false
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_'
}
