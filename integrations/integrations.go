// Package integrations holds the source of the adapters that `sluice install`
// writes out.
package integrations

import "embed"

// Source has the OpenClaw plugin, and the Node client that it uses.
//
//go:embed openclaw/*.js openclaw/package.json openclaw/openclaw.plugin.json node/sluice.js
var Source embed.FS
