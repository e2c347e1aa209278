package pathname

import "strings"

// Markers within a path.
const (
	// AnySequence is the wildcard *.
	AnySequence = "\x01"
	// AnyDepth is the wildcard **, as a whole path component.
	AnyDepth = AnySequence + AnySequence
	// Unknown represents text that is not known until the command runs. Between
	// two of them there may be hints: words that the text may be derived from.
	Unknown = "\x05"
	// InitialDirectory is the directory in which a command started. It is only valid at
	// the beginning of a path.
	InitialDirectory = "\x06"
)

// The markers as bytes. HasWildcard and UnmarkWildcards depend on their order.
const (
	anySequence = '\x01' // *
	anyByte     = '\x02' // ?
	classOpen   = '\x03' // [
	classClose  = '\x04' // ]
	unknown     = '\x05'
)

const (
	maxClassBytes = 64  // bytes between [ and ]
	maxNameBytes  = 255 // bytes in a file name
)

// NewUnknown returns an unknown value that has words as its hints.
func NewUnknown(words ...string) string {
	return Unknown + strings.Join(words, Unknown) + Unknown
}

// IsUnknown reports whether s contains unknown text.
func IsUnknown(s string) bool { return strings.IndexByte(s, unknown) >= 0 }

// HasWildcard reports whether s contains a wildcard marker or unknown text.
func HasWildcard(s string) bool {
	for i := range len(s) {
		if s[i] <= unknown {
			return true
		}
	}
	return false
}

// MarkWildcards replaces the *, ? and […] of s with wildcard markers.
func MarkWildcards(s string) string {
	if !strings.ContainsAny(s, "*?[") {
		return s
	}
	b := []byte(s)
	classStart := -1
	for i, c := range b {
		switch {
		case c == '*':
			b[i] = anySequence
		case c == '?':
			b[i] = anyByte
		case c == '/':
			classStart = -1
		case c == '[' && classStart < 0:
			classStart = i
		case c == ']' && classStart >= 0 && i > classStart+1:
			if s[i-1] == ':' && strings.Contains(s[classStart+1:min(i, classStart+maxClassBytes)], "[:") {
				continue // the end of a named class such as [:upper:]
			}
			if strings.Contains(s[classStart:i], ":") { // [[:upper:]] is read as a class that may match anything
				copy(b[classStart:i], strings.Repeat("!", i-classStart))
			}
			b[classStart], b[i] = classOpen, classClose
			classStart = -1
		}
	}
	return string(b)
}

// UnmarkWildcards replaces the wildcard markers of s with *, ? and […], and each
// Unknown with a space.
func UnmarkWildcards(s string) string {
	if !HasWildcard(s) {
		return s
	}
	b := []byte(s)
	for i, c := range b {
		if c <= unknown {
			b[i] = " *?[] "[c]
		}
	}
	return string(b)
}

// Match reports whether pattern, which has markers, matches the literal path
// component name. Unknown text matches like *. As in a shell, a wildcard does
// not match a leading dot.
func Match(pattern, name string) bool {
	if len(name) > maxNameBytes || strings.HasPrefix(name, ".") && pattern != "" && pattern[0] < unknown {
		return false
	}
	patternIndex, nameIndex := 0, 0
	retryPatternIndex, retryNameIndex := -1, 0 // where to backtrack to: just after the last *
	for nameIndex < len(name) {
		if patternIndex < len(pattern) && (pattern[patternIndex] == anySequence || pattern[patternIndex] == unknown) {
			patternIndex++
			retryPatternIndex, retryNameIndex = patternIndex, nameIndex
		} else if width := matchElement(pattern[patternIndex:], name[nameIndex]); width > 0 {
			patternIndex, nameIndex = patternIndex+width, nameIndex+1
		} else if retryPatternIndex >= 0 {
			retryNameIndex++
			patternIndex, nameIndex = retryPatternIndex, retryNameIndex
		} else {
			return false
		}
	}
	return strings.Trim(pattern[patternIndex:], AnySequence+Unknown) == ""
}

// matchElement returns the length in bytes of the first element of pattern if it
// matches c, and otherwise 0.
func matchElement(pattern string, c byte) int {
	switch {
	case pattern == "":
		return 0
	case pattern[0] == c || pattern[0] == anyByte:
		return 1
	case pattern[0] != classOpen:
		return 0
	}
	end := strings.IndexByte(pattern[:min(len(pattern), maxClassBytes)], classClose)
	if end < 0 {
		return len(pattern) // too long to parse, so it may match
	}
	class := pattern[1:end]
	// Letter case has been folded, so a negated class may match anything.
	if class == "" || class[0] == '!' || class[0] == '^' {
		return end + 1
	}
	for i := range len(class) {
		if class[i] == c || class[i] == '-' && i > 0 && i+1 < len(class) && class[i-1] <= c && c <= class[i+1] {
			return end + 1
		}
	}
	return 0
}

// TargetsName reports whether pattern, which must match name, is specific to it.
// "S*.md" and "SOUL*" target SOUL.md, and "*.md" does not.
func TargetsName(pattern, name string) bool {
	literalCount, inClass := 0, false
	for i := range len(pattern) {
		c := pattern[i]
		if !inClass && c != anySequence && c != unknown {
			literalCount++
		}
		inClass = c == classOpen || inClass && c != classClose
	}
	stem, extension := name, ""
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		stem, extension = name[:dot], name[dot:]
	}
	switch {
	case extension == "" || !strings.HasSuffix(pattern, extension):
		return literalCount >= len(stem)
	case IsUnknown(pattern):
		return literalCount > len(extension)+1
	}
	return literalCount > len(extension)
}
