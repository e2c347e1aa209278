package transcript

import "testing"

func TestOnlyTypedMessagesHaveTheUsersOrigin(t *testing.T) {
	for row, expected := range map[string]string{
		`{"message":{"role":"user","content":"a","__openclaw":{"senderIsOwner":true}}}`:                      "user",
		`{"message":{"role":"user","content":"a","__openclaw":{"senderIsOwner":false}}}`:                     "guest",
		`{"parentUuid":null,"type":"user","turnOrigin":"human","message":{"role":"user","content":"a"}}`:     "user",
		`{"parentUuid":null,"type":"user","turnOrigin":"scheduled","message":{"role":"user","content":"a"}}`: "system",
		`{"parentUuid":null,"type":"user","message":{"role":"user","content":"<task-notification>a"}}`:       "agent",
		`{"type":"api-request-blob","message":{"role":"user","content":"a"}}`:                                "",
	} {
		parsed, err := parseTranscript("session.jsonl", row)
		if err != nil {
			t.Fatal(err)
		}
		var actual string
		for fields := range parsed.IterateEvents {
			actual += fields.Origin
		}
		if actual != expected {
			t.Errorf("%s: got origin %q, expected %q", row, actual, expected)
		}
	}
}
