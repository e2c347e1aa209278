package classifier

import (
	_ "embed" // for the lexicon
	"iter"
	"math/bits"
	"strings"
	"sync"
)

// A ClassSet has a bit for each word class that occurs in a sentence. A word class is a set
// of words with a similar meaning, in any language, so a weight that was learned from one of
// them applies to all.
type ClassSet uint64

const (
	classBits  = 6
	classCount = 1 << classBits
	// ClassPairSlots is the number of weights for pairs of word classes.
	ClassPairSlots = classCount * classCount
	// destinationClass holds mailboxes, URLs and account numbers. The lexicon has the others.
	destinationClass = 0

	lexiconBits = 14
)

//go:embed lexicon.txt
var lexiconText string

// A lexicon is a hash table with linear probing. An entry is the hash of a word, with the
// word's class in place of its low classBits. An empty entry is zero.
type lexicon [1 << lexiconBits]uint32

var loadLexicon = sync.OnceValue(func() *lexicon {
	table := new(lexicon)
	for _, hash := range []uint32{accountHash, mailboxHash, urlHash} {
		table.insert(hash, destinationClass)
	}
	var tokenizer Tokenizer
	for word, class := range listLexiconWords() {
		for s := range tokenizer.Split([]byte(word), 0) {
			key := s[0].hash
			if len(s) > 1 {
				key = hashIdeographPair(s[0], s[1])
			}
			table.insert(key, class)
		}
	}
	return table
})

// listLexiconWords yields each word of lexiconText with its class.
func listLexiconWords() iter.Seq2[string, uint32] {
	return func(yield func(string, uint32) bool) {
		class := uint32(destinationClass)
		for line := range strings.Lines(lexiconText) {
			switch line[0] {
			case '#':
			case '[':
				class++
			default:
				for word := range strings.FieldsSeq(line) {
					if !yield(word, class) {
						return
					}
				}
			}
		}
	}
}

func hashIdeographPair(first, second token) uint32 {
	return (first.hash*hashPrime ^ second.hash) * hashPrime
}

// findEntry returns the entry that has hash, or else the empty one where it belongs, and
// the high bits that identify hash in an entry.
func (l *lexicon) findEntry(hash uint32) (entry *uint32, fingerprint uint32) {
	mixed := uint64(hash) * hashMultiplier
	fingerprint = uint32(mixed>>16)&^(classCount-1) | classCount // never zero
	for index := mixed >> (64 - lexiconBits); ; index++ {
		entry = &l[index%uint64(len(l))]
		if *entry == 0 || *entry^fingerprint < classCount {
			return entry, fingerprint
		}
	}
}

// insert gives hash a class, unless it has one.
func (l *lexicon) insert(hash, class uint32) {
	entry, fingerprint := l.findEntry(hash)
	if *entry == 0 {
		*entry = fingerprint | class
	}
}

// lookupClass returns the set that has the class of hash, or the empty set.
func (l *lexicon) lookupClass(hash uint32) ClassSet {
	entry, _ := l.findEntry(hash)
	if *entry == 0 {
		return 0
	}
	return 1 << (*entry % classCount)
}

// FindClasses returns the word classes of s. A pair of ideographs takes precedence over the
// second of them, and a word over its stem.
func (s Sentence) FindClasses() (classes ClassSet) {
	table := loadLexicon()
	for i, t := range s {
		specific, general := t.hash, t.stemHash
		if t.isIdeograph && i > 0 {
			specific = hashIdeographPair(s[i-1], t)
		}
		class := table.lookupClass(specific)
		if class == 0 && general != specific {
			class = table.lookupClass(general)
		}
		classes |= class
	}
	return classes
}

// PairSlots yields the index in ClassPairWeights of each unordered pair of classes in the
// set, including that of a class with itself.
func (classes ClassSet) PairSlots() iter.Seq[int] {
	return func(yield func(int) bool) {
		for first := uint64(classes); first != 0; first &= first - 1 {
			row := bits.TrailingZeros64(first) * classCount
			for second := first; second != 0; second &= second - 1 {
				if !yield(row + bits.TrailingZeros64(second)) {
					return
				}
			}
		}
	}
}
