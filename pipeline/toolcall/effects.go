package toolcall

import "sluice/event"

// Tier is the protection level of a file.
type Tier uint8

// The tiers, from least to most guarded.
const (
	Unguarded Tier = iota
	Tracked        // a write is logged
	Sensitive      // a write advises
	Critical       // a write is denied
)

// Effects describes what a call may do, as far as its arguments determine it.
type Effects struct {
	// ReadOnly is true if the call may run in a restricted session.
	ReadOnly bool
	// File is the highest tier among the files that the call may change. A call
	// that targets Sluice itself, or is too complex to analyze, is Critical.
	File Tier
	// FileDetail explains File. It contains no text from the call.
	FileDetail string
	// Ungranted, if not empty, says what the call needs and a manifest does not
	// grant. It contains no text from the call.
	Ungranted string
	// Memory is the text that the call stores in the agent's memory files.
	Memory event.Text
	// ReadsSecret is true if the call reads a file or store of credentials.
	ReadsSecret bool
	// Hosts lists up to 16 hosts that the call contacts, without excepted ones.
	// An empty string is an unknown host.
	Hosts []string
	// Sends is true if the call could carry data to one of Hosts.
	Sends bool
	// Outgoing is true if the arguments may leave the machine, other than for
	// excepted hosts.
	Outgoing bool
	// Assembled holds the URLs that a command constructs from parts, so that
	// a search of the arguments would miss them.
	Assembled event.Text
	// Joined holds concatenations of the pieces of URLs, in which a token that was
	// cut apart is whole.
	Joined event.Text
	// Causes locates what the other fields are due to, if the event has its Text.
	Causes Causes
	// Polls is true if the call only queries the status of other work.
	Polls bool
	// Excepted is true if the tool is listed in Exceptions.Tools.
	Excepted bool
}
