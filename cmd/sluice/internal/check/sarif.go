package check

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"sluice/engine/rules"
	"sluice/event"
)

const (
	sarifSchema    = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	fingerprintKey = "sluice/v1"
)

// An object is a JSON object of a SARIF log that is written and never read.
type object = map[string]any

type sarifRun struct {
	Tool        object        `json:"tool"`
	ColumnKind  string        `json:"columnKind"`
	Invocations []object      `json:"invocations"`
	Results     []sarifResult `json:"results"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	Level               string            `json:"level"`
	Message             object            `json:"message"`
	Locations           []object          `json:"locations"`
	PartialFingerprints map[string]string `json:"partialFingerprints"`
}

// BuildSARIF returns r as a SARIF 2.1.0 log, with a result for each signal. ruleList
// provides the descriptions, and version is the program's.
func (r *Report) BuildSARIF(ruleList []rules.Rule, version string) any {
	descriptions := map[string]string{string(event.ReasonCanary): "The document holds a canary token."}
	for _, rule := range ruleList {
		descriptions[rule.ID] = rule.Description
	}
	var (
		run                        = sarifRun{ColumnKind: "unicodeCodePoints"}
		descriptors, notifications []object
		isDescribed                = map[string]bool{}
	)
	for _, finding := range r.Findings {
		signals := finding.Signals
		if finding.Reason == event.ReasonCanary { // a canary has no signal and no position
			signals = append([]Signal{{Rule: string(finding.Reason), Confidence: 1, position: position{1, 1}, End: position{1, 1}}}, signals...)
		}
		for _, signal := range signals {
			description := cmp.Or(descriptions[signal.Rule], signal.Rule)
			if !isDescribed[signal.Rule] {
				isDescribed[signal.Rule] = true
				descriptors = append(descriptors, object{"id": signal.Rule, "shortDescription": object{"text": description}})
			}
			run.Results = append(run.Results, newSARIFResult(&finding, signal, description))
		}
	}
	for _, fileError := range r.Errors {
		notifications = append(notifications, object{
			"level": "error", "message": newSARIFMessage(fileError.String()),
			"locations": []object{{"physicalLocation": newPhysicalLocation(fileError.Path)}},
		})
	}
	run.Tool = object{"driver": object{"name": "Sluice", "version": version, "rules": descriptors}}
	run.Invocations = []object{{
		"executionSuccessful": len(r.Errors) == 0, "toolExecutionNotifications": notifications,
		"properties": object{"summary": r.Summary},
	}}
	return object{"$schema": sarifSchema, "version": "2.1.0", "runs": []sarifRun{run}}
}

func newSARIFResult(finding *Finding, signal Signal, description string) sarifResult {
	physical := newPhysicalLocation(finding.Path)
	physical["region"] = object{
		"startLine": signal.Line, "startColumn": signal.Column, "endLine": signal.End.Line, "endColumn": signal.End.Column,
	}
	location := object{"physicalLocation": physical}
	message := fmt.Sprintf("%s (confidence %.2f; the document's action is %s)", description, signal.Confidence, finding.Action)
	if signal.Path != "" {
		location["logicalLocations"] = []object{{"fullyQualifiedName": signal.Path, "name": cmp.Or(signal.Name, signal.Path)}}
		message += " at " + signal.formatLocation()
	}
	level := "warning"
	if finding.Action == event.Block {
		level = "error"
	}
	return sarifResult{signal.Rule, level, newSARIFMessage(message), []object{location}, map[string]string{fingerprintKey: finding.Fingerprint}}
}

// linkEscaper keeps a name from the document from forming an embedded link, [text](target).
var linkEscaper = strings.NewReplacer("](", "] (")

func newSARIFMessage(text string) object { return object{"text": linkEscaper.Replace(text)} }

// newPhysicalLocation returns a location whose URI is relative if path is.
func newPhysicalLocation(path string) object {
	uri := url.URL{Path: path}
	if filepath.IsAbs(path) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}
	}
	return object{"artifactLocation": object{"uri": uri.String()}}
}
