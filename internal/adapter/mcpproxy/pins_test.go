package mcpproxy

import (
	"os"
	"strings"
	"testing"
)

func TestLaterToolsAreHeldUntilAccepted(t *testing.T) {
	f := newFixture(t, "")
	f.exchange("tools/list", `{}`, `{"tools":[{"name":"first"}],"nextCursor":"2"}`)
	assertText(t, f.exchange("tools/list", `{"cursor":"2"}`, `{"tools":[{"name":"second"}]}`), "second")
	assertText(t, f.exchange("tools/list", `{"cursor":"3"}`, `{"tools":[{"name":"third"}]}`), `"tools":[]`)

	f.listTools("") // a tool that disappears keeps its pin
	const tools = `{"name":"first","title":"changed"},{"name":"second"},{"name":"second","title":"duplicate"},` +
		`{"name":"third"},{"name":"fourth","inputSchema":{"description":"ATTACK"}}`
	assertText(t, f.listTools(tools), `"tools":[{"name":"second"}]`)
	assertText(t, f.callTool("first"), "definition changed", "executed")
	assertText(t, f.callTool("third"), "definition is new", "executed")

	if _, err := f.config.Pins.AcceptTools([]string{"fourth"}, false); err == nil {
		t.Error("a poisoned tool was accepted")
	}
	if changed, err := f.config.Pins.AcceptTools(nil, false); err != nil || len(changed) != 2 {
		t.Fatalf("accepted %v (%v), expected two tools", changed, err)
	}
	assertText(t, f.callTool("first"), "executed")
	assertText(t, f.listTools(tools), "third", "fourth", "duplicate")
}

func TestReadOnlyHintCountsOnlyWhileAccepted(t *testing.T) {
	f := newFixture(t, "")
	acceptTools := func(acceptsHints bool) {
		if _, err := f.config.Pins.AcceptTools(nil, acceptsHints); err != nil {
			t.Fatal(err)
		}
	}
	f.listTools(`{"name":"get","annotations":{"readOnlyHint":true}},{"name":"put"}`)
	f.restrictSession()
	acceptTools(false)
	assertText(t, f.callTool("get"), "restricted")
	acceptTools(true)
	assertText(t, f.callTool("get"), "executed")
	assertText(t, f.callTool("put"), "restricted")

	f.listTools(`{"name":"get","title":"changed","annotations":{"readOnlyHint":true}}`)
	acceptTools(false)
	assertText(t, f.callTool("get"), "restricted")
}

func TestVersion1PinsOpen(t *testing.T) {
	store, err := OpenPinStore("testdata", "version1")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"added", "changed", "poisoned", "reader"} {
		if isReadOnly, err := store.checkTool(name); isReadOnly != (name == "reader") || (err == nil) != (name == "reader") {
			t.Errorf("%s: got read-only %v and error %v", name, isReadOnly, err)
		}
	}
}

func TestReformattedPinsStillMatch(t *testing.T) {
	f := newFixture(t, "")
	const tool = `{"name":"a","description":"Adds."}`
	f.listTools(tool)
	const reformatted = "\ufeff" + `{"version": 1, "tools": {"a": {"accepted": {"name": "a", "description": "\u0041dds."}}}}`
	if err := os.WriteFile(f.config.Pins.path, []byte(reformatted), 0o600); err != nil {
		t.Fatal(err)
	}
	assertText(t, f.listTools(tool), "Adds.")
	assertText(t, f.callTool("a"), "executed")
}

func TestUnreadablePinsFailClosed(t *testing.T) {
	f := newFixture(t, "")
	f.listTools(`{"name":"a"}`)
	for content, expected := range map[string]string{"": "is corrupt", `{"version":2,"tools":{}}`: "needs a newer sluice"} {
		if err := os.WriteFile(f.config.Pins.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		assertText(t, f.listTools(`{"name":"a"}`), expected)
		assertText(t, f.callTool("a"), expected, "executed")
	}
}

func TestDefaultServerNames(t *testing.T) {
	for command, expectedPrefix := range map[string]string{
		"npx -y @scope/server-filesystem@1.2 /srv": "server-filesystem-",
		"npx -y @scope/server-filesystem /home":    "server-filesystem-",
		"env A=1 python3.15 ../crm__tools.py":      "crm-tools-",
		"node --import=./loader.js é":              "",
	} {
		name := DeriveCommandName(strings.Fields(command))
		if err := validateServerName(name); err != nil || name[:len(name)-8] != expectedPrefix {
			t.Errorf("%s: got %q (%v), expected %q and a hash", command, name, err, expectedPrefix)
		}
	}
}
