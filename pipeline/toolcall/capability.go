package toolcall

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice/internal/pathname"
)

// Capability is a class of operations that a manifest can grant.
type Capability string

// The capabilities.
const (
	ReadFiles    Capability = "read_files"
	WriteFiles   Capability = "write_files"
	Network      Capability = "network"
	RunPrograms  Capability = "run_programs"
	SendMessages Capability = "send_messages"
	SpawnAgents  Capability = "spawn_agents"
	Secrets      Capability = "secrets"
)

// Manifest grants capabilities. What it does not grant is denied.
type Manifest struct {
	// Grant lists the granted capabilities.
	Grant []Capability `yaml:"grant"`
	// Paths, unless nil, are the only files and directories that may be read or
	// written. Relative paths are relative to the workspace.
	Paths []string `yaml:"paths"`
	// Domains, unless nil, are the only hosts that may be contacted, with their
	// subdomains.
	Domains []string `yaml:"domains"`
	// Tools names undescribed tools that may be called, as in a [NameSet].
	Tools []string `yaml:"tools"`
}

var allCapabilities = []Capability{ReadFiles, WriteFiles, Network, RunPrograms, SendMessages, SpawnAgents, Secrets}

// UnmarshalText stores name in lower case. It never fails; New rejects unknown
// capabilities.
func (c *Capability) UnmarshalText(name []byte) error {
	*c = Capability(bytes.ToLower(name))
	return nil
}

// validateCapabilities returns an error for the first unknown capability in
// list.
func validateCapabilities(list []Capability) error {
	for _, c := range list {
		if !slices.Contains(allCapabilities, c) {
			return fmt.Errorf("unknown capability %q; use one of %v", c, allCapabilities)
		}
	}
	return nil
}

// manifest is a validated Manifest with its domains and tools parsed.
type manifest struct {
	Manifest
	domains domainList
	tools   NameSet
}

// newManifest validates m. An error starts with the name of the invalid setting.
func newManifest(m Manifest) (*manifest, error) {
	if err := validateCapabilities(m.Grant); err != nil {
		return nil, fmt.Errorf("grant: %w", err)
	}
	for _, p := range m.Paths {
		if p == "" || !doublestar.ValidatePattern(normalizeAllowedPath(p)) {
			return nil, fmt.Errorf("paths: %q is not a path or a pattern", p)
		}
	}
	d, err := parseDomainList(m.Domains)
	if err != nil {
		return nil, fmt.Errorf("domains: %w", err)
	}
	tools, err := NewNameSet(m.Tools)
	if err != nil {
		return nil, fmt.Errorf("tools: %w", err)
	}
	return &manifest{m, d, tools}, nil
}

// normalizeAllowedPath returns the canonical form of p for allow lists. Unlike
// pathname.Fold, it keeps two paths distinct if any file system does.
func normalizeAllowedPath(p string) string {
	if pathname.IsAbs(p) && len(p) > 1 && p[1] == ':' { // Windows ignores case
		p = strings.ToLower(p)
	}
	return pathname.Clean(p)
}

// allowsPath reports whether p is at or below one of m.Paths, whose relative
// entries are resolved against workspace. A nil list allows every path.
func (m *manifest) allowsPath(p, workspace string) bool {
	if m.Paths == nil {
		return true
	}
	// In some shells ".*" matches "..".
	if pathname.IsUnknown(p) || strings.Contains(p, "/."+pathname.AnySequence) {
		return false
	}
	p = pathname.UnmarkWildcards(normalizeAllowedPath(p))
	return slices.ContainsFunc(m.Paths, func(allowed string) bool {
		rest, ok := p, true
		if !pathname.IsAbs(allowed) {
			allowed = pathname.Join(workspace, allowed)
			// Wildcard characters in the workspace's path are literal.
			if inner, within := pathname.CutDirectory(normalizeAllowedPath(allowed), normalizeAllowedPath(workspace)); within {
				rest, ok = pathname.CutDirectory(p, normalizeAllowedPath(workspace))
				allowed = "/" + inner
			}
		}
		return ok && doublestar.MatchUnvalidated(strings.TrimSuffix(normalizeAllowedPath(allowed), "/")+"/**", rest+"/")
	})
}

// requireCapability records a denial unless every manifest grants c.
func (a *assessment) requireCapability(c Capability) {
	for _, m := range a.manifests {
		if m != nil && !slices.Contains(m.Grant, c) {
			a.recordUngranted("the call needs the capability " + string(c))
		}
	}
}

// requireTool records a denial unless every manifest lists the undescribed tool
// name.
func (a *assessment) requireTool(name string) {
	for _, m := range a.manifests {
		if m != nil && !m.tools.Contains(name) {
			a.recordUngranted("the tool is neither described in the settings nor named in the manifest")
		}
	}
}

// requirePath records a denial unless every manifest allows the path p.
func (a *assessment) requirePath(p string) {
	for _, m := range a.manifests {
		if m != nil && !m.allowsPath(p, a.workspace) {
			a.recordUngranted("a path is not among the allowed paths")
		}
	}
}

// requireHost records a denial unless every manifest grants network access to
// host.
func (a *assessment) requireHost(host string) {
	a.requireCapability(Network)
	for _, m := range a.manifests {
		if m != nil && m.Domains != nil && !m.domains.containsHost(host) {
			a.recordUngranted("a host is not among the allowed domains")
		}
	}
}

// recordUngranted sets Ungranted to reason, unless it is already set.
func (a *assessment) recordUngranted(reason string) {
	if a.Ungranted == "" {
		a.Ungranted, a.subjects.ungranted = reason, a.subject
	}
}
