package shell

// This file lists options that neither write a file nor run a program, for the
// usage descriptions of the program table. The lists are allowlists: an option
// that is missing costs a false denial beside a guarded name, never a missed
// write.

// anyOption describes a builtin, or a program whose handler checks all of its
// arguments.
const anyOption = " -* --*"

// textUtilityOptions are those of cat, head, wc, ls, diff and similar programs,
// whose short options are all harmless.
const textUtilityOptions = ` -* --all --almost-all --apparent-size --binary --brief --bytes --canonicalize* --chars --characters
	--check --classify --color --colour --complement --context --delimiter* --dereference --directory --exclude --expand-tabs
	--fields --follow --format --full-time --group-directories-first --human-readable --ignore* --inode --label --lines --long
	--max-depth --max-line-length --minimal --new-file --no-* --number* --only-delimited --output-delimiter --printf --quiet
	--recursive --relative-* --report-identical-files --retry --reverse --serial --show-* --side-by-side --silent --size
	--sort --spaces --squeeze-blank --status --strict --strip-trailing-cr --summarize --suppress-common-lines --tabs --tag
	--terse --text --time --time-style --total --tree --unified --verbose --width --words --zero*`

// searchOptions are those that grep, rg and git grep have in common.
const searchOptions = ` -e,--regexp=pattern -f,--file=read
	-m,-A,-B,-C,--include,--exclude,--exclude-dir,--max-count,--context,--after-context,--before-context,--max-depth=text
	-0abcEFGhHiIlLnoPqsuUvwxzZ --basic-regexp --binary* --break --byte-offset --case-sensitive --color --colors --colour
	--column --count* --dereference-recursive --extended-regexp --files --files-with* --fixed-strings --group-separator
	--heading --hidden --ignore-case --initial-tab --invert-match --line-* --no-* --null* --only-matching --perl-regexp
	--quiet --recursive --silent --smart-case --text --with-filename --word-regexp`

// ripgrepOptions are those that rg adds to searchOptions.
const ripgrepOptions = ` -g,--glob,--iglob,-t,-T,--type,--type-not,-r,--replace,-M,--max-columns,-j,-d,--sort,--sortr=text
	-NSp -?=flag --crlf --encoding --follow --json --max-filesize --multiline* --passthru --pcre2 --pretty --stats --trim
	--unrestricted --vimgrep`

// gitHistoryOptions are those of the Git commands that print commits and
// differences.
const gitHistoryOptions = ` --output=write -S,-G,-L,-n,--grep,--author=text
	-0abBcCdDeEfFgilmMpPqrRstuUvwWz --abbrev* --after --all* --ancestry-path --before --binary --boundary --branches --cached
	--cc --check --cherry* --color* --committer --compact-summary --count --date* --decorate* --diff-* --dirstat --dst-prefix
	--email --exit-code --find-* --first-parent --follow --format --full-* --function-context --graph --histogram --ignore-*
	--invert-grep --left-right --line-porcelain --max-* --merge-base --merges --min-* --minimal --name-* --no-* --not --numbered
	--numstat --objects --oneline --parents --patch* --patience --pickaxe-* --porcelain --prefix --pretty --quiet --raw
	--regexp-ignore-case --relative* --remotes --reverse --root --short* --show-* --simplify-* --since --skip --source
	--src-prefix --staged --stat* --stdout --summary --tags --text --topo-order --unified --until --walk-reflogs --word-diff*`

// gitIndexOptions are those of the Git commands that list files, or change only
// the index and references.
const gitIndexOptions = ` -0aAbcdDfiklMnNopqrsStuvz --abbrev* --abort --all --allow-empty* --amend --annotate --author --branch
	--cached --chmod --cleanup --contains --continue --date --delete* --directory --dry-run --error-unmatch --exclude*
	--ff* --fixup --force* --format --full-* --gpg-sign --hard --ignore* --include --intent-to-add --list --long --merged
	--mixed --modified --name-only --no-* --only --others --patch --porcelain --quiet --renormalize --reset-author --short
	--show-* --sign* --soft --sort --squash --stage --trailer --untracked-files --update --verbose --verify`

// copyOptions are those of cp, mv, ln and install.
const copyOptions = ` -t,--target-directory=text -abcdDfFhHiLlnpPrRsTuvxX --archive --backup --dereference --force --interactive --link
	--no-clobber --no-dereference --no-preserve --no-target-directory --one-file-system --parents --preserve --recursive
	--reflink --relative --remove-destination --sparse --symbolic --symbolic-link --update --verbose`

// rsyncOptions are those of rsync. The files below --link-dest get hard links,
// through which they can be modified.
const rsyncOptions = ` -e,--rsh=code --exclude,--include,-f,--filter=text --exclude-from,--include-from=read
	--log-file,--write-batch=write --link-dest=remove -aAcCDEgHhiklLmnoOpPqrRStuvWxXz --archive --bwlimit --checksum --compress
	--copy-links --del --delete --delete-* --dry-run --human-readable --ignore-existing --info --itemize-changes --links
	--mkpath --no-* --partial --perms --progress --prune-empty-dirs --quiet --recursive --relative --remove-source-files
	--size-only --stats --times --update --verbose`

// compressorOptions are those of gzip and similar programs.
const compressorOptions = ` -0cdefklnqrtTvz --best --decompress --fast --force --keep --list --long --quiet --recursive --rm
	--stdout --test --threads --ultra --verbose`

// tarOptions are those of tar.
const tarOptions = ` -f,--file,-C,--directory,--exclude=text -T,--files-from=operands -X,--exclude-from=read
	--transform,--xform,--to-command,-I,--use-compress-program,--checkpoint-action=code
	-aAcdhjJkmoOpPrStuvxzZ --append --auto-compress --bzip2 --catenate --compare --concatenate --create --delete --dereference
	--exclude-vcs* --extract --get --group --gunzip --gzip --ignore-failed-read --list --mtime --no-* --null --numeric-owner
	--overwrite --owner --preserve-permissions --remove-files --sort --strip-components --to-stdout --totals --update
	--verbose --wildcards --xz --zstd`

// curlOptions are those of curl.
const curlOptions = ` --url,-x,--proxy=address -o,--output,-D,--dump-header,-c,--cookie-jar=write
	--trace,--trace-ascii,--stderr,--libcurl,--etag-save=write
	-d,--data,--data-binary,--data-raw,--data-urlencode,--data-ascii,--json=payload
	-F,--form,--form-string,-H,--header,-u,--user,-b,--cookie=payload
	-T,--upload-file,--cacert,--cert,--key,-E=read -w,--write-out=code
	-X,--request,-A,--user-agent,-e,--referer,-m,--max-time,--connect-timeout,--max-redirs=text
	--retry,--retry-delay,--retry-max-time,-r,-C,--output-dir,--resolve,--proto=text
	-0fgGiIkLNOqsSv -?=flag --compressed --create-dirs --fail* --get --globoff --head --http* --include --insecure --ipv*
	--location --no-buffer --no-progress-meter --progress-bar --remote-name --remote-name-all --retry-all-errors
	--retry-connrefused --show-error --silent --tlsv* --verbose`

// wgetOptions are those of wget.
const wgetOptions = ` -O,--output-document,-o,--output-file,-a,--append-output=write
	--post-data,--body-data,--header=payload --post-file,--body-file,-i,--input-file=read -e,--execute=code
	-P,--directory-prefix,-U,--user-agent,-T,--timeout,-t,--tries=text
	-0cnNqSv --continue --https-only --method --no-* --quiet --server-response --show-progress --spider --timestamping`
