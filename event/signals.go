package event

import (
	"fmt"
	"strconv"
)

// Limits on the signals that a sender adds to an event.
const (
	MaxSignals         = 64
	maxSignalNameBytes = 128 // of a rule or category
)

// The indices of signalKeys.
const (
	signalRule = iota + 1
	signalCategory
	signalConfidence
)

var signalKeys = [...]string{signalRule: "rule", signalCategory: "category", signalConfidence: "confidence"}

const invalidSignalsDetail = `"signals" must be an array of objects, each with a string "rule" and a number "confidence"`

// decodeSignals parses and validates the member "signals", an array or null.
func (d *Decoder) decodeSignals(array []byte) (signals []Signal) {
	d.reset(array)
	if d.acceptLiteral("null") {
		return nil
	}
	if d.peekByte() != '[' {
		d.setError(ReasonMalformed, invalidSignalsDetail)
	}
	for more := d.enterContainer('[', ']'); more && len(signals) <= MaxSignals; more = d.nextElement(']') {
		signals = append(signals, d.decodeSignal())
	}
	if d.err == nil {
		d.err = validateSignals(signals)
	}
	return signals
}

// decodeSignal parses one element of "signals", and ignores its unknown keys.
func (d *Decoder) decodeSignal() (s Signal) {
	if d.peekByte() != '{' {
		d.setError(ReasonMalformed, invalidSignalsDetail)
	}
	var seen [len(signalKeys)]bool
	for more := d.enterContainer('{', '}'); more; more = d.nextElement('}') {
		key := signalKeyIndex.lookup(d.parseKey())
		switch first := d.peekByte(); {
		case key == 0:
			d.skipValue()
		case seen[key]:
			d.setError(ReasonMalformed, "a signal's key %q is repeated", signalKeys[key])
		case key == signalRule && first == '"':
			s.Rule = string(d.parseName())
		case key == signalCategory && first == '"':
			s.Category = string(d.parseName())
		case key == signalConfidence && startsNumber(first):
			// On overflow ParseFloat returns an infinity, which validateSignals rejects.
			s.Confidence, _ = strconv.ParseFloat(string(d.parseNumber()), 64)
		case key != signalCategory || !d.acceptLiteral("null"):
			d.setError(ReasonMalformed, invalidSignalsDetail)
		}
		seen[key] = true
	}
	if !seen[signalConfidence] {
		d.setError(ReasonMalformed, invalidSignalsDetail)
	}
	return s
}

// validateSignals returns an error if a sender's signals exceed a limit or are
// out of range.
func validateSignals(signals []Signal) *DecodeError {
	if len(signals) > MaxSignals {
		return &DecodeError{ReasonTooLarge, fmt.Sprintf(`"signals" has more than %d elements`, MaxSignals)}
	}
	for i, s := range signals {
		switch {
		case s.Rule == "":
			return &DecodeError{ReasonMalformed, fmt.Sprintf(`signals[%d] needs "rule"`, i)}
		case max(len(s.Rule), len(s.Category)) > maxSignalNameBytes:
			return &DecodeError{ReasonTooLarge, fmt.Sprintf("signals[%d] has a rule or category of more than %d bytes", i, maxSignalNameBytes)}
		case !(s.Confidence >= 0 && s.Confidence <= 1):
			return &DecodeError{ReasonMalformed, fmt.Sprintf("signals[%d].confidence must be from 0 to 1", i)}
		}
	}
	return nil
}
