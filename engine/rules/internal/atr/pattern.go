package atr

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// translateCondition returns a condition as a pattern of package regexp. The format's
// patterns are JavaScript's, and always ignore case.
func translateCondition(operator, value string) (string, error) {
	if value == "" {
		return "", errors.New("it has no value")
	}
	switch quoted := regexp.QuoteMeta(value); operator {
	case "contains":
		return "(?i)" + quoted, nil
	case "starts_with":
		return "(?i)^" + quoted, nil
	case "exact":
		return "^" + quoted + "$", nil
	case "regex":
	default:
		return "", fmt.Errorf("the operator %q is unknown", operator)
	}
	pattern := "(?i)" + javaScriptSyntax().ReplaceAllStringFunc(strings.TrimPrefix(value, "(?i)"), translateEscape)
	_, err := syntax.Parse(pattern, syntax.Perl)
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		return "", errors.New(describeSyntaxError(syntaxErr))
	}
	return pattern, err
}

// javaScriptSyntax matches what Go spells differently, and every other escape
// so that none is misread from its second byte.
var javaScriptSyntax = sync.OnceValue(func() *regexp.Regexp {
	const high, low = `\\u[dD][89abAB][[:xdigit:]]{2}`, `\\u[dD][c-fC-F][[:xdigit:]]{2}`
	return regexp.MustCompile(high + `(?:` + low + `|\[` + low + `-` + low + `\])|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]+\}|\\.|\[\^\]`)
})

func translateEscape(token string) string {
	parseCodeUnit := func(offset int) rune {
		r, _ := strconv.ParseUint(token[offset+2:offset+6], 16, 16) // javaScriptSyntax admits only digits
		return rune(r)
	}
	switch {
	case token == "[^]":
		return `[\s\S]`
	case len(token) < len(`\u{0}`) || token[1] != 'u':
		return token
	case token[2] == '{':
		return `\x` + token[2:]
	case len(token) == len(`\u0000`):
		return `\x{` + token[2:] + `}`
	case token[6] == '[':
		return fmt.Sprintf(`[\x{%X}-\x{%X}]`, utf16.DecodeRune(parseCodeUnit(0), parseCodeUnit(7)), utf16.DecodeRune(parseCodeUnit(0), parseCodeUnit(14)))
	}
	return fmt.Sprintf(`\x{%X}`, utf16.DecodeRune(parseCodeUnit(0), parseCodeUnit(6)))
}

func describeSyntaxError(err *syntax.Error) string {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(err.Expr, prefix) }
	switch {
	case hasPrefix("(?=") || hasPrefix("(?!"):
		return "it looks ahead"
	case hasPrefix("(?<=") || hasPrefix("(?<!"):
		return "it looks behind"
	case err.Code == syntax.ErrInvalidEscape && strings.ContainsAny(err.Expr, "123456789k"):
		return "it refers back to a group"
	case err.Code == syntax.ErrInvalidRepeatSize:
		return "it repeats something more than 1,000 times"
	}
	return string(err.Code)
}
