version: "2"

run:
  build-tags: [kafka, browser, openclaw, prometheus]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    # Imports run one way, as the table in docs/architecture.md says.
    depguard:
      rules:
        automata:
          list-mode: lax
          files: ["${base-path}/automata/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/automata, sluice/internal/libhs]
        seal:
          list-mode: lax
          files: ["${base-path}/seal/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/internal/fileio]
        event:
          list-mode: lax
          files: ["${base-path}/event/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/event]
        engine:
          list-mode: lax
          files: ["${base-path}/engine/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/automata, sluice/event, sluice/engine, sluice/internal/fileio/yamlfile, sluice/internal/pathname, sluice/internal/shell]
        gate:
          list-mode: lax
          files: ["${base-path}/gate/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/event]
        identity:
          list-mode: lax
          files: ["${base-path}/identity/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/engine, sluice/event, sluice/seal]
        pipeline:
          list-mode: lax
          files: ["${base-path}/pipeline/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/engine, sluice/event, sluice/gate, sluice/identity, sluice/pipeline/toolcall, sluice/seal, sluice/internal/fileio/yamlfile, sluice/internal/pathname, sluice/internal/shell]
        stream:
          list-mode: lax
          files: ["${base-path}/stream/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/api, sluice/event, sluice/gate, sluice/pipeline, sluice/stream, sluice/internal/fileio/boltfile, sluice/internal/fakebroker, sluice/internal/fileio]
        corpora:
          list-mode: lax
          files: ["${base-path}/corpora/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/event]
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/event]
        integrations:
          list-mode: lax
          files: ["${base-path}/integrations/**", "!$test"]
          deny: [{pkg: sluice/}]
          allow: [sluice/api, sluice/event, sluice/internal/fileio]
        internal:
          files: ["${base-path}/internal/**"]
          deny: [{pkg: sluice/bench}]
        no-services-in-the-core:
          files: ["${base-path}/{automata,event,engine,gate,identity,pipeline,seal}/**"]
          deny: [{pkg: github.com/twmb}, {pkg: github.com/segmentio}, {pkg: github.com/prometheus}]
        no-yaml-in-the-matcher:
          files: ["${base-path}/automata/**"]
          deny: [{pkg: go.yaml.in}]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sluice]
