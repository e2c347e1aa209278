package pipeline

import (
	"bytes"

	"sluice/engine"
	"sluice/event"
	"sluice/gate"
)

// inspectReply fills f for an assistant message, with the destinations that a
// chat client would fetch to display it.
func (in *inspector) inspectReply(policy *compiledPolicy, f *gate.Findings) {
	f.Canary = in.scanText(policy, event.AssistantMessage, in.event.Text, engine.Canaries).Canary
	if !in.tracksTaint(policy) {
		return
	}
	for i, part := range in.event.Text.Parts() {
		sources := appendHTMLSources(appendMarkdownSources(nil, part), part)
		if len(sources) == 0 {
			continue
		}
		// Markdown removes a backslash, and a browser reads it as a slash.
		if bytes.IndexByte(sources, '\\') >= 0 {
			sources = append(sources, bytes.ReplaceAll(sources, []byte(`\`), nil)...)
		}
		for destination := range in.scanner.Destinations(event.Text{Bytes: sources}) {
			if destination.Kind() == event.DestinationURL && !policy.calls.IsExceptedHost(destination.Host()) {
				destination.Part = i
				in.addDestination(f, destination)
			}
		}
	}
}

// appendSource appends source to dst as a paragraph.
func appendSource(dst, source []byte) []byte { return append(append(dst, source...), "\n\n"...) }

// appendMarkdownSources appends the URL of each Markdown image in text to dst.
// Renderers differ, so it over-approximates: if an image's syntax is not simple,
// every link target and definition in text counts.
func appendMarkdownSources(dst, text []byte) []byte {
	if !bytes.Contains(text, []byte("![")) {
		return dst
	}
	dst, labels, isSimple := appendInlineImages(dst, text)
	if !isSimple {
		dst = appendLinkTargets(dst, text, "](", nil)
		labels = nil
	}
	return appendLinkTargets(dst, text, "]:", labels)
}

// appendInlineImages appends the target of each inline image in text, and returns
// the labels that images may refer to. It stops at an image that contains other
// markup, for which isSimple is false.
func appendInlineImages(dst, text []byte) (sources []byte, labels map[string]bool, isSimple bool) {
	labels = map[string]bool{}
	for _, rest, found := bytes.Cut(text, []byte("![")); found; _, rest, found = bytes.Cut(rest, []byte("![")) {
		var description, label, target []byte
		description, rest, _ = bytes.Cut(rest, []byte("]"))
		if inline, isInline := bytes.CutPrefix(rest, []byte("(")); isInline {
			target = parseLinkTarget(bytes.TrimLeft(inline, linkPadding))
		} else if reference, isReference := bytes.CutPrefix(bytes.TrimLeft(rest, " \n"), []byte("[")); isReference {
			label, _, _ = bytes.Cut(reference, []byte("]"))
		}
		if bytes.ContainsAny(description, "[`\\<") || bytes.ContainsAny(label, `[\`) || bytes.Contains(target, []byte("![")) {
			return dst, nil, false
		}
		dst = appendSource(dst, target)
		labels[normalizeLabel(description)], labels[normalizeLabel(label)] = true, true
	}
	return dst, labels, true
}

// appendLinkTargets appends the URL after each delimiter in text, if the label
// before it is in labels or labels is nil.
func appendLinkTargets(dst, text []byte, delimiter string, labels map[string]bool) []byte {
	for {
		before, rest, found := bytes.Cut(text, []byte(delimiter))
		if !found {
			return dst
		}
		text = bytes.TrimLeft(rest, linkPadding)
		if labels != nil && !labels[normalizeLabel(before[bytes.LastIndexByte(before, '[')+1:])] {
			continue
		}
		target := parseLinkTarget(text)
		dst = appendSource(dst, target)
		// Resuming at the last delimiter inside the target keeps the time linear.
		if i := bytes.LastIndex(target, []byte(delimiter)); i >= 0 {
			text, labels = text[i:], nil
		}
	}
}

// linkPadding may precede a link's target: whitespace and block quote markers.
const linkPadding = " \t\r\n>"

// parseLinkTarget returns the link target at the start of text.
func parseLinkTarget(text []byte) []byte {
	isBracketed := bytes.HasPrefix(text, []byte("<"))
	depth := 0
	for i, c := range text {
		switch isEscaped := i > 0 && text[i-1] == '\\'; {
		case c == '\n', isBracketed && c == '>' && !isEscaped, !isBracketed && c == ' ':
			return text[:i]
		case isBracketed || isEscaped:
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return text[:i]
		case c == ')':
			depth--
		}
	}
	return text
}

// normalizeLabel makes the labels equal that Markdown treats as one.
func normalizeLabel(label []byte) string {
	words := bytes.Fields(bytes.ReplaceAll(label, []byte(">"), nil)) // a label may span lines of a block quote
	return string(bytes.ToUpper(bytes.ToLower(bytes.Join(words, nil))))
}

// appendHTMLSources appends the attributes of each HTML tag in text that may load
// a resource, which is any but a plain link, and the content of style elements.
func appendHTMLSources(dst, text []byte) []byte {
	for _, rest, found := bytes.Cut(text, []byte("<")); found; _, rest, found = bytes.Cut(rest, []byte("<")) {
		nameLength := 0
		for nameLength < len(rest) && 'a' <= rest[nameLength]|0x20 && rest[nameLength]|0x20 <= 'z' {
			nameLength++
		}
		name, attributes := rest[:nameLength], rest[nameLength:]
		if bytes.EqualFold(name, []byte("style")) {
			return appendSource(dst, attributes)
		}
		if nameLength == 0 || len(attributes) == 0 || attributes[0] == ':' || attributes[0] == '>' { // not a tag, or an autolink
			continue
		}
		attributes, rest = cutTag(attributes)
		isPlainLink := bytes.EqualFold(name, []byte("a")) && !bytes.ContainsAny(attributes, "<(")
		if !isPlainLink && bytes.IndexByte(attributes, '=') >= 0 {
			dst = appendSource(dst, attributes)
		}
	}
	return dst
}

// cutTag splits text at the first closing angle bracket that is outside a quoted
// attribute value.
func cutTag(text []byte) (attributes, rest []byte) {
	var quote, lastToken byte
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '>':
			return text[:i], text[i:]
		case lastToken == '=' && (c == '"' || c == '\''):
			quote = c
		}
		if c > ' ' {
			lastToken = c
		}
	}
	return text, nil
}
