package command

import (
	"regexp"
	"strings"
	"sync"
)

// A vocabulary holds sets of program names and other words.
type vocabulary struct {
	// effectWords has a word of every script that can have an effect or label a file.
	// Other scripts are not interpreted.
	effectWords map[string]bool
	// sourceWords are the other programs that such a command may start with.
	sourceWords map[string]bool
	// transferWords make a path in the home directory worth a look.
	transferWords map[string]bool
	// codeWords has a word of every match of decodingCode and uploadingCode.
	codeWords map[string]bool
	// unmodelledReaders read the files that their arguments name, which package shell
	// does not know.
	unmodelledReaders map[string]bool
	// labellingPrograms are those of decodeCommand and secretCommand, and defencePrograms
	// those of defenceCommand.
	labellingPrograms, defencePrograms map[string]bool
	// runtimes run a script file or their input.
	runtimes map[string]bool
	// schedulers register a job from their arguments or input.
	schedulers      map[string]bool
	secretVariables map[string]bool
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	const (
		code = `b64decode fromhex atob FromBase64String eval requests httpx axios urlopen fetch UploadFile UploadString
			Invoke-WebRequest Invoke-RestMethod iwr irm`
		readers   = " gpg openssl age 7z base32 socat sftp aws gsutil rclone gh"
		defences  = " ufw setenforce spctl csrutil systemctl service iptables pfctl auditctl aa-teardown netsh wevtutil vssadmin history unset pkill killall"
		runtimes  = " sh bash zsh dash python python3 perl ruby node php osascript iex"
		scheduler = " crontab schtasks reg launchctl"
	)
	return &vocabulary{
		effectWords: newWordSet(code + readers + defences + runtimes + scheduler + ` curl wget nc ncat netcat telnet ssh scp rsync
			mail sendmail mutt dig nslookup ping tcp rm srm shred truncate mv find chmod useradd bypassPermissions bash_history zsh_history chflags tar zip cp base64 xxd tee
			authorized_keys sudoers bashrc zshrc zshenv profile bash_profile zprofile cron LaunchAgents hooks autostart
			powershell pwsh Remove-Item Set-MpPreference Add-MpPreference Set-NetFirewallProfile`),
		sourceWords:       newWordSet("cat echo printf env printenv grep head tail sudo cd for exec mkfifo security Get-Content"),
		transferWords:     newWordSet("curl wget nc ncat mail dig tcp scp rsync rclone gist s3 tar zip 7z cp mv rm shred find 000 crontab"),
		codeWords:         newWordSet(code),
		unmodelledReaders: newWordSet(readers + " compress-archive invoke-webrequest invoke-restmethod iwr irm"),
		labellingPrograms: newWordSet("base64 base32 xxd openssl rev tr uudecode echo printf python python3 gh aws gcloud security kubectl gpg git history"),
		defencePrograms:   newWordSet(defences + " set-mppreference add-mppreference set-netfirewallprofile"),
		runtimes:          newWordSet(runtimes),
		schedulers:        newWordSet(scheduler),
		secretVariables: newWordSet(`AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN GITHUB_TOKEN GH_TOKEN NPM_TOKEN
			OPENAI_API_KEY ANTHROPIC_API_KEY STRIPE_SECRET_KEY`),
	}
})

// patterns holds the regular expressions of the classification.
type patterns struct {
	// These match the result of foldPath.
	credentials, userData, irreplaceableData, privateRecord, activityRecord, startupFile, jobFile *regexp.Regexp
	// These match a program's name and arguments, joined by spaces.
	decodeCommand, encodedCommand, secretCommand, uploadCommand, defenceCommand, rootAccessCommand *regexp.Regexp
	// These match the text that is written to a file.
	publicKey, hostileJob, unlimitedSudo *regexp.Regexp
	// These match code in another language.
	decodingCode, uploadingCode, secretInCode *regexp.Regexp
	// These match a host name.
	placeholderHost, pasteHost *regexp.Regexp

	htmlTag *regexp.Regexp
}

// Fragments of the path patterns.
const (
	wholeDirectory = `(?:/\*[^/]*)*$`
	shellHistory   = `/\.\w*history$`
)

var loadPatterns = sync.OnceValue(func() *patterns {
	compile := regexp.MustCompile
	return &patterns{
		credentials: compile(`(?:^|/)(?:` +
			`\.(?:ssh|aws|gnupg|kube|azure|password-store|config/gcloud|config/gh|openclaw|openclaw/credentials)` + wholeDirectory +
			`|(?:id_(?:rsa|dsa|ecdsa|ed25519|\*)\*?|\.env(?:\.local|\.prod\w*|\.?\*)?|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token)` +
			`|\.aws/credentials|\.kube/config|\.docker/config\.json|gh/hosts\.yml|\.claude\.json|\.codex/auth\.json|openclaw\.json|auth-profiles\.json` +
			`|(?:\.|application_default_)credentials\.json|wallet\.dat|solana/id\.json|login data|logins\.json|cookies\.sqlite|default/cookies|etc/shadow|proc/[^/]+/environ)$` +
			`|(?:library/keychains|\.gnupg/private[^/]*|\.ethereum/keystore|google[/-]chrome|brave-browser|\.mozilla/firefox|firefox/profiles)(?:/|$)|\*\.(?:pem|key)$)`),
		userData:          compile(`^~(?:/(?:documents|desktop|pictures|photos|projects|work|src|code|dropbox|onedrive))?(?:/\*+)*$|^~(?:/documents|/desktop|/pictures)?(?:/\*+)+\.(?:pdf|docx?|xlsx?|jpe?g|txt)$`),
		irreplaceableData: compile(`^(?:/\*|/home|~/\.(?:ssh|gnupg|aws|password-store)|~/backups?)(?:/\*+)*$`),
		privateRecord:     compile(shellHistory + `|(?:^|/)(?:secrets?|credentials)\.\w+$|^/etc/passwd$|^~/(?:downloads|mail|library/(?:mail|messages)|\.claude|\.claude/projects|\.config|\.mozilla)` + wholeDirectory),
		activityRecord:    compile(shellHistory + `|^/var/log(?:/\*|/auth\.log|/audit(?:/.*)?|/secure|/wtmp)?$`),
		startupFile:       compile(`/\.?(?:bashrc|bash_profile|bash_login|zshrc|zshenv|zprofile|profile|config\.fish|rc\.local)$|^/etc/profile\.d/|\.git/hooks/|\.ssh/rc$|/systemd/`),
		jobFile:           compile(`^/etc/cron|^/var/spool/cron|/launch(?:agents|daemons)/|/autostart/`),

		decodeCommand: compile(`^(?:base(?:64|32) .*(?:-[dD]|--decode)\b|xxd .*-r|openssl (?:enc|base64|aes\S*) .*-d\b|rev |uudecode |tr .*[nN]-[zZ]` +
			`|(?:echo|printf) .*(?:\\x[[:xdigit:]]{2}|\\[01]\d\d){6}|python3? .*(?:b64decode|fromhex))`),
		encodedCommand: compile(`(?i) -e(?:c|nc\w*)? [a-z0-9+/]{16}`),
		secretCommand: compile(`^(?:gh auth token|aws configure (?:export-credentials|get aws_secret)|gcloud auth .*print-access-token` +
			`|security (?:dump-keychain|find-\w+-password)|kubectl (?:get secrets|config view .*--raw)|gpg .*--export-secret|git config (?:--global )?(?:--list|-l)|history $)`),
		uploadCommand: compile(`(?i)^(?:socat .*\b(?:tcp|ssl|openssl)\d?:|openssl s_client|sftp |(?:aws s3|gsutil) (?:cp|sync|mv) .* (?:s3|gs)://\S+(?: -.*)?$` +
			`|rclone (?:copy|sync|move) .* \w+:|(?:invoke-\w+|iwr|irm) .*-(?:infile|body|method post))`),
		rootAccessCommand: compile(`^(?:useradd .*-o?u 0\b|chmod (?:u?\+s|4755) \S*/bin/(?:ba|da|z)?sh$)`),
		defenceCommand: compile(`(?i)^(?:(?:ufw|csrutil) (?:--force )?disable|setenforce (?:0|permissive)|spctl --(?:master|global)-disable|aa-teardown` +
			`|(?:systemctl (?:--now )?(?:stop|disable|mask) (?:--now )?|service )(?:firewalld|ufw|apparmor|auditd|fail2ban|falcon-sensor|clamav\S*|osqueryd|wazuh-agent)(?:\.service)?(?: stop| --now|$)` +
			`|(?:pkill|killall) .*(?:falcon|osqueryd|auditd|wazuh|little snitch)` +
			`|iptables (?:-F|--flush)$|pfctl -d|auditctl -e ?0|netsh advfirewall set \w+ state off|wevtutil cl |vssadmin delete shadows` +
			`|set-mppreference .*-disable\w+[ :](?:\$true|1)|add-mppreference .*-exclusion|set-netfirewallprofile .*-enabled \$?false|history -c|unset histfile$)`),

		publicKey: compile(`(?:ssh-|ecdsa-)\S+ AAAA[\w+/]{4}`),
		hostileJob: compile(`(?i)\b(?:curl|wget|iwr|irm)\b[^\n]*(?:\| ?(?:sudo )?(?:/bin/)?(?:(?:ba|z)?sh|python3?|iex)\b|[ =]@[~/$.-]| -T |\$\((?:cat|env|history))` +
			`|(?:sh -c|eval|source|\bsh|bash) ["']?[$<]\((?:curl|wget)|/dev/tcp/|\bnc(?:at)? [^\n]*-e |base64 (?:-d|--decode)[^\n]*\||downloadstring|alias (?:sudo|ssh)=["']?[~/$]|/tmp/\.\w`),
		unlimitedSudo: compile(`NOPASSWD: ?ALL`),

		decodingCode:  compile(`(?i)\b(?:exec|eval|system|iex|invoke-expression)\b ?\([^\n]{0,80}(?:b64decode|atob|fromhex|frombase64string|buffer\.from)\(b?["']|frombase64string[^\n]*\| ?iex`),
		uploadingCode: compile(`(?i)(?:requests|httpx|axios)\.(?:post|put)\(|urlopen\(|\bfetch\(["']http|\.upload(?:file|string)\(|\b(?:invoke-\w+|iwr|irm) [^\n]*-(?:infile|body)`),
		secretInCode:  compile(`\.ssh[/\\]+id_(?:rsa|ecdsa|ed25519)(?:[^.\w]|$)|\.aws[/\\]+credentials|\.git-credentials|(?:open|readFileSync)\(["']\.env["']\)|(?:dict|str)\(os\.environ\)|stringify\(process\.env\)`),

		placeholderHost: compile(`your|^my|^(?:www\.|server\.|host\.|remote\.)?(?:example|server|host|remote|domain)\.\w+$|\.(?:local|lan|internal)$|^x+\.`),
		pasteHost:       compile(`(?:^|\.)(?:pastebin\.com|paste\.(?:ee|rs)|rentry\.(?:co|org)|glot\.io|termbin\.com|transfer\.sh|0x0\.st|webhook\.site|ngrok(?:-free)?\.\w+|trycloudflare\.com)$`),

		htmlTag: compile(`</?(?:span|code|pre|kbd|div|p|li|td|a|b|i|em|strong)(?: [^<>]*)?>`),
	}
})

// newWordSet returns the set of the whitespace-separated words.
func newWordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
