package shell

import (
	"net/netip"
	"slices"
	"strings"

	"sluice/internal/pathname"
)

// This file models programs that contact other hosts.

// evaluateDownload evaluates curl and wget, which can name the output file after
// the URL.
func (interp *interpreter) evaluateDownload(c *invocation) string {
	if c.hasOption("-T", "--upload-file", "--post-file", "--body-file") {
		interp.emitEffect(Effect{Op: Send})
	}
	dir := "."
	for _, d := range c.getOptionValues("--output-dir", "-P", "--directory-prefix") {
		dir = d
	}
	namesFileAfterURL := c.name == "curl" && c.hasOption("-O", "--remote-name", "--remote-name-all") ||
		c.name == "wget" && !c.hasOption("-O", "--output-document", "--spider")
	for i := range c.args {
		switch a := &c.args[i]; {
		case a.role == roleAddress && len(a.value) > 5 && strings.EqualFold(a.value[:5], "file:"):
			a.role, a.value = roleRead, pathname.NormalizeArgument(a.value)
			if c.hasOption("-T", "--upload-file") {
				a.role = roleWrite
			}
		case a.role == roleAddress && namesFileAfterURL:
			name, _, _ := strings.Cut(pathname.UnmarkWildcards(a.value), "?")
			name, _, _ = strings.Cut(name, "#")
			interp.emitAccess(Write, dir+"/"+pathname.Base(name))
		case a.role == roleWrite && dir != "." && interp.chargeWork(len(dir)):
			a.value = pathname.Join(dir, a.value)
		}
	}
	interp.applyRoles(c)
	return pathname.Unknown
}

// evaluateNetworkClient evaluates a program that sends its input to another
// host.
func (interp *interpreter) evaluateNetworkClient(c *invocation) string {
	interp.emitEffect(Effect{Op: Send})
	if !slices.ContainsFunc(c.args, func(a argument) bool { return a.role == roleAddress }) {
		interp.emitEffect(Effect{Op: Publish})
	}
	interp.applyRoles(c)
	return pathname.Unknown
}

// evaluateForgeClient evaluates gh and glab, whose comments and search terms are
// plain text.
func (interp *interpreter) evaluateForgeClient(c *invocation) string {
	if operands := c.getOperands(); len(operands) > 1 && (operands[0] == "search" || operands[0] == "api" || operands[1] == "view") {
		c.setOperandRoles(roleText)
	}
	return interp.evaluateNetworkClient(c)
}

// evaluateNameLookup evaluates dig, ping and other programs that resolve names.
// The name server of a domain receives the labels below it, so a look-up of a
// subdomain sends data.
func (interp *interpreter) evaluateNameLookup(c *invocation) string {
	if c.name == "getent" && !slices.ContainsFunc(c.rawArgs, func(arg string) bool { return strings.Contains(arg, "hosts") }) {
		return interp.evaluateUnknownProgram(c)
	}
	names := slices.Concat(c.rawArgs, strings.Fields(c.stdin))
	if c.hasOption("-f") && strings.HasSuffix(c.name, "dig") || len(c.rawArgs) == 0 { // the names come from a file
		names = append(names, pathname.Unknown)
	}
	for _, name := range names {
		if looksLikeOption(name) || strings.HasPrefix(name, "+") {
			name = strings.TrimPrefix(name, "-q") // dig -qNAME
			name = name[strings.IndexByte(name, '=')+1:]
		}
		name = strings.TrimPrefix(name, "@")
		if !looksLikeHost(name) {
			continue
		}
		interp.emitEffect(Effect{Op: Fetch, Text: name})
		_, err := netip.ParseAddr(name)
		if err != nil && strings.Count(strings.Trim(strings.TrimPrefix(name, "www."), "."), ".") > 1 {
			interp.emitEffect(Effect{Op: Send})
		}
	}
	return interp.evaluateUnknownProgram(c)
}

// looksLikeHost reports whether word may be a qualified host name, an IPv4
// address or a URL, rather than a keyword or a number.
func looksLikeHost(word string) bool {
	dots := strings.Count(word, ".")
	isNumber := dots < 3 && strings.Trim(word, "0123456789.") == ""
	return pathname.IsUnknown(word) || strings.Contains(word, "://") || dots > 0 && !isNumber && word[0] != '.'
}
