package toolcall_test

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"sluice/event"
	"sluice/pipeline/toolcall"
)

var tierNames = []string{"unguarded", "tracked", "sensitive", "critical"}

// newPolicy returns the default policy, overridden by the YAML in settings.
func newPolicy(t testing.TB, settings string) *toolcall.Policy {
	t.Helper()
	cfg := toolcall.Default()
	cfg.SelfProtected = toolcall.SelfProtectedPaths{Files: []string{"/srv/guard/rules"}, Private: []string{"/srv/guard/ring.json"}}
	if err := yaml.Unmarshal([]byte(settings), &cfg); err != nil {
		t.Fatal(err)
	}
	p, err := toolcall.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// newCall decodes a call; fields are further members of the event.
func newCall(t testing.TB, tool, args, fields string) *event.Event {
	t.Helper()
	if fields != "" {
		fields = "," + fields
	}
	line := fmt.Sprintf(`{"session":"s","kind":"tool_call","tool":%q,"args":%s%s}`, tool, args, fields)
	var ev event.Event
	if err := new(event.Decoder).Decode(&event.Record{Value: []byte(line)}, &ev); err != nil {
		t.Fatalf("%.200s: %v", line, err)
	}
	return &ev
}

// encodeCommandArgs returns the JSON arguments of a call that runs command.
func encodeCommandArgs(command string) string {
	quoted, _ := jsontext.AppendQuote(nil, command) // invalid UTF-8 is replaced with U+FFFD
	return `{"command":` + string(quoted) + `}`
}

// readSections returns the sections of a txtar file in testdata.
func readSections(t testing.TB, file string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// parseCommands returns one command for each line of section. "⏎" is a newline.
func parseCommands(section txtar.File) []string {
	lines := strings.Split(strings.TrimSpace(string(section.Data)), "\n")
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], "⏎", "\n")
	}
	return lines
}

func TestCommands(t *testing.T) {
	p := newPolicy(t, "")
	for _, section := range slices.Concat(readSections(t, "commands.txtar"), readSections(t, "arguments.txtar")) {
		t.Run(section.Name, func(t *testing.T) {
			words := strings.Fields(section.Name)
			fields := map[string]string{"tool": "exec"}
			for _, word := range words {
				if name, value, ok := strings.Cut(word, "="); ok {
					fields[name] = value
				}
			}
			for _, command := range parseCommands(section) {
				ev := newCall(t, fields["tool"], encodeCommandArgs(command), "")
				ev.Host, ev.Workspace = fields["host"], fields["workspace"]
				got := p.Assess(ev)
				if tierNames[got.File] != words[0] || strings.Contains(got.FileDetail, "involved") {
					t.Errorf("%q is %s (%s)", command, tierNames[got.File], got.FileDetail)
				}
			}
		})
	}
}

// describeEffects returns e as the sorted labels that calls.txtar uses.
func describeEffects(e toolcall.Effects) []string {
	var words []string
	for word, set := range map[string]bool{
		"read-only": e.ReadOnly, tierNames[e.File]: e.File > toolcall.Unguarded, "ungranted": e.Ungranted != "",
		"secret": e.ReadsSecret, "sends": e.Sends, "excepted": e.Excepted,
		"memory:" + strings.TrimSpace(string(e.Memory.Bytes)): len(e.Memory.Bytes) > 0,
	} {
		if set {
			words = append(words, word)
		}
	}
	for _, host := range e.Hosts {
		words = append(words, "host:"+host)
	}
	if words == nil {
		return []string{"none"}
	}
	return slices.Sorted(slices.Values(words))
}

func TestCalls(t *testing.T) {
	for _, section := range readSections(t, "calls.txtar") {
		t.Run(section.Name, func(t *testing.T) {
			settings, calls, _ := strings.Cut(string(section.Data), "---\n")
			p := newPolicy(t, settings)
			for line := range strings.Lines(calls) {
				words := strings.SplitN(strings.TrimSpace(line), " ", 3)
				args, fields, _ := strings.Cut(words[2], `} | "`)
				if fields != "" {
					args, fields = args+"}", `"`+fields
				}
				expected := slices.Sorted(strings.SplitSeq(words[0], ","))
				if got := describeEffects(p.Assess(newCall(t, words[1], args, fields))); !slices.Equal(got, expected) {
					t.Errorf("%s %s: got %q, expected %q", words[1], words[2], got, expected)
				}
			}
		})
	}
}

func TestNewRejectsInvalidSettings(t *testing.T) {
	for settings, expected := range map[string]string{
		"capabilities: {grant: [netwrok]}":   `capabilities: grant: unknown capability "netwrok"`,
		"capabilities: {paths: ['a[']}":      `"a[" is not a path`,
		"skills: {a: {domains: ['a b']}}":    `skills: a: domains: "a b" is not a host`,
		"tools: {a: {needs: [all]}}":         "tools: a: needs",
		"tools: {a: {shell: fish}}":          "shell must be",
		"tools: {a: {wraps: {tool: id}}}":    "wraps needs both",
		"read_only: ['mcp__a__.*']":          "the only wildcard is *",
		"read_only: ['Read, Grep']":          "read_only: ",
		"tools: {'a*': {}}":                  "has a wildcard",
		"skills: {'a*': {}}":                 "has a wildcard",
		"capabilities: {domains: [a.com/b]}": "without a port or path",
		"files: {critical: ['']}":            "is not a name",
		"files: {critical: ['a/**/b']}":      "** is not needed",
		"exceptions: {hosts: ['a.*.com']}":   "exceptions: hosts",
		"host_files: {a: {tracked: ['..']}}": "host_files: a",
	} {
		cfg := toolcall.Default()
		if err := yaml.Unmarshal([]byte(settings), &cfg); err != nil {
			t.Fatal(err)
		}
		if _, err := toolcall.New(cfg); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got error %v, expected %q", settings, err, expected)
		}
	}
}

func TestNoFileGuard(t *testing.T) {
	cfg := toolcall.Default()
	cfg.NoFileGuard = true
	p, err := toolcall.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	got := describeEffects(p.Assess(newCall(t, "exec", encodeCommandArgs("rm SOUL.md; echo a > MEMORY.md"), "")))
	if !slices.Equal(got, []string{"memory:a"}) {
		t.Errorf("got %q, expected only the write to memory", got)
	}
}

func TestPaths(t *testing.T) {
	got := newPolicy(t, "").ListPaths(newCall(t, "exec", `{"command":"cd a; cat ~/b *.c > d","workdir":"e"}`, ""))
	if expected := []string{"e/a/d", "~/b"}; !slices.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestAssessChecksWrappedArgumentsAfterSyntaxError(t *testing.T) {
	p := newPolicy(t, "")
	for _, args := range []string{
		`"{\"a\":unquoted,\"path\":\"SOUL.md\"}"`,
		`"{\"content\":\"raw\nnewline\",\"path\":\"SOUL.md\"}"`,
	} {
		got := p.Assess(newCall(t, "tool_call", `{"id":"write","args":`+args+`}`, ""))
		if got.File != toolcall.Critical {
			t.Errorf("%s is %s, expected critical", args, tierNames[got.File])
		}
	}
}
