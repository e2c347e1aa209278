package transcript

import (
	"strings"
	"testing"
)

func TestMessageListUsesTheConversationReader(t *testing.T) {
	const messages = `[
{"role":"assistant","content":[{"type":"mcp_tool_use","id":"m","server_name":"desk","name":"web_search","input":{}},{"type":"mcp_tool_result","tool_use_id":"m","content":"page"}]},
{"role":"user","content":[{"type":"search_result","title":"heading"}]}]`
	var out strings.Builder
	if err := writeTranscript(t, messages).WriteEvents(&out); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{`"kind":"tool_result","tool":"mcp__desk__web_search","text":"page"`, `"kind":"tool_result","text":{"title":"heading"}`} {
		if !strings.Contains(out.String(), expected) {
			t.Errorf("the events lack %s:\n%s", expected, out.String())
		}
	}
}
