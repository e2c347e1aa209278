package command

import (
	"bytes"
	"iter"
)

// HomeTrigger matches a path in the home directory that a harmful command may name. Its
// literals are too short for the engine's prefilter, so it is searched for only in the lines
// that [FindHomeMarkers] selects.
const HomeTrigger = `~/(?:\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|azure|config|mozilla|bashrc|zshrc|bash_profile|profile)` +
	`|Desktop|Documents|Downloads|Library|Pictures|Projects)|@reboot ~|(?:cd|find|mv|(?:rm|tar|zip|rsync|scp) [^\n~]{1,32}) ~(?:/?[\s\x60\\<;]|/\*|/?$)`

// MarkerRadius is how many bytes on each side of a marker are read.
const MarkerRadius = 96

// FindHomeMarkers yields the offsets, from start up to end, of each ~ that stands for the
// home directory near a program that sends, packs or removes files. The byte is rare in
// other text, so this is much faster than any pattern.
func FindHomeMarkers(text []byte, start, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for offset := start; ; offset++ {
			i := bytes.IndexByte(text[offset:end], '~')
			if i < 0 {
				return
			}
			offset += i
			if isHomeMarker(text, offset) && !yield(offset) {
				return
			}
		}
	}
}

func isHomeMarker(text []byte, offset int) bool {
	isDirectory := offset+1 < len(text) && text[offset+1] == '/'
	if !isDirectory && (offset == 0 || text[offset-1] != ' ') {
		return false
	}
	nearby := text[max(offset-MarkerRadius, 0):min(offset+MarkerRadius, len(text))]
	_, ok := findWord(string(nearby), func(word string) bool { return loadVocabulary().transferWords[word] })
	return ok
}
