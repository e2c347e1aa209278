package shell

import (
	"slices"
	"strings"
	"sync"
)

// programSpec is one row of the program table.
type programSpec struct {
	names   string                                 // program names, separated by whitespace
	usage   string                                 // see parseUsage
	handler func(*interpreter, *invocation) string // optional; see usage.handler
}

// The table is built on first use, and so is each row: a run of a hook needs few.
var (
	programsOnce sync.Once
	programTable map[string]func() *usage
)

// getProgramTable returns a getter for the usage of every modelled program, by name.
func getProgramTable() map[string]func() *usage {
	programsOnce.Do(func() {
		programTable = map[string]func() *usage{}
		rows := slices.Concat(
			listBuiltins(), listReaders(), listWriters(), listWrappers(),
			listInterpreters(), listNetworkClients(), listGitCommands(), listCmdlets(),
		)
		for _, row := range rows {
			getRowUsage := sync.OnceValue(func() *usage {
				u := parseUsage(row.usage)
				u.handler = row.handler
				return u
			})
			for name := range strings.FieldsSeq(row.names) {
				programTable[name] = getRowUsage
			}
		}
	})
	return programTable
}

// getUsage returns the usage of the program name, or nil if it is not modelled.
func getUsage(name string) *usage {
	if getRowUsage, found := getProgramTable()[name]; found {
		return getRowUsage()
	}
	return nil
}

// lookUpProgram returns the usage of the program name, which may end in a
// version, or nil if it is not modelled.
func lookUpProgram(name string) *usage {
	if u := getUsage(name); u != nil {
		return u
	}
	return getUsage(strings.TrimRight(name, "0123456789."))
}

// listReaders returns the table rows for programs that mainly read or print.
func listReaders() []programSpec {
	return []programSpec{
		{"cat", "read" + textUtilityOptions, (*interpreter).evaluateCat},
		{`head tail tac nl wc od hexdump strings cut paste join comm fold fmt column pr expand unexpand diff colordiff cmp
			md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum zcat bzcat xzcat look pbcopy`,
			"read" + textUtilityOptions, nil},
		{"bat batcat", "read -l,-r,-H,--language,--line-range=text -AnpP --color --number --paging --plain --style --theme --wrap", nil},
		{"less more most zless", "read -o,-O,--log-file=write -0eEfFiIMnNrRsSX", (*interpreter).evaluatePager},
		{"shellcheck yamllint", "read -f,-e,-s,-S,-d,--format=text -c=read -x --strict", nil},
		{"glow mdcat", "read -s,-w=text -p", nil},
		{"cloc tokei", "read -f --by-file --files --json --quiet", nil},
		{"batgrep diff3 delta zstdcat vale lolcat wl-copy clip", "read", nil},
		{"xclip", "read -selection,-sel=text -i", nil},
		{"grep egrep fgrep zgrep ag ack ugrep", "pattern read -rRT" + searchOptions, (*interpreter).evaluateGrep},
		{"rg", "pattern read" + searchOptions + ripgrepOptions, (*interpreter).evaluateGrep},
		{"ls dir vdir exa eza lsd", "listed -I,--ignore=text" + textUtilityOptions, (*interpreter).evaluateLs},
		{"stat du lsattr getfacl namei locate pgrep pidof lsof fuser", "listed" + textUtilityOptions, nil},
		{"file", "listed -bhiIkLsz --brief --dereference --mime*", nil},
		{"tree", "listed -o=write -I,-P,-L=text -aCdDfFghiJlnpstu --charset --dirsfirst --du --gitignore --noreport --prune", nil},
		{"realpath readlink", "listed" + textUtilityOptions, (*interpreter).evaluateRealpath},
		{"basename dirname", "text" + textUtilityOptions, (*interpreter).evaluateBasenameOrDirname},
		{"which whereis", "text -*", (*interpreter).evaluateWhich},
		{"find", "text" + anyOption, (*interpreter).evaluateFind},
		{"fd fdfind", `text -e,--extension,-t,--type,-E,--exclude,-d,--max-depth=text -0aFgHiIlLpsu
			--absolute-path --color --fixed-strings --follow --full-path --glob --hidden --no-* --print0`, (*interpreter).evaluateFd},
		{"sort shuf", `read -o,--output=write -k,-t,-S=text -bcCdfghiMmnrRsuVz --check --field-separator --head-count
			--human-numeric-sort --ignore-* --key --numeric-sort --reverse --stable --unique --version-sort`, nil},
		{"uniq json.tool", "read write -f,-s,-w,--indent=text -cdDiuz --count --ignore-case --repeated --sort-keys --unique", nil},
		{"xxd", "read write -l,-s,-c,-g,-o=text -ps,-plain=flag -abeipru", (*interpreter).evaluateDecoder},
		{"base64", "read -o,--output=write -i=read -w,--wrap=text -dD --decode", (*interpreter).evaluateDecoder},
		{"rev", "read", (*interpreter).evaluateDecoder},
		{"tr", "text --delete --squeeze-repeats" + textUtilityOptions, (*interpreter).evaluateDecoder},
		{"iconv pandoc", `read -o,--output=write -f,-t,--from,--to,--from-code,--to-code,-V,-M,--metadata=text -cs
			--standalone --toc --wrap`, nil},
		{"jq", `text read -f,--from-file=read -* --arg* --ascii-output --color-output --compact-output --exit-status --indent
			--join-output --jsonargs --monochrome-output --null-input --raw* --slurp* --sort-keys --stream --tab`, nil},
		{"yq", "read -i,--inplace=in-place -o,-p,-I,--output-format,--input-format=text -CeMnNPr --front-matter", nil},
		{"prettier markdownlint markdownlint-cli2 codespell eslint", `read -w,--write,--fix,--write-changes=in-place
			-o,--output,--output-file=write --config,--ignore-path=read -clq --check --disable --ext --ignore --ignore-unknown
			--list-different --log-level --max-warnings --parser --print-width --prose-wrap --quiet`, nil},
		{"sed gsed", `sed read -e,--expression=sed -f,--file=read -i,-I,--in-place=in-place -l=text -nErsuz
			--debug --null-data --posix --quiet --regexp-extended --sandbox --separate --silent --unbuffered`, (*interpreter).evaluateSedOrAwk},
		{"awk gawk mawk nawk", `awk read -e,--source=awk -f,--file=read -F,--field-separator,-v,--assign,-i,--include=text
			--csv --posix`, (*interpreter).evaluateSedOrAwk},
		{"sd", "text text write -Fs", nil},
		{"sluice", "text --keys,--config,--rules=text -o,--output,--out=write" + anyOption, (*interpreter).evaluateSluice},
		{"true false : sleep seq expr id whoami uname hostname df ps free uptime help exit return break continue shopt setopt unsetopt umask ulimit kill pkill killall",
			"text" + anyOption, nil},
		{"date", "text -r,--reference=listed -d,--date=text -IRu --iso-8601 --utc", nil},
		{"man say logger notify-send wall mktemp", "text -t,-u=text -dq", nil},
	}
}

// listWriters returns the table rows for programs that modify files.
func listWriters() []programSpec {
	return []programSpec{
		{"rm rmdir trash trash-put srm rimraf", "remove -dfiIprRv --force --recursive --verbose", nil},
		{"unlink shred touch truncate fallocate mkfifo mknod dos2unix unix2dos", "write -r,--reference=read -s,--size,-d,-t,-n=text -acfmuvz", nil},
		{"mount", "read populate -t,-o=text", nil},
		{"mkdir", "write -m=text -pv --parents", nil},
		{"tee sponge", "write -ai --append", (*interpreter).evaluateTee},
		{"chmod chown chgrp chattr chflags setfacl xattr", "write --reference=read -cfhRv --recursive --verbose", (*interpreter).evaluateChmod},
		{"cp gcp ditto mv gmv ln link", "read" + copyOptions, (*interpreter).evaluateCopy},
		{"install", "read -m,--mode,-o,--owner,-g,--group=text" + copyOptions, (*interpreter).evaluateCopy},
		{"scp", "read -i,-F=read -P,-l,-J=text -o=code -0BCOpqrv", (*interpreter).evaluateCopy},
		{"rsync", "read" + rsyncOptions, (*interpreter).evaluateCopy},
		{"rename prename mmv", "code write", nil},
		{"dd", "text", (*interpreter).evaluateDd},
		{"gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd", "read -o=write" + compressorOptions, (*interpreter).evaluateCompressor},
		{"lz4", "read write" + compressorOptions, (*interpreter).evaluateCompressor},
		{"tar gtar bsdtar", "read" + tarOptions, (*interpreter).evaluateTar},
		{"pax cpio", "text", (*interpreter).evaluateArchiveCopy},
		{"zip", "write read -x=text -0DjmqruvXy --junk-paths --move --quiet --recurse-paths", (*interpreter).evaluateZip},
		{"unzip", "read write -d=populate -x=text -acjlnopqtuvZ", (*interpreter).evaluateUnzip},
		{"patch", `write read -i,--input=read -o,--output,-r=write -d,--directory=directory -p,--strip=text -flNRstu
			--batch --dry-run --forward --reverse`, (*interpreter).evaluatePatch},
		{"apply_patch applypatch", "text", (*interpreter).evaluatePatch},
		{"vi vim nvim ex view ed red nano pico emacs micro joe hx sudoedit", "write -c,--cmd,--eval=code", (*interpreter).evaluateEditor},
	}
}

// listWrappers returns the table rows for programs that run another program.
func listWrappers() []programSpec {
	return []programSpec{
		{"env", "program -u,--unset=text -C,--chdir=directory -S,--split-string=text -0i --ignore-environment", (*interpreter).evaluateEnv},
		{"sudo doas pkexec", `program -u,--user,-g,--group,-h,-p,-C,-r,-t,-T,-U=text -D,--chdir=directory -AbeEHiknsS
			--edit --login --non-interactive --preserve-env`, (*interpreter).evaluateEnv},
		{"nohup setsid busybox toybox unbuffer caffeinate chronic nocache eatmydata fakeroot unshare wsl noglob nocorrect", "program", nil},
		{"nice ionice stdbuf", "program -n,--adjustment,-c,-i,-o,-e=text -0", nil},
		{"time", "program -o,--output=write -f,--format=text -lpv", nil},
		{"strace ltrace", "program -o=code -e,-s=text -cfrtTy", nil},
		{"timeout gtimeout", "text program -s,--signal,-k,--kill-after=text -v --foreground --preserve-status", nil},
		{"taskset chrt", "text program -c", nil},
		{"chroot", "directory program", nil},
		{"flock", "read program -c,--command=commands -w,--timeout,-E=text -nsx", nil},
		{"npx bunx uvx uv-run poetry-run", `program -p,--package,--from,--with,--python,--project,--extra,--group=text
			-c,--call=commands -qy --frozen --locked --no-* --quiet --script --yes`, (*interpreter).evaluatePackageRunner},
		{"uv poetry pipenv pdm bundle npm pip apt apt-get brew cargo go gem docker podman kubectl", "program", (*interpreter).evaluatePackageManager},
		{"su runuser sg", "unknown -c,--command=commands", (*interpreter).evaluateSwitchUser},
		{"script", "write -c,--command=commands -aefq", nil},
		{"watch", "program -n,--interval=text -cdt", (*interpreter).evaluateJoinedCommand},
		{"xargs parallel", `program -I,-J,-n,-P,-L,-s,-d,-E,-j,--max-args,--max-procs,--delimiter=text
			-i,--replace=in-place -a,--arg-file=read -0krtx --no-run-if-empty --null --verbose`, (*interpreter).evaluateXargs},
	}
}

// listInterpreters returns the table rows for shells and language runtimes.
func listInterpreters() []programSpec {
	return []programSpec{
		{"sh bash dash zsh ksh ash mksh fish csh tcsh", `program -o,-O=text -acCefhilmnsuvxE
			--command --login --noprofile --norc --posix`, (*interpreter).evaluateShell},
		{"python py pypy", "program -c,-m=code -W,-X=text -0bBEIOPqsSu", (*interpreter).evaluateLanguageRuntime},
		{"node nodejs bun deno tsx php lua rscript osascript", `program -e,--eval,-p,--print,-r=code -A
			--allow-* --enable-source-maps --experimental-strip-types --no-warnings`, (*interpreter).evaluateLanguageRuntime},
		{"perl ruby", "read -e,-E=code -i=in-place -I,-M,-r,-F=text -0aClnpw", (*interpreter).evaluatePerl},
		{"powershell pwsh cmd", "text" + anyOption, (*interpreter).evaluateWindowsShell},
		{"claude claude-code", "unknown", (*interpreter).evaluateUnknownProgram},
	}
}

// listNetworkClients returns the table rows for programs that contact other
// hosts.
func listNetworkClients() []programSpec {
	return []programSpec{
		{"curl", "address" + curlOptions, (*interpreter).evaluateDownload},
		{"wget", "address" + wgetOptions, (*interpreter).evaluateDownload},
		{"nc ncat netcat telnet", "address text -e,-c=commands -o=write -w,-p=text -0lnNuvz", (*interpreter).evaluateNetworkClient},
		{"ssh", "address program -i,-F=read -E=write -o=code -p,-l,-L,-R,-D,-J=text -0ACfnNqtTvX", (*interpreter).evaluateJoinedCommand},
		{"mail mailx sendmail mutt", "text -a,-A=read -s,-c,-b,-r=text -t", (*interpreter).evaluateNetworkClient},
		{`dig kdig mdig drill delv dog doggo host nslookup getent resolvectl systemd-resolve dscacheutil resolve-dnsname
			ping fping traceroute tracepath tracert mtr whois test-connection test-netconnection`, "text", (*interpreter).evaluateNameLookup},
		{"openclaw", "unknown -m,--message=text", nil},
		{"gh glab", `unknown -t,--title,-b,--body,-m,--message,-n,--notes,-d,--description=text
			-S,--search,-q,--jq,-f,--raw-field=text -F,--body-file,--notes-file=read`, (*interpreter).evaluateForgeClient},
	}
}
