package httpapi

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"sluice/api"
	"sluice/internal/service/metrics"
)

func TestNamedSettingsRequireTheKey(t *testing.T) {
	s := &server{Tokens: Tokens{"gateway", "operator"}, Local: api.ServiceFile{SettingsKey: "key"}, Metrics: metrics.New("test")}
	handler := s.requireGateway(func(http.ResponseWriter, *http.Request, callerRole) {})
	for key, expectedStatus := range map[string]int{"key": http.StatusOK, "gateway": http.StatusForbidden, "": http.StatusForbidden} {
		value, err := api.NamedSettings{Key: key, Variables: map[string]string{"SLUICE_MODE": "monitor"}}.EncodeHeader()
		if err != nil {
			t.Fatal(err)
		}
		request := httptest.NewRequest(http.MethodPost, "/v1/events", nil)
		request.Header.Set("Authorization", "Bearer gateway")
		request.Header.Set(api.SettingsHeader, value)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != expectedStatus {
			t.Errorf("key %q: got status %d, expected %d", key, response.Code, expectedStatus)
		}
	}
}
