package transcript

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"
)

const (
	header = `{"type":"session","version":4,"id":"s1","cwd":"/w"}`
	user   = `{"role":"user","content":"go on"}`
	reply  = `{"role":"assistant","content":[{"type":"text","text":"done"}],"stopReason":"stop"}`
)

func formatCalls(stop string, ids ...string) string {
	blocks := make([]string, len(ids))
	for i, id := range ids {
		blocks[i] = fmt.Sprintf(`{"type":"toolCall","id":%q,"name":"read","arguments":{"path":"a"}}`, id)
	}
	return fmt.Sprintf(`{"role":"assistant","content":[%s],"stopReason":%q}`, strings.Join(blocks, ","), stop)
}

func formatResult(id string) string {
	return fmt.Sprintf(`{"role":"toolResult","toolCallId":%q,"toolName":"read","content":[{"type":"text","text":"é"}]}`, id)
}

func formatLine(id, parent, message string) string {
	return fmt.Sprintf(`{"type":"message", "id":%q,"parentId":%s,"message":%s}`, id, strings.Replace(fmt.Sprintf("%q", parent), `""`, "null", 1), message)
}

// formatTranscript writes messages as OpenClaw does. The message on line n has the id en.
func formatTranscript(messages ...string) string {
	text, parent := header+"\n", ""
	for i, m := range messages {
		id := fmt.Sprint("e", i+2)
		text, parent = text+formatLine(id, parent, m)+"\n", id
	}
	return text
}

func formatToolUse(id string) string {
	return fmt.Sprintf(`{"role":"assistant","content":[{"type":"tool_use","id":%q,"name":"read","input":{}}]}`, id)
}

func formatToolResult(id string) string {
	return fmt.Sprintf(`{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"x"}]}`, id)
}

func formatList(messages ...string) string { return "[" + strings.Join(messages, ",\n ") + "]\n" }

func listProblems(t *testing.T, text string) string {
	t.Helper()
	tr, err := parseTranscript("t", text)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := tr.Check()
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range findings {
		found = append(found, fmt.Sprintf("%d:%s", f.Line, f.Problem))
	}
	return strings.Join(found, " ")
}

var cases = []struct {
	name, text, expected string
	changed              []int // the lines that repair may touch
}{
	{"healthy", formatTranscript(user, formatCalls("toolUse", "a", "b"), formatResult("b"), formatResult("a"), reply), "", nil},
	{"a call still running", formatTranscript(user, formatCalls("toolUse", "a", "b"), formatResult("a")), "", nil},
	{"ids that repeat across turns", formatTranscript(user, formatCalls("toolUse", "a"), formatResult("a"), formatCalls("toolUse", "a"), formatResult("a")), "", nil},
	{"an aborted reply", formatTranscript(user, `{"role":"assistant","content":[{"type":"text","text":"I"}],"openclawAbort":{"aborted":true}}`, user), "", nil},
	{"a delivery record inside a turn", formatTranscript(user, formatCalls("toolUse", "a"), `{"role":"assistant","provider":"openclaw","content":"sent"}`, formatResult("a")), "", nil},
	{"branches", formatTranscript(user, formatCalls("toolUse", "a"), formatResult("a"), reply) + formatLine("x", "e3", formatResult("a")) + "\n", "", nil},
	{"orphan", formatTranscript(user, reply, formatResult("a"), user), "4:orphaned_result", []int{4}},
	{"orphan on a branch", formatTranscript(user, formatCalls("toolUse", "a"), formatResult("a")) + formatLine("x", "e2", formatResult("a")), "5:orphaned_result", []int{5}},
	{"displaced result", formatTranscript(user, formatCalls("toolUse", "a"), user, formatResult("a")), "3:unanswered_call 5:orphaned_result", []int{3, 5}},
	{"one of two unanswered", formatTranscript(user, formatCalls("toolUse", "a", "b"), formatResult("a"), user), "3:unanswered_call", []int{3}},
	{"aborted", formatTranscript(user, formatCalls("aborted", "a"), formatResult("a"), user), "3:aborted_call", []int{3, 4}},
	{"errored", formatTranscript(user, formatCalls("error", "a"), formatResult("a"), formatCalls("error"), user), "3:errored_call 5:empty_message", []int{3, 4, 5}},
	{"call twice", formatTranscript(user, formatCalls("toolUse", "a", "a"), formatResult("a"), reply), "3:duplicate_id", []int{3}},
	{"result twice", formatTranscript(user, formatCalls("toolUse", "a"), formatResult("a"), formatResult("a"), reply), "5:duplicate_id", []int{5}},
	{"line twice", formatTranscript(user, reply) + formatLine("e3", "e2", reply) + "\n" + formatLine("x", "e3", user), "4:duplicate_id", []int{4}},
	{"entry id twice", formatTranscript(user, reply) + formatLine("e2", "e3", user) + "\n" + formatLine("x", "e2", reply), "4:duplicate_id", []int{4, 5}},
	{"blank message", formatTranscript(`{"role":"user","content":[{"type":"text","text":" "}]}`, reply), "2:empty_message", []int{2}},
	{"cut line", formatTranscript(user) + `{"type":"message","id":"e3","par` + "\n" + formatLine("e4", "e3", user), "3:broken_line 4:missing_parent", []int{3}},
	{"cut last line", formatTranscript(user) + `{"type":"mess`, "3:broken_line", []int{3}},
	{"list", formatList(user, formatToolUse("a"), formatToolResult("a"), formatToolUse("b"), formatToolResult("b"), reply), "", nil},
	{"list with an orphan", formatList(user, reply, formatToolResult("a"), user), "3:orphaned_result", []int{3}},
	{"list with an unanswered call", formatList(user, formatToolUse("a"), user), "2:unanswered_call", []int{2}},
	{"list with a repeated id", formatList(user, formatToolUse("a"), formatToolResult("a"), formatToolUse("a"), formatToolResult("a"), reply), "4:duplicate_id", []int{4, 5}},
	{"request", "{\"model\":\"m\",\"messages\":\n" + formatList(user, `{"role":"assistant","content":[]}`, "7", user) + "}", "3:empty_message 4:broken_line", []int{3, 4}},
	{"bare lines", user + "\n" + formatToolResult("a") + "\n" + reply, "2:orphaned_result", []int{2}},
}

func TestCheckAndRepair(t *testing.T) {
	for _, c := range cases {
		for _, eol := range []string{"\n", "\r\n"} {
			t.Run(fmt.Sprintf("%s/%q", c.name, eol), func(t *testing.T) {
				text := strings.ReplaceAll(c.text, "\n", eol)
				if got := listProblems(t, text); got != c.expected {
					t.Fatalf("found %q, expected %q", got, c.expected)
				}
				repaired, _, err := repairText("t", text)
				if err != nil {
					t.Fatal(err)
				}
				if left := listProblems(t, repaired); left != "" {
					t.Errorf("repair left %s in\n%s", left, repaired)
				}
				rest := repaired
				for i, healthy := range slices.Collect(strings.Lines(text)) {
					if slices.Contains(c.changed, i+1) {
						continue
					}
					var found bool
					if _, rest, found = strings.Cut(rest, healthy); !found {
						t.Fatalf("line %d is not kept in\n%s", i+1, repaired)
					}
				}
			})
		}
	}
}

func TestRepairPreservesMessageText(t *testing.T) {
	said := `{"role":"assistant","content":[{"type":"text","text":"Let me look."}%s],"stopReason":%q}`
	got, _, err := repairText("t", byteOrderMark+formatTranscript(user, fmt.Sprintf(said, `,{"type":"toolCall","id":"a"}`, "toolUse"), user))
	if expected := byteOrderMark + formatTranscript(user, fmt.Sprintf(said, "", "stop"), user); got != expected || err != nil {
		t.Errorf("got %s, %v\nexpected %s", got, err, expected)
	}
}

func TestRepairRejectsUnsupportedFormats(t *testing.T) {
	for _, text := range []string{
		"notes\nmore notes\n",
		`{"kind":"tool_result","text":"x"}`,
		"[\n" + user + ",\n" + reply + "\n",
		formatList(user, `{"role":"assistant","content":null,"tool_calls":[]}`),
		`{"type":"user","parentUuid":null,"message":` + user + `}`,
		"\xff\xfe{\x00",
		`{"role":"user","text":"keep me"}` + "\n",
		`{"role":"user","parts":[{"text":"keep me"}]}` + "\n",
		`{"model":"x","messages":[` + "\n" + user + ",\n" + reply + "\n]",
	} {
		if got, _, err := repairText("t", text); err == nil {
			t.Errorf("%q was repaired to %q", text, got)
		}
	}
}

func writeTranscript(t *testing.T, text string) *Transcript {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s1.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	tr, err := parseTranscript(path, text)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestRepairRespectsHostLock(t *testing.T) {
	text := formatTranscript(user, formatResult("a"))
	for name, c := range map[string]struct {
		holder lockHolder
		taken  bool
	}{
		"live": {lockHolder{os.Getpid(), time.Now()}, false},
		"old":  {lockHolder{os.Getpid(), time.Now().Add(-time.Hour)}, true},
		"dead": {lockHolder{1<<31 - 2, time.Now()}, true},
	} {
		t.Run(name, func(t *testing.T) {
			tr := writeTranscript(t, text)
			holder, _ := json.Marshal(c.holder)
			if err := os.WriteFile(tr.Path+".lock", holder, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			backup, err := tr.Repair(ctx)
			after, _ := os.ReadFile(tr.Path)
			_, lockErr := os.Stat(tr.Path + ".lock")
			if (err == nil) != c.taken || (string(after) != text) != c.taken || (lockErr != nil) != c.taken {
				t.Fatalf("error %v, lock %v, file\n%s", err, lockErr, after)
			}
			if kept, _ := os.ReadFile(backup); c.taken && string(kept) != text {
				t.Errorf("the backup holds %q", kept)
			}
		})
	}
}

func TestReadsALiveStore(t *testing.T) {
	dir := t.TempDir()
	db, err := sqlite3.Open(filepath.Join(dir, storeName))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	encoder, _ := zstd.NewWriter(nil)
	err = db.Exec(fmt.Sprintf(`PRAGMA journal_mode=WAL;
		CREATE TABLE transcript_events(session_id, seq, event_json, event_zstd, PRIMARY KEY(session_id, seq));
		INSERT INTO transcript_events VALUES ('a', 0, '%s', NULL), ('b', 0, '%[1]s', NULL), ('b', 1, NULL, x'%x'), ('b', 2, NULL, x'00')`,
		header, encoder.EncodeAll([]byte(formatLine("e", "", formatResult("c"))), nil)))
	if err != nil {
		t.Fatal(err)
	}
	for session, expected := range map[string]string{"": "a b orphaned_result broken_line", "a": "a"} {
		var got []string
		for tr, err := range Read([]string{dir}, session) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, tr.Session)
			findings, _ := tr.Check()
			for _, f := range findings {
				got = append(got, string(f.Problem))
			}
			if _, err := tr.Repair(t.Context()); err == nil {
				t.Error("a store was repaired")
			}
		}
		if strings.Join(got, " ") != expected {
			t.Errorf("session %q: got %q, expected %q", session, got, expected)
		}
	}
}

func TestWriteEvents(t *testing.T) {
	peer := `{"role":"user","content":"hi","provenance":{"kind":"inter_session"}}`
	var out bytes.Buffer
	if err := writeTranscript(t, formatTranscript(peer, formatCalls("toolUse", "a"), formatResult("a"), reply)+"{").WriteEvents(&out); err != nil {
		t.Fatal(err)
	}
	expected := strings.ReplaceAll(`{"id":"2","session":"s1","kind":"user_message",…,"origin":"agent","text":"hi"}
{"id":"3","session":"s1","kind":"tool_call",…,"tool":"read","args":{"path":"a"}}
{"id":"4","session":"s1","kind":"tool_result",…,"tool":"read","text":[{"type":"text","text":"é"}]}
{"id":"5","session":"s1","kind":"assistant_message",…,"text":[{"type":"text","text":"done"}]}
{"id":"6","session":"s1","kind":"unscanned",…}
`, "…", `"host":"openclaw","workspace":"/w"`)
	if diff := cmp.Diff(expected, out.String()); diff != "" {
		t.Error(diff)
	}
}

// assertRepairConverges checks that whatever can be checked can be repaired, once and for all.
func assertRepairConverges(t *testing.T, text string) {
	t.Helper()
	tr, err := parseTranscript("t", text)
	if err != nil {
		return
	}
	if err := tr.WriteEvents(new(bytes.Buffer)); err != nil {
		t.Errorf("events of %q: %v", text, err)
	}
	repaired, _, err := repairText("t", text)
	if err != nil {
		if strings.HasPrefix(text, header+"\n") && strings.Contains(err.Error(), "too damaged") {
			t.Fatalf("%v:\n%s", err, text)
		}
		return
	}
	if again, findings, err := repairText("t", repaired); again != repaired || len(findings) > 0 || err != nil {
		t.Fatalf("a second repair of %q gave %q, %v", repaired, again, err)
	}
}

func TestRandomDamageIsRepaired(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	messages := []string{
		user, reply, formatCalls("toolUse", "a", "b"), formatCalls("error", "a"), formatCalls("toolUse", "a", "a"), formatCalls("error"),
		formatResult("a"), formatResult("b"), formatToolUse("a"), formatToolResult("a"), "{",
	}
	for range 1000 {
		text, picked := header+"\n", []string{}
		for range random.IntN(12) {
			message := messages[random.IntN(len(messages))]
			picked = append(picked, message)
			text += formatLine(fmt.Sprint(random.IntN(9)), fmt.Sprint(random.IntN(9)), message) + "\n"
		}
		for _, damaged := range []string{text, formatTranscript(picked...), formatList(picked...)} {
			assertRepairConverges(t, damaged)
		}
	}
}

func FuzzRepair(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(assertRepairConverges)
}
