package event

// A Record is an event that has not been decoded yet: a line of a file, a
// request or a Kafka record.
type Record struct {
	Value []byte
	// Key is the session, unless the event names one.
	Key []byte
	// Headers put the record in raw form if they have a kind.
	Headers Headers
	// Offset is the record's position in its stream. It increases from record to
	// record.
	Offset int64
	// File and Line locate the start of the record, if it came from a file.
	File string
	Line int
	// DecodeError is set by a reader that already knows that the record cannot be
	// decoded. Value then only serves to identify the event and its session.
	DecodeError *DecodeError
}

// Headers describe a record in raw form, whose value is the text itself or,
// for other kinds, the JSON of the arguments, gene or genome.
type Headers struct {
	Kind, ID, Tool, Agent, Origin []byte
}

// Set stores the header with the given case-insensitive name, and ignores an
// unknown name. It does not copy value.
func (h *Headers) Set(name string, value []byte) {
	switch field(fieldIndex.lookup([]byte(name))) {
	case fieldKind:
		h.Kind = value
		if value == nil {
			h.Kind = []byte{} // still raw form, so that the empty kind is rejected
		}
	case fieldID:
		h.ID = value
	case fieldTool:
		h.Tool = value
	case fieldAgent:
		h.Agent = value
	case fieldOrigin:
		h.Origin = value
	}
}
