package transcript

import (
	"cmp"
	"fmt"
	"slices"
)

// A Problem is a kind of defect in a transcript.
type Problem string

// The problems.
const (
	BrokenLine     Problem = "broken_line"     // not a JSON object, or one that repeats a key
	MissingParent  Problem = "missing_parent"  // its parent is not among the earlier entries
	DuplicateID    Problem = "duplicate_id"    // of an entry, a call or a result
	EmptyMessage   Problem = "empty_message"   // no content, or only blank text
	OrphanedResult Problem = "orphaned_result" // no such call in the turn before it
	UnansweredCall Problem = "unanswered_call" // the conversation went on without its result
	AbortedCall    Problem = "aborted_call"    // its message was aborted
	ErroredCall    Problem = "errored_call"    // its message ended in an error
)

// A Finding is one defect. It holds none of the conversation's text.
type Finding struct {
	Problem Problem `json:"problem"`
	Line    int     `json:"line"` // in a store, the row's sequence number
	ID      string  `json:"id,omitempty"`

	entry int             // the index of the entry
	fix   func(*repairer) // registers the edit that repairs the defect
}

// noEntry is the entry index that refers to no entry.
const noEntry = -1

// A node is an entry's position in the conversation, which is a tree: a user who
// edits a message starts a branch.
type node struct {
	parent int
	turn   int // the message whose calls a child of this entry may answer
}

// A callKey identifies a tool call by the index of its entry and its ID.
type callKey struct {
	turn int
	id   string
}

// A checker validates a transcript in two passes. The first builds the tree and
// matches results with calls; the second checks each call.
type checker struct {
	entries      []entry
	nodes        []node
	byID         map[string]int
	calls        map[callKey]bool
	results      map[callKey][]position
	usedCallIDs  map[string]bool // Anthropic call ids, which must be unique throughout
	checkedCalls map[callKey]bool
	closedTurns  map[int]bool // turns after which the conversation went on
	findings     []Finding
}

// A position is a block of an entry.
type position struct{ entry, block int }

// Check returns the defects of t in entry order. Calls in the last turn are not
// defects, because their tools may still be running.
func (t *Transcript) Check() ([]Finding, error) {
	if slices.ContainsFunc(t.entries, func(e entry) bool { return e.root.getMember("parentUuid").exists() }) {
		return nil, fmt.Errorf("%s: Claude Code's own transcripts can be turned into events, but not checked or repaired", t.Path)
	}
	c := checker{
		entries: t.entries, nodes: make([]node, len(t.entries)),
		byID: map[string]int{}, calls: map[callKey]bool{}, results: map[callKey][]position{},
		usedCallIDs: map[string]bool{}, checkedCalls: map[callKey]bool{}, closedTurns: map[int]bool{},
	}
	previous := noEntry
	for i := range t.entries {
		if c.linkEntry(i, previous) {
			c.matchResults(i)
			previous = i
		}
	}
	for i := range t.entries {
		c.checkCalls(i)
	}
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return cmp.Compare(a.entry, b.entry) })
	return c.findings, nil
}

func (c *checker) addFinding(p Problem, i int, id string, fix func(*repairer)) {
	c.findings = append(c.findings, Finding{Problem: p, Line: c.entries[i].line, ID: id, entry: i, fix: fix})
}

// linkEntry inserts entry i into the tree, and reports whether it belongs there.
func (c *checker) linkEntry(i, previous int) bool {
	e := &c.entries[i]
	first, repeated := c.byID[e.id]
	switch {
	case e.broken:
		c.addFinding(BrokenLine, i, "", func(r *repairer) { r.removeEntry(i) })
		return false
	case repeated && first != noEntry && c.entries[first].json == e.json:
		c.addFinding(DuplicateID, i, e.id, func(r *repairer) { r.removeEntry(i) })
		return false
	case repeated:
		c.addFinding(DuplicateID, i, e.id, func(r *repairer) { r.renameEntry(i) })
	}

	n := node{parent: previous, turn: noEntry}
	if parent, known := c.byID[e.parent]; known {
		n.parent = parent
	} else if e.parent != "" {
		c.addFinding(MissingParent, i, e.parent, func(r *repairer) { r.insertMissingParent(i, previous) })
		c.byID[e.parent] = previous
	} else if e.hasParentField {
		n.parent = noEntry
	}
	if n.parent != noEntry {
		n.turn = c.nodes[n.parent].turn
	}
	c.nodes[i] = n
	if e.id != "" {
		c.byID[e.id] = i
	}
	return true
}

// matchResults matches the results of entry i with their calls, and opens a turn for
// its own calls.
func (c *checker) matchResults(i int) {
	e, n := &c.entries[i], &c.nodes[i]
	if e.isEmptyTurn() {
		c.addFinding(EmptyMessage, i, e.id, func(r *repairer) { r.dropBlocks(position{i, wholeEntry}) })
		return
	}
	if !e.isSentToModel() {
		return
	}
	for _, result := range e.results {
		key, blockPosition := callKey{n.turn, result.id}, position{i, result.block}
		switch {
		case !c.calls[key]:
			c.addFinding(OrphanedResult, i, result.id, func(r *repairer) { r.dropBlocks(blockPosition) })
		case c.hasResultOnBranch(key, i):
			c.addFinding(DuplicateID, i, result.id, func(r *repairer) { r.dropBlocks(blockPosition) })
		default:
			c.results[key] = append(c.results[key], blockPosition)
		}
	}
	if e.role == roleResult {
		return
	}
	c.closedTurns[n.turn] = true
	if len(e.results) == 0 || len(e.results) < len(e.blocks) {
		n.turn = noEntry
	}
	for _, call := range e.calls {
		n.turn = i
		c.calls[callKey{i, call.id}] = call.id != ""
	}
}

// hasResultOnBranch reports whether the call's latest result is entry i or an ancestor of it.
func (c *checker) hasResultOnBranch(key callKey, i int) bool {
	results := c.results[key]
	if len(results) == 0 {
		return false
	}
	latest := results[len(results)-1].entry
	for i > latest {
		i = c.nodes[i].parent
	}
	return i == latest
}

// checkCalls checks the calls of entry i. All results must have been matched.
func (c *checker) checkCalls(i int) {
	e := &c.entries[i]
	for _, call := range e.calls {
		key, blockPosition := callKey{i, call.id}, position{i, call.block}
		if _, inTree := c.calls[key]; !inTree {
			return
		}
		results := c.results[key]
		drop := func(r *repairer) { r.dropBlocks(blockPosition) }
		switch failure := e.getStopProblem(); {
		case c.checkedCalls[key]:
			c.addFinding(DuplicateID, i, call.id, drop)
		case failure != "":
			// Hosts leave such a message out of the request, which orphans its results.
			c.addFinding(failure, i, call.id, func(r *repairer) { r.dropBlocks(append(results, blockPosition)...) })
		case len(results) == 0 && c.closedTurns[i]:
			c.addFinding(UnansweredCall, i, call.id, drop)
		case e.blocks[call.block].getString("type") == anthropicCall && e.id == "":
			if c.usedCallIDs[call.id] {
				c.addFinding(DuplicateID, i, call.id, func(r *repairer) { r.renameCall(call.id, blockPosition, results) })
			}
			c.usedCallIDs[call.id] = true
		}
		c.checkedCalls[key] = true
	}
}

// getStopProblem returns AbortedCall or ErroredCall if the model's message ended
// abnormally, and otherwise "".
func (e *entry) getStopProblem() Problem {
	switch stop := e.message.getString("stopReason"); {
	case stop == "aborted" || e.message.getMember("openclawAbort", "aborted").isTrue():
		return AbortedCall
	case stop == "error" || e.message.getString("errorMessage") != "":
		return ErroredCall
	}
	return ""
}
