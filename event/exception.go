package event

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// An Exception is an operator's statement that some signals are false alarms. It
// names either Content or Rule. Tool and Agent, if set, narrow it.
type Exception struct {
	ID string `json:"id,omitempty" yaml:"id"`
	// Content is the result of [HashContent] for a text that gives no signals.
	Content string `json:"content,omitempty" yaml:"content,omitempty"`
	// Rule is the id of a rule whose signals are ignored.
	Rule string `json:"rule,omitempty" yaml:"rule,omitempty"`
	// Tool is a name in any letter case, in which * matches any characters.
	Tool string `json:"tool,omitempty" yaml:"tool,omitempty"`
	// Agent is a name in any letter case.
	Agent string `json:"agent,omitempty" yaml:"agent,omitempty"`

	Reason  string    `json:"reason,omitempty" yaml:"reason,omitempty"`
	Created time.Time `json:"created,omitzero" yaml:"created,omitempty"`
	// Expires is when the exception stops applying; zero means never.
	Expires time.Time `json:"expires,omitzero" yaml:"expires,omitempty"`
}

// Validate returns an error unless x names exactly one content or one rule.
func (x *Exception) Validate() error {
	if (x.Content == "") == (x.Rule == "") {
		return errors.New("an exception must name either a content or a rule")
	}
	if x.Content != "" && (len(x.Content) != 2*contentHashBytes || strings.Trim(x.Content, "0123456789abcdef") != "") {
		return fmt.Errorf("content is %.80q: expected the %d hex digits of a decision's content", x.Content, 2*contentHashBytes)
	}
	return nil
}

// HasExpired reports whether x no longer applies at the time now.
func (x *Exception) HasExpired(now time.Time) bool {
	return !x.Expires.IsZero() && !now.Before(x.Expires)
}
