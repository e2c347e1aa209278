package api_test

import (
	"encoding/json/v2"
	"fmt"
	"log"

	"sluice/api"
)

func ExampleSession() {
	response := `{"session":"main","restricted":true,"cause":{"decision":{"action":"block","reason":"canary"}}}` // of GET /v1/session
	var session api.Session
	if err := json.Unmarshal([]byte(response), &session); err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Restricted, session.Cause.Decision.Reason)
	// Output: true canary
}
