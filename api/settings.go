package api

import (
	"encoding/base64"
	"encoding/json/v2"
)

// SettingsHeader holds the [NamedSettings] by which a request is evaluated.
const SettingsHeader = "Sluice-Settings"

// NamedSettings are the settings that an adapter names to the service of its
// state directory. They take precedence over the service's own file and variables.
type NamedSettings struct {
	// Key is [ServiceFile.SettingsKey]. It shows that the sender can read the state
	// directory's secrets, so the gateway's token alone cannot select settings.
	Key string `json:"key"`
	// Config is the settings file, or empty for the service's own.
	Config string `json:"config,omitempty"`
	// Variables holds SLUICE_ variables by name.
	Variables map[string]string `json:"variables,omitempty"`
	// Directory is the base of relative paths in Config and Variables.
	Directory string `json:"directory,omitempty"`
}

// IsEmpty reports whether s names neither a file nor a variable.
func (s NamedSettings) IsEmpty() bool { return s.Config == "" && len(s.Variables) == 0 }

// EncodeHeader returns s as the value of [SettingsHeader]: its JSON form in
// unpadded base64url. Equal settings have equal values. It fails for invalid UTF-8.
func (s NamedSettings) EncodeHeader() (string, error) {
	data, err := json.Marshal(s, json.Deterministic(true))
	return base64.RawURLEncoding.EncodeToString(data), err
}

// ParseSettingsHeader decodes the output of [NamedSettings.EncodeHeader].
func ParseSettingsHeader(value string) (settings NamedSettings, err error) {
	data, err := base64.RawURLEncoding.DecodeString(value)
	if err == nil {
		err = json.Unmarshal(data, &settings)
	}
	return settings, err
}
