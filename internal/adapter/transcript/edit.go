package transcript

import (
	"cmp"
	"fmt"
	"strings"
)

// A repairer collects edits and applies them to the text of a transcript.
//
// An entry that other entries can refer to is never removed. It is replaced by a
// placeholder with the same ID and parent, of a type that OpenClaw does not send
// to the model, so that no valid line has to change.
type repairer struct {
	entries      []entry
	dropped      map[position]bool
	changed      map[int]bool           // entries whose blocks must be rewritten
	placeholders map[int]string         // placeholders to put before entries
	renames      map[int]string         // new ids of entries
	fields       map[position]fieldEdit // new ids of calls and results
	err          error
}

// A fieldEdit sets one string member of a block.
type fieldEdit struct{ field, value string }

// applyFixes returns the text of t with the findings repaired.
func (t *Transcript) applyFixes(findings []Finding) (string, error) {
	r := repairer{
		entries: append([]entry(nil), t.entries...),
		dropped: map[position]bool{}, changed: map[int]bool{},
		placeholders: map[int]string{}, renames: map[int]string{}, fields: map[position]fieldEdit{},
	}
	for _, f := range findings {
		f.fix(&r)
	}
	r.applyRenames()

	var parts []string
	for i := range r.entries {
		e := &r.entries[i]
		if placeholder := r.placeholders[i]; placeholder != "" {
			parts = append(parts, placeholder+t.getLineEnding())
		}
		if r.changed[i] {
			r.rewriteEntry(i)
		}
		if e.json != "" {
			parts = append(parts, e.before+e.json+e.after)
		}
	}
	return t.prefix + strings.Join(parts, t.separator) + t.suffix, r.err
}

// getLineEnding returns the line ending of the first entry.
func (t *Transcript) getLineEnding() string {
	if strings.HasSuffix(t.entries[0].after, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// removeEntry removes an entry to which nothing can refer.
func (r *repairer) removeEntry(i int) { r.entries[i].json = "" }

// dropBlocks marks blocks, or whole entries, for removal by rewriteEntry.
func (r *repairer) dropBlocks(positions ...position) {
	for _, p := range positions {
		r.dropped[p], r.changed[p.entry] = true, true
	}
}

// insertMissingParent supplies the parent of entry i, as a child of entry previous.
func (r *repairer) insertMissingParent(i, previous int) {
	parent := ""
	if previous != noEntry && r.entries[previous].kind != "session" {
		parent = cmp.Or(r.renames[previous], r.entries[previous].id)
	}
	r.placeholders[i] = formatPlaceholder(r.entries[i].parent, parent, &r.entries[i])
}

func (r *repairer) renameEntry(i int) { r.renames[i] = fmt.Sprintf("%s_%d", r.entries[i].id, i) }

// renameCall gives a call and its results a new, unique ID.
func (r *repairer) renameCall(id string, call position, results []position) {
	id = fmt.Sprintf("%s_%d", id, call.entry)
	r.fields[call], r.changed[call.entry] = fieldEdit{"id", id}, true
	for _, result := range results {
		r.fields[result], r.changed[result.entry] = fieldEdit{"tool_use_id", id}, true
	}
}

// applyRenames gives entries their new ids. A parent link means the latest
// entry of that id, so the links that follow a renamed entry change with it.
func (r *repairer) applyRenames() {
	latest := map[string]string{}
	for i := range r.entries {
		e := &r.entries[i]
		if e.json == "" {
			continue
		}
		if parent, renamed := latest[e.parent]; renamed {
			e.parent = parent
			e.json = r.editMember(e.json, nil, "parentId", quoteJSON(parent))
		}
		if id, renamed := r.renames[i]; renamed {
			latest[e.id] = id
			e.id = id
			e.json = r.editMember(e.json, nil, "id", quoteJSON(id))
		}
	}
}

// rewriteEntry applies the dropped blocks and new IDs within entry i.
func (r *repairer) rewriteEntry(i int) {
	e := &r.entries[i]
	var kept []string
	hasContent, calls := false, false
	for b, block := range e.blocks {
		if r.dropped[position{i, b}] {
			continue
		}
		raw := block.raw
		if s, ok := r.fields[position{i, b}]; ok {
			raw = r.editMember(raw, nil, s.field, quoteJSON(s.value))
		}
		kept = append(kept, raw)
		hasContent = hasContent || !isBlankText(block) && !strings.HasSuffix(block.getString("type"), "thinking")
	}
	for _, call := range e.calls {
		calls = calls || !r.dropped[position{i, call.block}]
	}

	switch {
	case hasContent && !r.dropped[position{i, wholeEntry}]:
		e.json = r.editMember(e.json, e.messagePath, "content", "["+strings.Join(kept, ",")+"]")
		if !calls && e.message.getString("stopReason") == "toolUse" {
			e.json = r.editMember(e.json, e.messagePath, "stopReason", `"stop"`)
		}
	case e.id != "" && e.hasParentField:
		e.json = formatPlaceholder(e.id, e.parent, e)
	default:
		e.json = ""
	}
}

// editMember calls setMember, and keeps the first error in the err field.
func (r *repairer) editMember(text string, parentPath []string, name, rawValue string) string {
	edited, err := setMember(text, parentPath, name, rawValue)
	r.err = cmp.Or(r.err, err)
	return edited
}

// formatPlaceholder returns an entry that only keeps the tree connected. It has
// the timestamp of the entry near.
func formatPlaceholder(id, parent string, near *entry) string {
	parentJSON := "null"
	if parent != "" {
		parentJSON = quoteJSON(parent)
	}
	return fmt.Sprintf(`{"type":"custom","customType":"sluice.repair","id":%s,"parentId":%s,"timestamp":%s}`,
		quoteJSON(id), parentJSON, quoteJSON(near.root.getString("timestamp")))
}
