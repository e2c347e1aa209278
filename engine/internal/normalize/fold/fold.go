// Package fold says what each character outside ASCII stands for.
//
// Its tables come from Unicode's decompositions, names and confusables.txt,
// by the program in gen. No character folds to more bytes than it has.
package fold

// A Class says why, and so when, a character is folded.
type Class uint8

// The classes.
const (
	Plain       Class = iota // stands for itself
	Variant                  // an accented letter, a ligature or a space, as ordinary text has them
	Typographic              // a form of an ASCII digit or punctuation mark
	Styled                   // a form of an ASCII letter that no language is written in
	Foreign                  // a letter of an alphabet that has look-alikes of Latin letters
	Combining                // a mark that is composed with the character before it, or dropped
	Ignorable                // takes no space
)

// A form is a class and what a character of it folds to.
type form struct {
	class Class
	to    string
}

const blockBits = 6

// Lookup returns the class of r and what it folds to. That is empty for a Plain
// character, for one that is dropped, and for a Foreign one that resembles
// no other.
func Lookup(r rune) (Class, string) {
	const firstTag, lastIgnorable = 0xE0000, 0xE0FFF
	if block := uint(r) >> blockBits; block < uint(len(blockOf)) {
		f := &forms[blocks[blockOf[block]][r%(1<<blockBits)]]
		return f.class, f.to
	}
	if firstTag <= r && r <= lastIgnorable {
		return Ignorable, ""
	}
	return Plain, ""
}
