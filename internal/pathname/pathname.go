package pathname

import (
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Home is the folded form of every home directory, since a call does not say
// which user "~" refers to.
const Home = "/home/~"

// IsAbs reports whether p is independent of the working directory, on any
// operating system.
func IsAbs(p string) bool {
	if p == "" {
		return false
	}
	if isSeparator(p[0]) || p[0] == '~' || p[0] == InitialDirectory[0] {
		return true
	}
	return hasDrive(p) && len(p) > 2 && isSeparator(p[2])
}

// hasDrive reports whether p starts with a Windows drive letter and a colon.
func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z'
}

func isSeparator(c byte) bool { return c == '/' || c == '\\' }

// Join returns p if it is absolute or dir is empty, and otherwise p appended to
// dir. The result is not cleaned.
func Join(dir, p string) string {
	if dir == "" || IsAbs(p) {
		return p
	}
	return dir + "/" + p
}

// Base returns the last component of p. Both / and \ are separators.
func Base(p string) string {
	p = strings.TrimRight(p, `/\`)
	return p[strings.LastIndexAny(p, `/\`)+1:]
}

// NormalizeArgument converts a tool's path argument to a plain path. It removes
// what hosts accept around one: whitespace, a leading "@", the syntax of a file
// URL, Windows prefixes, and everything after a NUL byte.
func NormalizeArgument(p string) string {
	p, _, _ = strings.Cut(p, "\x00")
	p = strings.TrimLeft(strings.TrimSpace(p), "@")
	if len(p) > 5 && strings.EqualFold(p[:5], "file:") {
		p, _, _ = strings.Cut(p[5:], "#")
		p, _, _ = strings.Cut(p, "?")
		p = strings.NewReplacer("\t", "", "\n", "", "\r", "").Replace(strings.TrimPrefix(p, "//localhost"))
		if unescaped, err := url.PathUnescape(p); err == nil {
			p = unescaped
		}
		if drive := strings.TrimLeft(p, "/"); hasDrive(drive) {
			p = drive
		}
	}
	if len(p) > 4 && p[:2] == `\\` && p[3] == '\\' && hasDrive(p[4:]) { // \\?\C:\
		p = p[4:]
	}
	if hasDrive(p) && !IsAbs(p) { // C:name is relative
		p = p[2:]
	}
	return p
}

// Clean resolves the "." and ".." components of p, converts backslashes to
// slashes, and expands a leading "~" to "/home/~".
func Clean(p string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	if strings.HasPrefix(p, "~") {
		p = "/home/" + p
	}
	return path.Clean(p)
}

// Fold returns one canonical form for all absolute paths that some file system
// treats as the same file. It may map two distinct files to one form, so it
// suits deny lists but not allow lists.
func Fold(p string) string {
	if hasDrive(p) {
		p = p[2:]
	}
	p = foldCase(Clean(p))
	if strings.ContainsAny(p, ": ") || strings.Contains(p, "./") || strings.HasSuffix(p, ".") || strings.Contains(p, "~1") {
		p = foldWindowsNames(p)
	}
	p = strings.TrimPrefix(p, "/proc/self/root")
	if strings.HasPrefix(p, "/private/") { // where macOS keeps /etc, /tmp and /var
		p = p[len("/private"):]
	}
	return foldHome(p)
}

// foldCase converts p to lower case, after NFC normalization and removal of
// format characters if p is not ASCII.
func foldCase(p string) string {
	for i := range len(p) {
		if p[i] >= utf8.RuneSelf {
			return strings.Map(func(r rune) rune {
				if unicode.Is(unicode.Cf, r) { // HFS+ ignores these
					return -1
				}
				return unicode.ToLower(unicode.ToUpper(r))
			}, norm.NFC.String(p))
		}
	}
	return strings.ToLower(p)
}

// foldWindowsNames removes alternate data streams and trailing dots and spaces
// from each component of p, and converts 8.3 short names such as OPENCL~1.JSO to
// patterns.
func foldWindowsNames(p string) string {
	names := strings.Split(p, "/")
	for i, name := range names {
		name, _, _ = strings.Cut(name, ":")
		name = strings.TrimRight(name, ". ")
		if stem, extension, ok := strings.Cut(name, "~1"); ok && len(stem) == 6 {
			name = stem + AnySequence + extension + AnySequence
		}
		if name != "" {
			names[i] = name
		}
	}
	return strings.Join(names, "/")
}

// foldHome replaces a leading home directory of any user with Home.
func foldHome(p string) string {
	if rest, ok := CutDirectory(p, "/root"); ok {
		return Home + rest
	}
	for _, homes := range [...]string{"/home/", "/users/"} {
		if rest, ok := strings.CutPrefix(p, homes); ok && rest != "~" && !strings.HasPrefix(rest, "~/") {
			if i := strings.IndexByte(rest, '/'); i >= 0 {
				return Home + rest[i:]
			}
			return Home
		}
	}
	return p
}

// CutDirectory reports whether the clean path p is dir or is below it. If so,
// rest is the part of p after dir: empty, or starting with a slash.
func CutDirectory(p, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(p, strings.TrimSuffix(dir, "/"))
	return rest, ok && (rest == "" || rest[0] == '/')
}
