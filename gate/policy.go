package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice/event"
)

// A Policy holds the settings that a decision depends on. Start from
// [DefaultPolicy].
type Policy struct {
	Mode Mode `yaml:"mode"`
	// MinConfidence is the minimum confidence of a signal that is reported.
	MinConfidence float64   `yaml:"min_confidence"`
	Threshold     Threshold `yaml:"threshold" envPrefix:"THRESHOLD_"`
	Suppress      Suppress  `yaml:"suppress" envPrefix:"SUPPRESS_"`
	// Monitor lists the rules whose signals are reported, but never block or trace.
	Monitor   Suppress  `yaml:"monitor" envPrefix:"MONITOR_"`
	Anomalies Anomalies `yaml:"anomalies" envPrefix:"ANOMALIES_"`
	Layers    Layers    `yaml:"layers" envPrefix:"LAYERS_"`
}

// A Threshold says which signals confirm an attack.
type Threshold struct {
	// Signals is the number of strong signals, from different rules, that confirm an attack.
	Signals int `yaml:"signals"`
	// Confidence is the minimum confidence of a strong signal.
	Confidence float64 `yaml:"confidence"`
	// Single is the minimum confidence at which one signal confirms an attack.
	Single float64 `yaml:"single"`
}

// Suppress lists the rule ids and categories whose signals do not count.
type Suppress struct {
	Rules      []string `yaml:"rules"`
	Categories []string `yaml:"categories"`
}

// Layers enables or disables each defence. Tracing is taint tracking of
// destinations.
type Layers struct {
	Signals      bool `yaml:"signals" json:"signals"`
	Classifier   bool `yaml:"classifier" json:"classifier"`
	Restriction  bool `yaml:"restriction" json:"restriction"`
	Tracing      bool `yaml:"tracing" json:"tracing"`
	Canaries     bool `yaml:"canaries" json:"canaries"`
	Secrets      bool `yaml:"secrets" json:"secrets"`
	Files        bool `yaml:"files" json:"files"`
	Memory       bool `yaml:"memory" json:"memory"`
	Capabilities bool `yaml:"capabilities" json:"capabilities"`
	Anomalies    bool `yaml:"anomalies" json:"anomalies"`
	PurposeGuard bool `yaml:"purpose_guard" json:"purpose_guard"`
	Seal         bool `yaml:"seal" json:"seal"`
}

// DefaultPolicy returns the policy that enforces every layer.
func DefaultPolicy() Policy {
	return Policy{
		Mode:          Enforce,
		MinConfidence: 0.5,
		Threshold:     Threshold{Signals: 3, Confidence: 0.8, Single: 0.95},
		Anomalies:     newDefaultAnomalies(),
		Layers: Layers{
			Signals: true, Classifier: true, Restriction: true, Tracing: true, Canaries: true, Secrets: true, Files: true,
			Memory: true, Capabilities: true, Anomalies: true, PurposeGuard: true, Seal: true,
		},
	}
}

// Validate returns an error that names the settings that are out of range.
func (p *Policy) Validate() error {
	checkConfidence := func(name string, confidence float64) error {
		if confidence >= 0 && confidence <= 1 {
			return nil
		}
		return fmt.Errorf("%s is %v: a confidence lies between 0 and 1", name, confidence)
	}
	if p.Threshold.Signals < 1 {
		return fmt.Errorf("threshold.signals is %d: it must be 1 or more", p.Threshold.Signals)
	}
	return errors.Join(
		checkConfidence("min_confidence", p.MinConfidence),
		checkConfidence("threshold.confidence", p.Threshold.Confidence),
		checkConfidence("threshold.single", p.Threshold.Single),
		p.Anomalies.validate(),
	)
}

// IsStrong reports whether s counts towards the threshold.
func (p *Policy) IsStrong(s event.Signal) bool {
	return s.Confidence >= min(p.Threshold.Confidence, p.Threshold.Single) && !p.Suppress.contains(s) && !p.Monitor.contains(s)
}

func (list *Suppress) contains(s event.Signal) bool {
	return slices.Contains(list.Rules, s.Rule) || slices.Contains(list.Categories, s.Category)
}

// ReachesThreshold reports whether signals, which must come from different rules,
// confirm an attack.
func (p *Policy) ReachesThreshold(signals []event.Signal) bool {
	strongCount := 0
	for _, s := range signals {
		if p.IsStrong(s) {
			strongCount++
			if strongCount >= p.Threshold.Signals || s.Confidence >= p.Threshold.Single {
				return true
			}
		}
	}
	return false
}

// applyThreshold returns the signals to report, and whether they confirm an
// attack. The strong signals of an attack are reported even below
// MinConfidence. It filters signals in place, and no two of them may come from
// the same rule.
func (p *Policy) applyThreshold(signals []event.Signal) (reported []event.Signal, isAttack bool) {
	isAttack = p.ReachesThreshold(signals)
	for i := range signals {
		signals[i].Monitor = p.Monitor.contains(signals[i])
	}
	return slices.DeleteFunc(signals, func(s event.Signal) bool {
		return p.Suppress.contains(s) || s.Confidence < p.MinConfidence && (!isAttack || !p.IsStrong(s))
	}), isAttack
}

// A Mode says whether hosts act on decisions.
type Mode string

// The modes. Decisions are the same in both.
const (
	Enforce Mode = "enforce"
	Monitor Mode = "monitor"
)

// UnmarshalText parses a mode's name, ignoring case.
func (m *Mode) UnmarshalText(name []byte) error {
	mode := Mode(strings.ToLower(string(name)))
	if mode != Enforce && mode != Monitor {
		return fmt.Errorf("mode is %q: it must be %s or %s", name, Enforce, Monitor)
	}
	*m = mode
	return nil
}
