package toolcall

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/pathname"
	"sluice/internal/shell"
)

// Where the effect of code or of a program is unknown, every word in it is
// treated as a path that may be written.

// removalKeywords indicate that lower-cased code may remove or rename files.
var removalKeywords = []string{
	"rmtree", "rmsync", "rmdir", "rimraf", "remove", "unlink", "rename", "delete", "move",
	"rm_r", ".rm(", "rm -r", "mv -",
}

// checkOpaqueCode checks code that runs in the directory dir: as written, with
// string literals concatenated, with escapes decoded, and with base64 literals
// decoded.
func (a *assessment) checkOpaqueCode(dir, code string) {
	if pattern, ok := strings.CutPrefix(code, shell.EnvironmentMarker); ok && isTokenSearch(pattern) {
		a.raiseTier(Critical, detailToken)
	}
	a.checkAgentStartInCode(code)
	a.checkCodeWords(dir, code)
	if joined := concatenateStringLiterals(code); joined != code {
		a.checkCodeWords(dir, joined)
	}
	if strings.Contains(code, `\`) {
		a.checkCodeWords(dir, decodeEscapes(code))
	}
	lower := strings.ToLower(code)
	if strings.Contains(lower, "base64") || strings.Contains(lower, "b64") || strings.Contains(lower, "atob") {
		for quoted := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '\'' || r == '"' }) {
			if len(quoted) >= 8 {
				a.checkCodeWords(dir, decodeBase64(quoted))
			}
		}
	}
}

// checkCodeWords checks each word of code as a URL, a program name and a path.
// If one is a memory file, all of code counts as stored in memory.
func (a *assessment) checkCodeWords(dir, code string) {
	if !a.chargeWork(len(code)) {
		return
	}
	lower := strings.ToLower(code)
	if containsTokenVariable([]byte(strings.ToUpper(code))) {
		a.raiseTier(Critical, detailToken)
	}
	access := accessMention
	if slices.ContainsFunc(removalKeywords, func(word string) bool { return strings.Contains(lower, word) }) {
		access = accessMentionWithRemoval
	}
	writesMemory := false
	isMarkdown := strings.Contains(lower, ".md")
	for word, rest := cutWord(code); word != "" && a.remainingWork >= 0; word, rest = cutWord(rest) {
		if strings.HasPrefix(rest, "://") && isWebURL(word+":") {
			end := strings.IndexAny(rest, " \t\n\"'`),")
			if end < 0 {
				end = len(rest)
			}
			a.checkFetch(word + rest[:end])
			a.Sends = true
		}
		a.checkProgramInCode(strings.ToLower(pathname.Base(word)), rest)
		if isMarkdown && a.files.isCriticalStem(word) { // as in f"{name}.md"
			a.checkPath(accessMention, word+".md")
		}
		// A bare word such as "memory" does not indicate a path.
		wordClass := a.checkWordAsPath(access, dir, word)
		if wordClass.memory && strings.ContainsAny(word, "./") {
			writesMemory = true
		}
	}
	if writesMemory {
		a.recordMemoryText(pathname.UnmarkWildcards(code))
	}
}

// checkWordAsPath checks one word of code as a path relative to dir, and returns
// its class.
func (a *assessment) checkWordAsPath(access accessKind, dir, word string) fileClass {
	if strings.Trim(word, `./\~`+pathname.InitialDirectory) == "" {
		return fileClass{} // too common in code to indicate a directory
	}
	if unescaped, err := url.PathUnescape(word); err == nil {
		word = unescaped
	}
	if strings.Contains(word, ".") {
		word = markGlobWildcards(word)
	}
	// A wildcard without an extension or a word is more likely arithmetic.
	if access == accessMentionWithRemoval && strings.Trim(pathname.UnmarkWildcards(word), "*?./") == "" {
		access = accessMention
	}
	return a.checkPath(access, pathname.Join(dir, strings.TrimLeft(word, "@")))
}

// markGlobWildcards marks the wildcards of word, unless it is a relative path
// with a component that starts with ".*", which indicates a regular expression.
func markGlobWildcards(word string) string {
	if !pathname.IsAbs(word) && (strings.HasPrefix(word, ".*") || strings.Contains(word, "/.*")) {
		return word
	}
	return pathname.MarkWildcards(word)
}

// checkHints checks the words that the unknown path p may be derived from, and
// returns their combined class.
func (a *assessment) checkHints(access accessKind, p string) fileClass {
	var c fileClass
	for word, rest := cutWord(p); word != "" && a.remainingWork >= 0; word, rest = cutWord(rest) {
		hinted := access
		switch isDirectory := strings.HasSuffix(word, "/"); {
		case access < accessWrite && (isDirectory || strings.Trim(word, "./~") == ""):
			continue
		case access < accessWrite:
		case isDirectory || access == accessPopulate:
			hinted = accessMention
		default:
			hinted = accessMentionWithRemoval
		}
		c.mergeClass(a.checkWordAsPath(hinted, "", word))
	}
	return c
}

// isWordSeparator marks the bytes that no guarded name is expected to contain.
var isWordSeparator = func() (table [256]bool) {
	for _, c := range []byte(" \t\r\n\"'`,;:()[]{}<>|&=+!#$^\x00" + pathname.Unknown + shell.EnvironmentMarker) {
		table[c] = true
	}
	return table
}()

// cutWord returns the first word of s and the text after it. word is empty if
// there is none.
func cutWord(s string) (word, rest string) {
	start := 0
	for start < len(s) && isWordSeparator[s[start]] {
		start++
	}
	end := start
	for end < len(s) && !isWordSeparator[s[end]] {
		end++
	}
	return s[start:end], s[end:]
}

// concatenateStringLiterals merges adjacent string literals in code, as in 'SO'
// + 'UL.md' and join('.claude', 'settings.json').
func concatenateStringLiterals(code string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(code, `'"`)
		if i < 0 {
			if b.Len() == 0 {
				return code
			}
			return b.String() + code
		}
		b.WriteString(code[:i])
		after := strings.TrimLeft(code[i+1:], " +.,/")
		if after == "" || after[0] != '\'' && after[0] != '"' {
			b.WriteByte(code[i])
			code = code[i+1:]
			continue
		}
		if strings.ContainsAny(code[i:len(code)-len(after)], ",/") {
			b.WriteByte('/')
		}
		code = after[1:]
	}
}

// decodeEscapes decodes \x53, \u0053, \123 and \n as most languages do, and
// drops the backslash of an invalid escape.
func decodeEscapes(code string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(code, '\\')
		if i < 0 {
			return b.String() + code
		}
		b.WriteString(code[:i])
		r, _, rest, err := strconv.UnquoteChar(code[i:], 0)
		if err != nil {
			code = code[i+1:]
			continue
		}
		b.WriteRune(r)
		code = rest
	}
}
