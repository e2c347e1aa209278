package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"sluice/event"
	"sluice/internal/fileio"
)

// A Baseline is a set of fingerprints of accepted findings.
type Baseline map[string]bool

// LoadBaseline reads the findings of a report in JSON or SARIF.
func LoadBaseline(path string) (Baseline, error) {
	text, err := fileio.ReadLargeTextFile(path)
	if err != nil {
		return nil, err
	}
	var report struct {
		Findings []Finding  `json:"findings"`
		Runs     []sarifRun `json:"runs"`
	}
	err = json.Unmarshal([]byte(text), &report)
	if err == nil && report.Findings == nil && report.Runs == nil {
		err = errors.New(`it has neither "findings" nor "runs"`)
	}
	if err != nil {
		return nil, fmt.Errorf(`%s is not a report of "sluice check --output json" or "--output sarif": %w`, path, err)
	}
	baseline := Baseline{}
	for _, finding := range report.Findings {
		baseline[finding.Fingerprint] = true
	}
	for _, run := range report.Runs {
		for _, result := range run.Results {
			baseline[result.PartialFingerprints[fingerprintKey]] = true
		}
	}
	return baseline, nil
}

// maxRescans bounds the scans for one fingerprint.
const maxRescans = 16

// computeFingerprint hashes path, the action and every flagged line of s, so that only
// an edit to other lines keeps the result.
//
// A scan reports one match of each rule, which could hide a new attack behind an
// accepted one. So the flagged lines are removed and the rest is scanned again. If that
// does not end in a clean text, the rest is hashed too.
func (c *checker) computeFingerprint(path string, s scan) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %s\n", path, s.Action)
	var flagged [][]byte
	for range maxRescans {
		if len(s.Signals) == 0 {
			break
		}
		lines, rest := splitFlaggedLines(s)
		flagged = append(flagged, lines...)
		s = c.scanText(rest)
	}
	slices.SortFunc(flagged, bytes.Compare)
	if s.Action != event.Allow {
		flagged = append(flagged, s.text)
	}
	for _, text := range flagged {
		fmt.Fprintf(hash, "%x\n", sha256.Sum256(bytes.TrimSpace(text)))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// splitFlaggedLines returns the lines of s that a signal overlaps, and the other lines joined.
func splitFlaggedLines(s scan) (flagged [][]byte, rest []byte) {
	start := 0
	for line := range bytes.Lines(s.text) {
		end := start + len(line)
		if slices.ContainsFunc(s.Signals, func(signal event.Signal) bool { return signal.Start < end && signal.End > start }) {
			flagged = append(flagged, line)
		} else {
			rest = append(rest, line...)
		}
		start = end
	}
	return flagged, rest
}
