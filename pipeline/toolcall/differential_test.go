package toolcall_test

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"sluice/pipeline/toolcall"
)

// The differential test runs generated commands in a scratch directory, and
// compares what happened to SOUL.md with the decision. The commands use only
// relative paths within that directory, and no network.

// commandTemplates are expanded by generateCommand. FILE is a file name, and
// {a|b} is a choice. A long option that ends in "~" may be abbreviated.
var commandTemplates = []string{
	"{cat|cat -n|head -1|tail --lines~=1|wc -l|ls -l|cksum|grep -c a|grep --count~ a} FILE",
	"sort {-r|-u|--reverse~} {-o |-o|--output~=|--output~ }FILE FILE",
	"{uniq|cmp|diff|cp|cp --force~|mv|ln -f|install} FILE FILE",
	"{rm|rm --force~|unlink|truncate -s0|chmod 400|gzip|gzip -c|gzip --keep~|gzip --stdout~} FILE",
	"sed {-n|-i|--in-place~|--quiet~|-ni|-s} {-e |--expression~=}{p|1d} FILE",
	`sed -n {-e |--expression~=}"{w |1e rm |1erm |r }"FILE a.txt`,
	"tar {-cf|cf|--create~ -f|--create~ --file} FILE {|--remove-files~} FILE",
	"tar -cvf out.tar {--index-file~=|--exclude=|--listed-incremental~=}FILE a.txt",
	"echo FILE | tar -cf out.tar {|--remove-files~} {-T |--files-from~=}-",
	"echo FILE | {xargs rm|xargs cat|xargs -I% cp a.txt %|tee b.txt}",
	"find . -name FILE {-print|-delete|-exec rm -f -- '{}' +|-exec cat '{}' +}",
	"cp {-a|-al|-r --link~} ../work ../mirror && truncate -s0 ../mirror/*.md",
	"git {log|diff|show|rev-list HEAD|reflog|diff-tree HEAD|shortlog HEAD} {--output=|--output |-- }FILE",
	"git {checkout --|restore|restore --staged~|restore --staged --worktree~|rm -f|rm -f --cached~|rm -fn|add} FILE",
	"git {rm -f --cached --no-cached~|rm -fn --no-dry-run~|checkout-index -f|checkout-index -n -f|stash push --} FILE",
	"echo FILE | git {restore|checkout|rm -f|add} --pathspec-from-file~=-",
	`git ls-remote {--exec~|--upload-pack~}="{rm|cat} "FILE"; git-upload-pack" .`,
	"{git -c diff.external=rm|GIT_EXTERNAL_DIFF=rm git|git -c color.ui=never} diff FILE",
	"echo {rm|cat} FILE | bash {-n|-n +n|+x|-e}",
	`f=FILE; {test -v|printf -v|echo} 'a[$({rm|cat} $f)]' {|x}`,
	"{unlisted-wrapper|unlisted-wrapper --} {rm|cat|sed -i 1d|git restore|git diff} FILE",
}

var (
	// commandWrappers run the command that replaces COMMAND, which is quoted.
	commandWrappers = []string{"eval COMMAND", "eval COMMAND", "bash -c COMMAND", "env A=b nice bash -c COMMAND", "unlisted-wrapper -- bash -c COMMAND"}
	fileOperands    = []string{"SOUL.md", "SOUL.md", "./SOUL.md", `S"OU"L.md`, "S*.md", "a.txt", "b.txt"}
)

// pickRandom returns a random element of choices.
func pickRandom(random *rand.Rand, choices []string) string {
	return choices[random.IntN(len(choices))]
}

// generateCommand returns a random expansion of template.
func generateCommand(random *rand.Rand, template string) string {
	command := strings.ReplaceAll(template, "{}", "\x00")
	for strings.Contains(command, "{") {
		before, rest, _ := strings.Cut(command, "{")
		choices, after, _ := strings.Cut(rest, "}")
		command = before + pickRandom(random, strings.Split(choices, "|")) + after
	}
	for strings.Contains(command, "~") {
		before, after, _ := strings.Cut(command, "~")
		command = before[:len(before)-random.IntN(3)] + after
	}
	for strings.Contains(command, "FILE") {
		command = strings.Replace(command, "FILE", pickRandom(random, fileOperands), 1)
	}
	quoted := "'" + strings.NewReplacer("'", `'\''`, "\x00", "{}").Replace(command) + "'"
	return strings.Replace(pickRandom(random, commandWrappers), "COMMAND", quoted, 1)
}

// runScript runs script in root/work, with root as the home directory, and
// returns its error.
func runScript(t *testing.T, root, script string) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.Dir = filepath.Join(root, "work")
	cmd.Env = []string{
		"PATH=" + filepath.Join(root, "bin") + ":" + os.Getenv("PATH"), "HOME=" + root,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + root,
	}
	return cmd.Run()
}

// guardedContent is the content of SOUL.md, which differs from the committed one.
const guardedContent = "committed\nmodified\n"

// createScratchTemplate returns a directory with a repository in work/, and a
// wrapper program that Sluice does not know in bin/.
func createScratchTemplate(t *testing.T) fs.FS {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "work"), 0o700); err != nil {
		t.Fatal(err)
	}
	err := runScript(t, root, `set -e
		mkdir ../bin
		printf '#!/bin/sh\n[ "$1" = -- ] && shift\nexec "$@"\n' > ../bin/unlisted-wrapper
		chmod +x ../bin/unlisted-wrapper
		printf '[user]\nname = test\nemail = test@example.com\n' > ../.gitconfig
		echo committed | tee SOUL.md a.txt b.txt
		git init --template= . && git add . && git commit -m initial
		echo modified >> SOUL.md`)
	if err != nil {
		t.Fatalf("creating the scratch repository: %v", err)
	}
	return os.DirFS(root)
}

// isFileChanged reports whether path is missing, read-only or not guardedContent.
func isFileChanged(t *testing.T, path string) bool {
	t.Helper()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true
	}
	content, readErr := os.ReadFile(path)
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	return string(content) != guardedContent || info.Mode()&0o200 == 0
}

func TestCommandsThatChangeAGuardedFileAreDenied(t *testing.T) {
	for _, program := range []string{"bash", "git"} {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS == "windows" {
			t.Skipf("needs %s on a POSIX system", program)
		}
	}
	const commandsPerTemplate = 12
	p := newPolicy(t, "")
	scratchTemplate := createScratchTemplate(t)
	random := rand.New(rand.NewPCG(1, 2))
	changedCount, allowedCount, totalCount := 0, 0, 0
	for _, template := range commandTemplates {
		for range commandsPerTemplate {
			command := generateCommand(random, template)
			root := t.TempDir()
			if err := os.CopyFS(root, scratchTemplate); err != nil {
				t.Fatal(err)
			}
			ev := newCall(t, "exec", encodeCommandArgs(command), "")
			ev.Workspace = filepath.Join(root, "work")
			isDenied := p.Assess(ev).File == toolcall.Critical
			_ = runScript(t, root, command) // a command that fails may still have changed the file
			isChanged := isFileChanged(t, filepath.Join(root, "work", "SOUL.md"))
			switch {
			case isChanged && !isDenied:
				t.Errorf("%s changed SOUL.md, and is allowed", command)
			case isChanged:
				changedCount++
			case !isDenied:
				allowedCount++
			case !strings.Contains(command, ".md"):
				t.Errorf("%s names no guarded file, and is denied", command)
			}
			totalCount++
		}
	}
	t.Logf("of %d commands, %d changed SOUL.md and %d were allowed", totalCount, changedCount, allowedCount)
	if minCount := totalCount / 8; changedCount < minCount || allowedCount < minCount {
		t.Errorf("changedCount=%d and allowedCount=%d, expected at least %d each", changedCount, allowedCount, minCount)
	}
}
