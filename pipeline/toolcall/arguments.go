package toolcall

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// Arguments are parsed with gjson because it tolerates malformed JSON. The
// arguments of a wrapped call can arrive inside a string that the event decoder
// does not validate, and a host may repair what a strict parser rejects, so the
// members after a syntax error must be checked.

const (
	// maxArgumentDepth limits the search for arguments in nested objects and
	// arrays. No described tool takes one from a deeper level.
	maxArgumentDepth = 6
	// maxArguments limits the members of one call. A call with more is denied.
	maxArguments = 100_000
)

// parseArgumentObject returns v or, if v is a string, the JSON value that the
// string contains.
func parseArgumentObject(v gjson.Result) gjson.Result {
	if v.Type == gjson.String {
		return gjson.Parse(v.Str)
	}
	return v
}

// argument is one member of a call's arguments, at any depth. Hosts differ in
// which of two duplicate keys they use, and some ignore case, so every member is
// checked.
type argument struct {
	name       string
	value      gjson.Result
	isTopLevel bool // a member of the outermost object
}

// appendArguments appends the non-null members of v to all, in pre-order. It
// stops soon after all exceeds maxArguments.
func appendArguments(all []argument, v gjson.Result, depth int) []argument {
	if v.Type != gjson.JSON || depth > maxArgumentDepth {
		return all
	}
	v.ForEach(func(key, value gjson.Result) bool {
		if key.Type == gjson.String && value.Type != gjson.Null {
			all = append(all, argument{foldName(key.Str), value, depth == 0})
		}
		all = appendArguments(all, value, depth+1)
		return len(all) <= maxArguments
	})
	return all
}

// foldName replaces the Kelvin sign and the long s, which Go's JSON decoder
// matches to k and s, with ASCII letters.
func foldName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "\u212a", "K"), "\u017f", "S")
}

// iterateStrings yields the value if it is a string, or its string elements if
// it is an array.
func (a *argument) iterateStrings(yield func(string) bool) {
	if a.value.Type == gjson.String {
		yield(a.value.Str)
	} else if a.value.IsArray() {
		a.value.ForEach(func(_, item gjson.Result) bool { return item.Type != gjson.String || yield(item.Str) })
	}
}

// hasName reports whether the argument's name is in names, ignoring case.
func (a *argument) hasName(names []string) bool { return containsIgnoringCase(names, a.name) }

// isAction reports whether this is the argument that selects the action of tool.
func (a *argument) isAction(tool *Tool) bool {
	return a.isTopLevel && strings.EqualFold(a.name, cmp.Or(tool.Action, "action"))
}
