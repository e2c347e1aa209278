package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sluice/event"
	"sluice/gate"
)

func TestAgentLabelsAreBounded(t *testing.T) {
	m := New("test")
	m.ReserveAgentLabels([]string{"Configured"})
	countBlocks := func(isMonitor bool, agents ...string) {
		findings := make([]gate.Findings, len(agents))
		for i, agent := range agents {
			findings[i].Decision = event.Decision{Agent: agent, Action: event.Block, Monitor: isMonitor}
		}
		m.CountDecisions(make([]event.Record, len(agents)), findings)
	}
	countBlocks(true, "coder", "coder", "a whole sentence", "Coder", "\xff")
	for i := range 1000 {
		countBlocks(false, fmt.Sprint("agent", i))
	}
	countBlocks(false, "configured", "coder")

	response := httptest.NewRecorder()
	m.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, expected := range []string{
		`agent="coder",monitor="true"} 3`, `agent="coder",monitor="false"} 1`, `agent="configured",monitor="false"} 1`,
		`agent="(other)",monitor="true"} 2`, `agent="(other)",monitor="false"} 901`,
	} {
		if !strings.Contains(response.Body.String(), `sluice_agent_decisions_total{action="block",`+expected+"\n") {
			t.Errorf("no series has %s", expected)
		}
	}
}
