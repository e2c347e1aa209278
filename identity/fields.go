package identity

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sluice/event"
)

// An UnknownField is a member of a genome that [Parse] ignores.
type UnknownField struct {
	Path string // such as agent.descripton
	// Suggestion is the absent field that this one is a likely misspelling of, or "".
	Suggestion string
}

// ListUnknownFields returns the members of the genome in data, of its agent and
// of its genes that have no effect on the prompt. data must pass [Parse].
func ListUnknownFields(data []byte) []UnknownField {
	var genome struct {
		Agent    jsontext.Value   `json:"agent"`
		Germline []jsontext.Value `json:"germline"`
	}
	_ = json.Unmarshal(data, &genome, json.MatchCaseInsensitiveNames(true)) // Parse has accepted it
	unknown := listUnknownMembers(data, "", append(listFieldNames[Genome](), "seal", "identity_hash"))
	unknown = append(unknown, listUnknownMembers(genome.Agent, "agent.", listFieldNames[Agent]())...)
	for index, gene := range genome.Germline {
		unknown = append(unknown, listUnknownMembers(gene, fmt.Sprintf("germline[%d].", index), listFieldNames[event.Gene]())...)
	}
	return unknown
}

// listFieldNames returns the JSON names of the fields of the struct T.
func listFieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// listUnknownMembers returns the members of object that are not in knownNames.
func listUnknownMembers(object []byte, pathPrefix string, knownNames []string) (unknown []UnknownField) {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(object, &members) // any other value has no members
	names := slices.Sorted(maps.Keys(members))
	containsName := func(list []string, name string) bool {
		return slices.ContainsFunc(list, func(other string) bool { return foldName(other) == foldName(name) })
	}
	absentNames := slices.DeleteFunc(slices.Clone(knownNames), func(known string) bool { return containsName(names, known) })
	for _, name := range names {
		if containsName(knownNames, name) {
			continue
		}
		field := UnknownField{Path: pathPrefix + name}
		if index := slices.IndexFunc(absentNames, func(known string) bool { return isMisspelling(foldName(name), foldName(known)) }); index >= 0 {
			field.Suggestion = absentNames[index]
		}
		unknown = append(unknown, field)
	}
	return unknown
}

var delimiterRemover = strings.NewReplacer("_", "", "-", "")

// foldName normalizes name as [json.MatchCaseInsensitiveNames] does.
func foldName(name string) string { return delimiterRemover.Replace(strings.ToLower(name)) }

// isMisspelling reports whether name is one edit or transposition from known, or
// two edits if known is long.
func isMisspelling(name, known string) bool {
	const minLongName = 7
	if len(name) > 2*len(known) {
		return false
	}
	distance := levenshtein.ComputeDistance(name, known)
	hasSameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(name))), slices.Sorted(slices.Values([]byte(known))))
	return distance == 1 || distance == 2 && (hasSameLetters || len(known) >= minLongName)
}
