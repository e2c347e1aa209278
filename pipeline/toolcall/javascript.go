package toolcall

import (
	"slices"
	"strings"
)

// reflectiveNames lists the identifiers through which JavaScript can access a
// property that the source does not name, compile text, or reach the runtime.
var reflectiveNames = []string{
	"constructor", "prototype", "Object", "Reflect", "Proxy", "Function", "eval", "import", "require", "with", "class",
	"this", "globalThis", "arguments", "caller", "callee", "prepareStackTrace", "WebAssembly",
}

// isPlainScript reports whether the JavaScript in source only calls functions by
// name and passes data between them. OpenClaw's default executor is not a
// security boundary, so any other script might act without a tool call that the
// gate can see.
//
// It accepts a subset that is simple to tokenize: no regular
// expressions, division, block comments, interpolation or computed properties.
func isPlainScript(source string) bool {
	var recent [3]string // tokens, the latest first; a property keeps its dot
	var open []byte      // stack of unclosed brackets
	for source = strings.TrimLeft(source, scriptWhitespace); source != ""; source = strings.TrimLeft(source, scriptWhitespace) {
		token := readScriptToken(source)
		if token == "" {
			return false
		}
		source = source[len(token):]
		switch c := token[0]; {
		case c == '/':
			continue
		case c == '[' && !startsArrayLiteral(recent, open) && !isNumericIndex(source):
			return false
		case c == '(' || c == '[' || c == '{':
			open = append(open, c)
		case c == ')' || c == ']' || c == '}':
			open = open[:max(len(open)-1, 0)]
		case c == ':' && strings.ContainsAny(recent[0], `"'`):
			// A quoted key can name a property in a pattern.
			if key := recent[0][1 : len(recent[0])-1]; strings.Contains(key, `\`) || isReflective(key) {
				return false
			}
		case isReflective(token):
			return false
		case recent[0] == "." && isIdentifierRune(rune(c)):
			token = "." + token
		}
		recent = [3]string{token, recent[0], recent[1]}
	}
	return true
}

const scriptWhitespace = " \t\r\n"

// readScriptToken returns the first token of source, or "" if it is outside the
// subset that isPlainScript accepts.
func readScriptToken(source string) string {
	until := func(end func(rune) bool) string {
		if i := strings.IndexFunc(source, end); i >= 0 {
			return source[:i]
		}
		return source
	}
	switch c := source[0]; {
	case c == '"' || c == '\'' || c == '`':
		for i := 1; i < len(source) && (c != '`' || !strings.HasPrefix(source[i:], "${")); i++ {
			switch source[i] {
			case c:
				return source[:i+1]
			case '\\':
				i++
			}
		}
	case strings.HasPrefix(source, "//"):
		return until(func(r rune) bool { return strings.ContainsRune("\r\n\u2028\u2029", r) })
	case isIdentifierRune(rune(c)):
		return until(func(r rune) bool { return !isIdentifierRune(r) })
	case strings.HasPrefix(source, "<!--") || strings.HasPrefix(source, "-->"): // comments too
	case strings.IndexByte("()[]{}.,;:?=<>!&|+-*%", c) >= 0:
		return source[:1]
	}
	return ""
}

func isIdentifierRune(r rune) bool {
	return r == '_' || r == '$' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func isReflective(name string) bool {
	return strings.HasPrefix(name, "__") || slices.Contains(reflectiveNames, name)
}

// startsArrayLiteral reports whether "[" after the tokens in recent starts an
// array rather than a computed property. open is the stack of unclosed brackets.
func startsArrayLiteral(recent [3]string, open []byte) bool {
	switch recent[0] {
	case "=", "(", "[", ":", ">", "?", "|", "return", "const":
		return true
	case ",":
		return len(open) > 0 && open[len(open)-1] != '{'
	}
	return recent[0] == "of" && recent[2] == "const"
}

// isNumericIndex reports whether rest has only digits before the closing
// bracket.
func isNumericIndex(rest string) bool {
	return strings.HasPrefix(strings.TrimLeft(rest, "0123456789"), "]")
}
