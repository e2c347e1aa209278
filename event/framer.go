package event

import "bytes"

// JSONFramer finds the end of one event in a byte stream. It tracks only
// brackets and quotes, in bounded memory, and validates nothing. It also retains
// the members that identify the event, for the case that the event is too large
// or too malformed to decode. The zero value is ready to use.
type JSONFramer struct {
	depth             int
	inString, escaped bool
	lastToken         byte // the last non-whitespace byte outside a string

	member []byte // a prefix of the current top-level member
	// identifyingMembers holds the first member for each field up to fieldAgent.
	identifyingMembers [fieldAgent + 1][]byte
	// otherMembers holds further short strings and numbers, each after a comma,
	// since other input formats keep the session under other keys.
	otherMembers []byte
}

const (
	// maxMemberBytes fits a name in which every byte is escaped as \uXXXX.
	maxMemberBytes       = 6*MaxNameLength + 64
	maxOtherMembersBytes = 8 << 10
)

// ScanChunk scans the next chunk of the event. If the event ends in chunk, n is the
// number of bytes that belong to it; otherwise n is len(chunk).
func (f *JSONFramer) ScanChunk(chunk []byte) (n int, ended bool) {
	for i, c := range chunk {
		if !f.inString && c > ' ' {
			f.lastToken = c
		}
		switch {
		case f.escaped:
			f.escaped = false
		case f.inString:
			f.inString, f.escaped = c != '"', c == '\\'
		case c <= ' ':
			continue
		case c == '"':
			f.inString = true
		case f.depth == 0 && (c == ',' || c == ']'): // the end of a scalar element of an array
			return i, true
		case c == '{' || c == '[':
			f.depth++
			if f.depth == 1 {
				f.member = f.member[:0]
				continue
			}
		case c == '}' || c == ']':
			f.depth--
			if f.depth <= 0 {
				return i + 1, true
			}
		case c == ',' && f.depth == 1:
			f.finishMember()
			continue
		}
		if f.depth == 1 && len(f.member) < maxMemberBytes {
			f.member = append(f.member, c)
		}
	}
	return len(chunk), false
}

// CanContinue reports whether the event could continue after a newline at the current
// position: inside brackets, and outside a string.
func (f *JSONFramer) CanContinue() bool { return f.depth > 0 && !f.inString }

// ExpectsValue reports whether a JSON value may come next.
func (f *JSONFramer) ExpectsValue() bool {
	return f.lastToken == ':' || f.lastToken == '[' || f.lastToken == ',' && f.depth > 1
}

// finishMember retains the current member if it may identify the event.
func (f *JSONFramer) finishMember() {
	key, _, _ := bytes.Cut(bytes.TrimPrefix(f.member, []byte(`"`)), []byte(`"`))
	index := fieldIndex.lookup(key)
	switch {
	case index != 0 && index < len(f.identifyingMembers):
		if f.identifyingMembers[index] == nil {
			f.identifyingMembers[index] = bytes.Clone(f.member)
		}
	case len(f.otherMembers) < maxOtherMembersBytes && isShortScalarMember(f.member):
		f.otherMembers = append(f.otherMembers, ',')
		f.otherMembers = append(f.otherMembers, f.member...)
	}
	f.member = f.member[:0]
}

// isShortScalarMember reports whether member is short, and ends as a string or a
// number does.
func isShortScalarMember(member []byte) bool {
	n := len(member)
	return n > 0 && n < MaxNameLength && (member[n-1] == '"' || startsNumber(member[n-1]))
}

// collectMembers finishes the current member, and returns the identifying ones.
func (f *JSONFramer) collectMembers() [][]byte {
	f.finishMember()
	var members [][]byte
	for _, member := range f.identifyingMembers {
		if member != nil {
			members = append(members, member)
		}
	}
	return members
}

// BuildStub returns a JSON object with only the members that may identify the event.
// It replaces the value of a [Record] that cannot be decoded.
func (f *JSONFramer) BuildStub() []byte {
	members := bytes.Join(f.collectMembers(), []byte{','})
	members = append(members, f.otherMembers...)
	stub := append([]byte{'{'}, bytes.TrimPrefix(members, []byte{','})...)
	return append(stub, '}')
}
