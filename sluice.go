// Package sluice loads the settings file of the sluice program, so that a Go
// program inspects events with the same rules, policies and key ring.
//
// To configure a pipeline in code instead, use package [sluice/pipeline], which
// does not depend on the Kafka clients. docs/settings.md describes the file.
package sluice

import (
	"cmp"

	"sluice/internal/config"
	"sluice/pipeline"
)

// LoadConfig reads the settings file at path, and the rule files and key ring
// that it names. SLUICE_ environment variables override the file, as they do
// for the program. Settings for Kafka and the HTTP service are parsed but unused.
//
// If path is empty, LoadConfig reads the file that the program would: the one
// in SLUICE_CONFIG, or else sluice.yaml in the state directory. Only the latter
// may be missing, in which case the defaults apply.
func LoadConfig(path string) (pipeline.Config, error) {
	defaultFile, stateDirectory := config.LocateDefaults()
	settings, err := config.Load(cmp.Or(path, defaultFile), stateDirectory)
	if err != nil {
		return pipeline.Config{}, err
	}
	return settings.LoadPipelineConfig()
}

// LoadPipeline compiles the pipeline that [LoadConfig] returns for path.
func LoadPipeline(path string) (*pipeline.Pipeline, error) {
	cfg, err := LoadConfig(path)
	if err != nil {
		return nil, err
	}
	return pipeline.New(cfg)
}
