package engine

import "bytes"

// secretPatterns match credentials that have a recognisable format.
var secretPatterns = []string{
	// Private keys.
	`-----BEGIN (?:[A-Z0-9]+ ){0,2}PRIVATE KEY(?: BLOCK)?-----`,
	`\bPuTTY-User-Key-File-\d: `,
	`\bAGE-SECRET-KEY-1[0-9A-Z]{58}`,

	// Clouds and hosting.
	`\b(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b`,
	`(?i)\baws_?secret_?access_?key["']?\s*[:=]\s*["']?[A-Za-z0-9/+]{40}`,
	`\b(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{60}`,
	`\bAIza[\w-]{35}`,
	`\bya29\.[\w-]{30,}`,
	`\bGOCSPX-[\w-]{28}`,
	`\b1//0[\w-]{60}`, // Google refresh tokens
	`\bAccountKey=[A-Za-z0-9+/]{86}==`,
	`\bSharedAccessKey=[A-Za-z0-9+/]{43}=`,
	`\b[\w~.]{3}\dQ~[\w~.-]{31}`, // Microsoft Entra client secrets
	`JQQJ99[A-Za-z0-9]{26}`,      // Azure DevOps and other Azure keys
	`\bLTAI[A-Za-z0-9]{20}\b`,    // Alibaba Cloud
	`\bdo[por]_v1_[0-9a-f]{64}`,
	`\bHRKU-[\w-]{36}`,                            // Heroku
	`\bfo1_[\w-]{43}|\bfm[12][ar]?_[\w+/]{100}`,   // Fly.io
	`\b(?:nf[pcou]|vc[pikar])_[A-Za-z0-9]{36}`,    // Netlify, Vercel
	`\bcf(?:k|ut|at)_[A-Za-z0-9]{40}`,             // Cloudflare
	`\bv1\.0-[0-9a-f]{24}-[0-9a-f]{64}`,           // Cloudflare origin CA
	`\btskey-[a-z]+-[A-Za-z0-9]+-[A-Za-z0-9]{20}`, // Tailscale
	`\.atlasv1\.[\w-]{60}`,                        // Terraform
	`\bpul-[0-9a-f]{40}`,                          // Pulumi
	`\bsha256~[\w-]{43}`,                          // OpenShift

	// Forges, registries and CI.
	`\bgh[pousr]_[A-Za-z0-9]{36}`,
	`\bgithub_pat_\w{60,}`,
	`\bgl(?:pat|dt|rt|cbt|ptt|ft|oas|imt|agent|soat|ffct)-[\w-]{20,}`,
	`\bGR1348941[\w-]{20}`,           // GitLab runners
	`\bAT(?:ATT3|CTT3|BB)[\w=-]{32}`, // Atlassian
	`\bnpm_[A-Za-z0-9]{36}\b`,
	`\bpypi-AgE[\w-]{50,}`,
	`\brubygems_[0-9a-f]{48}`,
	`\boy2[a-z0-9]{43}\b`, // NuGet
	`\bdckr_[op]at_[\w-]{27}`,
	`\b(?:AKCp|cmVmdGtu)[A-Za-z0-9]{56}`, // Artifactory
	`\bCCIPAT_\w{40}`,                    // CircleCI
	`\b(?:bkua|sq[uap])_[0-9a-f]{40}`,    // Buildkite, SonarQube

	// Secret stores.
	`\bhv[sbr]\.[\w-]{24,}`,
	`\bops_eyJ[A-Za-z0-9+/]{100}`, // 1Password
	`\bA3-[A-Z0-9]{6}-[A-Z0-9]{5,6}-?[A-Z0-9]{5,6}(?:-[A-Z0-9]{5}){3}\b`,
	`\bdp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?[A-Za-z0-9]{40}`, // Doppler

	// Models.
	`\bsk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}`,
	`\bsk-[A-Za-z0-9]{32,}`,
	`\b(?:hf|api_org)_[A-Za-z0-9]{34}\b`,
	`\b(?:pplx-|gsk_|xai-|csk-)[A-Za-z0-9]{48}`, // Perplexity, Groq, xAI, Cerebras
	`\br8_[A-Za-z0-9]{37}`,                      // Replicate
	`\b(?:nvapi-|pcsk_)[\w-]{60}`,               // NVIDIA, Pinecone
	`\blsv2_(?:pt|sk)_[0-9a-f]{32}`,             // LangSmith
	`\btvly-(?:dev-|prod-)?[A-Za-z0-9]{32}`,     // Tavily

	// Payments and shops.
	`\b[sr]k_(?:live|prod)_[A-Za-z0-9]{20,}`,
	`\bwhsec_[A-Za-z0-9+/]{32}`,
	`\bsq0(?:atp|csp)-[\w-]{22}`, // Square
	`\bshp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}`,

	// Chat and mail.
	`\b(?:xox[abceprs]|xapp-\d)-[A-Za-z0-9-]{10,}`,
	`\bhooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{43}`,
	`\bdiscord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60}`,
	`\b[MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27}`, // Discord bots
	`\b\d{8,10}:AA[\w-]{33}`,                         // Telegram bots
	`\bEAA[MC][A-Za-z0-9]{100}`,                      // Meta
	`\bSK[0-9a-f]{32}\b`,                             // Twilio
	`\bSG\.[\w-]{22}\.[\w-]{43}`,
	`\bkey-[0-9a-f]{32}\b|\b[0-9a-f]{32}-us\d\d?\b`, // Mailgun, Mailchimp
	`\bx(?:key|smtp)sib-[0-9a-f]{64}`,               // Brevo

	// Databases, monitoring and work tools.
	`\bdapi[0-9a-f]{32}`,                         // Databricks
	`\bsbp_[0-9a-f]{40}|\bsb_secret_[\w-]{31}`,   // Supabase
	`\bpscale_(?:tkn|pw|oauth)_[\w.-]{32}`,       // PlanetScale
	`\bglc_[A-Za-z0-9+/]{32}|\bglsa_\w{41}`,      // Grafana
	`\bsntry[su]_[A-Za-z0-9+/]{60}`,              // Sentry
	`\bNRAK-[A-Z0-9]{27}`,                        // New Relic
	`\bdt0c01\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{64}`, // Dynatrace
	`\bPMAK-[0-9a-f]{24}-[0-9a-f]{34}`,           // Postman
	`\blin_api_[A-Za-z0-9]{40}`,                  // Linear
	`\b(?:ntn_|secret_)[A-Za-z0-9]{43}`,          // Notion
	`\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}`,         // Airtable
	`\bfigd_[\w-]{40}`,                           // Figma
	`\bpat-(?:na|eu)\d-[0-9a-f-]{36}`,            // HubSpot

	// JSON web tokens, and passwords in URLs.
	`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`,
	`(?i)\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?|s?ftp|https?)://[^:/@\s]{0,64}:[^@/\s$<{*]{4,128}@`,
}

// placeholders identify the sample values that manuals show instead of a credential.
var placeholders = []string{"EXAMPLE", "xxxxxxxx", "XXXXXXXX", "/T00000000/B00000000/", ":password@", ":pass@", ":PASSWORD@"}

// isPlaceholder accepts a marker only where no whole credential fits before
// it, so that adding one to a real credential hides nothing.
func isPlaceholder(match []byte) bool {
	const minCredentialBytes = 20 // the shortest credential above
	for _, p := range placeholders {
		if offset := bytes.Index(match, []byte(p)); offset >= 0 && (offset < minCredentialBytes || p[0] == ':' || p[0] == '/') {
			return true
		}
	}
	return false
}
