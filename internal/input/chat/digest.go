package chat

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

// A digest is a truncated SHA-256 hash. The gate stores ids and sessions that
// are derived from digests, so a change to how they are computed makes stored
// history new again.
type digest [16]byte

func (d digest) String() string { return hex.EncodeToString(d[:]) }

// combine returns the hash of d and values, each with a length prefix.
func (d digest) combine(values ...string) digest {
	data := append(make([]byte, 0, 256), d[:]...)
	for _, value := range values {
		data = append(binary.AppendUvarint(data, uint64(len(value))), value...)
	}
	sum := sha256.Sum256(data)
	return digest(sum[:])
}

// hashContent hashes the item's payload, without what clients change between
// requests: whitespace, escapes, the order of members, cache markers, and whether
// a value is wrapped in a string, a list or a text block.
func (it *Item) hashContent() digest {
	if it.contentDigest == (digest{}) {
		h := sha256.New()
		if it.Kind != event.ToolCall {
			writeCanonical(h, unwrapText(it.Payload).ParseEmbedded())
		} else if arguments := it.Payload.ParseEmbedded(); len(arguments.Children()) > 0 || arguments.Text() != "" {
			writeCanonical(h, arguments)
		}
		it.contentDigest = digest(h.Sum(nil))
	}
	return it.contentDigest
}

// hashIdentity hashes all that distinguishes the item, other than its position.
func (it *Item) hashIdentity() digest {
	if it.Kind == event.ToolCall {
		return it.hashContent().combine(it.Kind.String(), it.CallID, it.Tool)
	}
	return it.hashContent().combine(it.Kind.String(), it.CallID)
}

// ContentKey returns a string that is equal for items with the same content and,
// if they are calls, the same tool.
func (it *Item) ContentKey() string {
	if it.Kind == event.ToolCall {
		return it.hashContent().combine(it.Tool).String()
	}
	return it.hashContent().String()
}

// unwrapText returns the string of a payload that is one plain text block.
func unwrapText(payload jsontree.Value) jsontree.Value {
	blocks := payload.List()
	if len(blocks) != 1 || !isTextType(getType(blocks[0])) {
		return payload
	}
	if members := selectMembers(blocks[0]); len(members) == 1 && members[0].IsString() {
		return members[0]
	}
	return payload
}

func writeCanonical(h hash.Hash, v jsontree.Value) {
	switch {
	case v.IsObject():
		h.Write(v.Raw[:1])
		for _, member := range v.SortMembers() {
			if !member.HasName("cache_control", "prompt_cache_breakpoint") {
				h.Write(jsontree.NewString(member.Name()).Raw)
				writeCanonical(h, member)
			}
		}
	case v.IsArray():
		h.Write(v.Raw[:1])
		for _, element := range v.Children() {
			writeCanonical(h, element)
		}
	case bytes.Contains(v.Raw, []byte(`\u`)) || bytes.Contains(v.Raw, []byte(`\/`)): // the only escapes that have another spelling
		h.Write(jsontree.NewString(v.Text()).Raw)
	default:
		h.Write(v.Raw)
	}
	h.Write(valueTerminator)
}

var valueTerminator = []byte{0}
