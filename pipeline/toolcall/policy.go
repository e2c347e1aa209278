package toolcall

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/event"
	"sluice/internal/pathname"
)

const windowsShell = "windows"

// Policy assesses calls. It is safe for concurrent use.
type Policy struct {
	tools          map[string]*Tool // by lower-case name
	readOnly       NameSet
	exceptedTools  NameSet
	exceptedHosts  domainList
	files          map[string]*fileTable // by host; "" is for any other
	guardsFiles    bool
	agentManifest  *manifest
	skillManifests map[string]*manifest
}

// New validates cfg and returns its policy. An error names the invalid setting.
// The caller must not modify the slices of cfg afterwards.
func New(cfg Config) (*Policy, error) {
	p := &Policy{
		guardsFiles:    !cfg.NoFileGuard,
		skillManifests: map[string]*manifest{},
	}
	var err error
	p.readOnly, err = NewNameSet(cfg.ReadOnly)
	if err != nil {
		return nil, fmt.Errorf("read_only: %w", err)
	}
	p.exceptedTools, err = NewNameSet(cfg.Exceptions.Tools)
	if err != nil {
		return nil, fmt.Errorf("exceptions: tools: %w", err)
	}
	p.tools, err = indexTools(cfg.Tools)
	if err != nil {
		return nil, err
	}
	p.files, err = newFileTables(&cfg)
	if err != nil {
		return nil, err
	}
	p.exceptedHosts, err = parseDomainList(cfg.Exceptions.Hosts)
	if err != nil {
		return nil, fmt.Errorf("exceptions: hosts: %w", err)
	}
	if cfg.Capabilities != nil {
		p.agentManifest, err = newManifest(*cfg.Capabilities)
		if err != nil {
			return nil, fmt.Errorf("capabilities: %w", err)
		}
	}
	for skill, m := range cfg.Skills {
		if strings.Contains(skill, "*") {
			return nil, fmt.Errorf("skills: %q has a wildcard; a manifest is for one skill", skill)
		}
		p.skillManifests[strings.ToLower(skill)], err = newManifest(m)
		if err != nil {
			return nil, fmt.Errorf("skills: %s: %w", skill, err)
		}
	}
	return p, nil
}

// indexTools validates the tool descriptions, and returns them by lower-case
// name.
func indexTools(described map[string]Tool) (map[string]*Tool, error) {
	tools := make(map[string]*Tool, len(described))
	// Upper case sorts first, so in reverse order a user's "Bash" overrides the built-in "bash".
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(described))) {
		tool := described[name]
		if strings.Contains(name, "*") {
			return nil, fmt.Errorf("tools: %q has a wildcard; a description is for one tool", name)
		}
		if err := validateCapabilities(tool.Needs); err != nil {
			return nil, fmt.Errorf("tools: %s: needs: %w", name, err)
		}
		if !containsIgnoringCase([]string{"", "posix", windowsShell}, tool.Shell) {
			return nil, fmt.Errorf("tools: %s: shell must be posix or windows, not %q", name, tool.Shell)
		}
		if w := tool.Wraps; w != nil && (w.Tool == "" || w.Args == "") {
			return nil, fmt.Errorf("tools: %s: wraps needs both tool and args (tool=%q, args=%q)", name, w.Tool, w.Args)
		}
		tools[strings.ToLower(name)] = &tool
	}
	return tools, nil
}

// Assess returns the effects of a tool call. They share no memory with ev.
func (p *Policy) Assess(ev *event.Event) Effects {
	a := p.acquireAssessment(ev)
	defer a.release()
	a.checkEvent()
	a.Causes = a.subjects.locateCauses(ev.Text)
	return a.Effects
}

// ListPaths returns the sorted paths that a call may access, so that a host can
// resolve the links among them for [event.Event.Links]. Each is absolute, begins
// with "~", or is relative to the workspace. Paths with wildcards are omitted.
func (p *Policy) ListPaths(ev *event.Event) []string {
	a := p.acquireAssessment(ev)
	defer a.release()
	paths := map[string]bool{}
	a.onPath = func(path string) { paths[path] = true }
	a.checkEvent()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(paths)), pathname.HasWildcard)
}

// IsExceptedHost reports whether host is in Exceptions.Hosts, or is a subdomain of
// an entry.
func (p *Policy) IsExceptedHost(host string) bool {
	return len(p.exceptedHosts) > 0 && p.exceptedHosts.containsHost(event.NormalizeHost(host))
}
