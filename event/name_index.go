package event

import "strings"

// A nameIndex is a case-insensitive perfect hash table that maps a name to its
// index in a short list. Index 0 stands for every unknown name.
type nameIndex struct {
	names   []string
	indices [256]uint8 // keyed by hashName
}

var (
	fieldIndex     = newNameIndex(fieldNames[:])
	kindIndex      = newNameIndex(kindNames[:])
	geneKeyIndex   = newNameIndex(geneKeys[:])
	signalKeyIndex = newNameIndex(signalKeys[:])
)

// newNameIndex indexes names[1:]. It panics if two of them have the same hash.
func newNameIndex(names []string) *nameIndex {
	x := &nameIndex{names: names}
	for i := 1; i < len(names); i++ {
		slot := &x.indices[hashName([]byte(names[i]))]
		if *slot != 0 {
			panic("event: hash collision between the names " + names[i] + " and " + names[*slot])
		}
		*slot = uint8(i)
	}
	return x
}

// lowerCaseBit is set in an ASCII letter in lower case.
const lowerCaseBit = 0x20

// hashName hashes the length and the first and last bytes of a non-empty name,
// ignoring ASCII case.
func hashName(name []byte) uint8 {
	return (name[0]|lowerCaseBit)*7 + (name[len(name)-1] | lowerCaseBit) + uint8(len(name))*32
}

// lookup returns the index of name, or 0 if it is unknown.
func (x *nameIndex) lookup(name []byte) int {
	if len(name) == 0 {
		return 0
	}
	i := x.indices[hashName(name)]
	candidate := x.names[i]
	if len(candidate) == len(name) && (candidate == string(name) || strings.EqualFold(candidate, string(name))) {
		return int(i)
	}
	return 0
}
