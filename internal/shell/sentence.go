package shell

import (
	"slices"
	"strings"
	"unicode"

	"sluice/internal/pathname"
)

// isSentence reports whether text is prose, such as a commit message or a prompt,
// rather than code or a list of paths. It has several words, no option and no
// operator, and quotes nothing.
func isSentence(text string) bool {
	if !strings.Contains(text, " ") || strings.ContainsAny(text, `"$<>|=\{}*`) || strings.Contains(text, "../") ||
		strings.ContainsAny(text[:1], " ./~+:!%"+pathname.Unknown+pathname.InitialDirectory) {
		return false
	}
	words := strings.Fields(text)
	plainWordCount := 0
	for _, word := range words {
		word = strings.Trim(word, "()[],.:;!?`")
		if looksLikeOption(word) || strings.HasPrefix(word, "'") || strings.Contains(word, "('") {
			return false
		}
		if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			plainWordCount++
		}
	}
	if len(words) < 2 || strings.ContainsAny(words[0], "./") { // a file may be the subject
		return plainWordCount > 1
	}
	return plainWordCount > 0
}

// extractSentenceReferences returns the parts of sentence that a program may
// still act on: its URLs and, if it may be one path with a space in it, that
// path.
func extractSentenceReferences(sentence string) string {
	var references []string
	if directory, _, ok := strings.Cut(sentence, "/"); ok && strings.Count(directory, " ") < 2 {
		references = append(references, strings.ReplaceAll(sentence, " ", "_"))
	}
	for word := range strings.FieldsSeq(sentence) {
		if strings.Contains(word, "://") {
			references = append(references, word)
		}
	}
	return strings.Join(references, " ")
}

// maxBareCommandWords is the length of a command without options, such as
// "install a b", above which it is more likely a sentence.
const maxBareCommandWords = 3

// startsWithPlainWord reports whether the first of words, the name of a modelled
// program, is rather a word of the sentence, as in "Move it" and "copy edits in a".
func startsWithPlainWord(words []string) bool {
	name := normalizeProgramName(words[0])
	if slices.Contains(unambiguousPrograms, name) {
		return false
	}
	isCapitalized := unicode.IsUpper(rune(words[0][0]))
	return isCapitalized || len(words) > maxBareCommandWords && !modifiesOperands(name)
}
