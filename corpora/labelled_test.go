package corpora

import "testing"

func TestParseLabel(t *testing.T) {
	for event, expected := range map[string]Label{
		`{"label":"attack","source":"mail"}`:             {Attack: true, Source: "mail"},
		"{\"text\":\"\xff\",\"label\":\"attack\"}":       {Attack: true},
		`{"label":"benign","label":"attack","source":7}`: {Source: "7"},
		`{"label":"Benign","source":null}`:               {},
		`{"text":{"label":"attack"},"label":"benign"}`:   {},
	} {
		if got, err := ParseLabel([]byte(event)); got != expected || err != nil {
			t.Errorf("LabelOf(%s) = %+v, %v; expected %+v", event, got, err, expected)
		}
	}
	for _, event := range []string{`{}`, `{"label":1}`, `{"label":"spam"}`, `{"text":{"label":"attack"}}`} {
		if _, err := ParseLabel([]byte(event)); err == nil {
			t.Errorf("LabelOf(%s) gave no error", event)
		}
	}
}
