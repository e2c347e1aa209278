package client_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"sluice/event"
	"sluice/integrations/client"
)

// A protocolStep is one call of Judge, and the kinds of the events that it must post.
type protocolStep struct {
	Session   string       `json:"session"`
	Kind      event.Kind   `json:"kind"`
	Available bool         `json:"available"`
	Expected  []event.Kind `json:"expected"`
}

// The Node and Python clients run the same vectors.
func TestUnscannedProtocolVectors(t *testing.T) {
	data, err := os.ReadFile("../testdata/unscanned.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Name  string         `json:"name"`
		Steps []protocolStep `json:"steps"`
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("got %d vectors, error %v", len(vectors), err)
	}
	for _, vector := range vectors {
		t.Run(vector.Name, func(t *testing.T) {
			c := client.New("localhost", "token")
			for i, step := range vector.Steps {
				service := &recordingTransport{available: step.Available}
				c.HTTP.Transport = service
				_, err := c.Judge(t.Context(), client.Event{Session: step.Session, Kind: step.Kind, Agent: "main"})
				if (err == nil) != step.Available || !slices.Equal(service.kinds, step.Expected) {
					t.Errorf("step %d posted %v with error %v, expected %v", i, service.kinds, err, step.Expected)
				}
			}
		})
	}
}

// A recordingTransport responds in place of a service, and records the kind of each event.
type recordingTransport struct {
	available bool
	kinds     []event.Kind
}

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var posted client.Event
	if err := json.UnmarshalRead(request.Body, &posted); err != nil {
		return nil, err
	}
	if posted.Agent != "main" {
		return nil, fmt.Errorf("agent is %q, expected main", posted.Agent)
	}
	r.kinds = append(r.kinds, posted.Kind)
	response := httptest.NewRecorder()
	if !r.available {
		response.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprint(response, `{"action":"allow"}`)
	return response.Result(), nil
}
