package destination

import (
	"net/netip"
	"slices"
	"strings"
)

// A dotted word with no scheme or path is taintable only if it ends in one of
// commonTLDs, or in two letters that are not in ambiguousTLDs, which far more
// often end the name of a file or field.
var (
	commonTLDs = strings.Fields(`app biz blog cloud club com dev edu example fun gov icu info invalid live ltd net
		onion online org pro shop site space store tech test top vip website xyz`)
	ambiguousTLDs = strings.Fields(`am as at bz cc cs db do el em ex fs go gz hh hs id if in is it js kt ll lo md ml mk mm
		mo ms no ok on or os pb pc pl pm po ps py rb rc rs sh so st tf to ts up vb xz`)
)

// sharedSites are the domains that everybody uses, with all their subdomains:
// source hosts, package registries, and the largest providers of search, mail
// and reference.
var sharedSites = strings.Fields(`anaconda.org anthropic.com apache.org apple.com arxiv.org bing.com bitbucket.org
	codeberg.org crates.io debian.org docker.com docker.io docs.rs duckduckgo.com facebook.com gcr.io ghcr.io
	github.com githubusercontent.com gitlab.com gmail.com go.dev golang.org google.com googleapis.com hotmail.com
	huggingface.co icloud.com ietf.org kernel.org linkedin.com maven.org microsoft.com mozilla.org nodejs.org
	npmjs.com npmjs.org nuget.org openai.com outlook.com packagist.org proton.me pypi.org python.org
	pythonhosted.org quay.io reddit.com rubygems.org rust-lang.org sourceforge.net stackoverflow.com twitter.com
	ubuntu.com w3.org wikipedia.org x.com yahoo.com yarnpkg.com youtube.com`)

// sharedParents are shared themselves, but each subdomain has its own owner.
var sharedParents = strings.Fields(`amazonaws.com azurewebsites.net cloudfront.net github.io gitlab.io herokuapp.com
	netlify.app pages.dev readthedocs.io s3.amazonaws.com slack.com vercel.app workers.dev`)

// registryLabels are the second-level labels under a country code, as in co.uk.
var registryLabels = strings.Fields(`ac co com edu gov ne net or org`)

// isSharedHost reports whether tainting the whole host would deny ordinary
// work. canonical is a canonical URL with no path.
func isSharedHost(canonical string) bool {
	_, host, _ := strings.Cut(canonical, ":")
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	first, rest, _ := strings.Cut(host, ".")
	if host == "localhost" || strings.HasSuffix(host, ".localhost") || slices.Contains(sharedParents, host) ||
		len(rest) == 2 && slices.Contains(registryLabels, first) {
		return true
	}
	lastDot := max(strings.LastIndexByte(host, '.'), 0)
	site := host[strings.LastIndexByte(host[:lastDot], '.')+1:] // the last two labels
	return slices.Contains(sharedSites, site)
}
