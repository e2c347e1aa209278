//go:build unix

package main

import (
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"sluice/api"
	"sluice/internal/fakebroker"
)

var runToolchainBlocks = flag.Bool("toolchain", false, `also run the manual's "sh toolchain" blocks, which use go, git, pip and npm`)

// documentedBroker is the address of Kafka in the manual.
const documentedBroker = "127.0.0.1:9092"

// optionalPrograms are used by the manual, but "make test" does not require them.
var optionalPrograms = []string{"curl", "openssl"}

func TestDocumentedShellBlocks(t *testing.T) {
	forEachPage(t, func(t *testing.T, path, text string) {
		if filepath.Base(path) == "performance.md" {
			return // its commands are benchmarks on downloaded inputs
		}
		t.Parallel()
		runPage(t, text, filepath.Join("testdata", "pages", strings.TrimSuffix(filepath.Base(path), ".md")+".txtar"))
	})
}

// A pageFixture is the shell session of a reader who follows one page from top to bottom.
type pageFixture struct {
	t *testing.T
	// home is both the working directory and HOME.
	home string
	// exports holds the export commands of the blocks so far.
	exports string
	// replacements holds pairs of a documented string and its value in this test, such as a free port.
	replacements []string
}

// runPage processes the code blocks of text in order, as CONTRIBUTING.md describes.
// The archive at filesPath, if it exists, has the files that the reader already has.
func runPage(t *testing.T, text, filesPath string) {
	f := &pageFixture{t: t, home: t.TempDir(), replacements: []string{
		"go run ./cmd/sluice", "sluice",
		"--listen 127.0.0.1:7701", "--listen 127.0.0.1:0",
	}}
	if files, err := txtar.ParseFile(filesPath); !errors.Is(err, fs.ErrNotExist) {
		requireNoError(t, err)
		requireNoError(t, txtar.Write(files, f.home))
	}
	if strings.Contains(text, documentedBroker) {
		f.startBroker()
	}
	blocks := parseCodeBlocks(text)
	for i, block := range blocks {
		expectedOutput := ""
		if i+1 < len(blocks) && blocks[i+1].language == "text" {
			expectedOutput = blocks[i+1].body
		}
		f.processBlock(block, expectedOutput)
	}
}

func (f *pageFixture) processBlock(block codeBlock, expectedOutput string) {
	if name, ok := strings.CutPrefix(block.attribute, "file="); ok {
		f.writeFile(name, block.body)
		return
	}
	switch strings.TrimSpace(block.language + " " + block.attribute) {
	case "sh":
		f.assertOutput(f.newShellProcess(block.body), expectedOutput)
	case "sh retry":
		f.waitForOutput(block.body, expectedOutput)
	case "sh background":
		service := startService(f.t, f.newShellProcess("exec "+block.body))
		f.replacements = append(f.replacements, "http://"+api.DefaultAddress, service.URL())
	case "sh toolchain":
		if *runToolchainBlocks {
			f.assertOutput(f.newToolchainProcess(block.body), cmp.Or(expectedOutput, "…")) // installers report progress
		}
	case "yaml settings":
		f.writeFile("documented.yaml", block.body)
		f.assertOutput(f.newShellProcess("sluice scan --config documented.yaml"), "")
	case "sh norun", block.language:
	default:
		f.t.Errorf("unknown attribute %q on a block of %s", block.attribute, block.language)
	}
}

func (f *pageFixture) startBroker() {
	broker, err := fakebroker.Start()
	requireNoError(f.t, err)
	f.t.Cleanup(broker.Close)
	f.replacements = append(f.replacements, documentedBroker, broker.Addrs()[0])
}

func (f *pageFixture) writeFile(name, content string) {
	requireNoError(f.t, os.WriteFile(filepath.Join(f.home, name), []byte(content), 0o600))
}

var exportPattern = regexp.MustCompile(`(?m)^export .*\n`)

// newShellProcess returns a shell that runs script. It skips the rest of the page if an optional program is missing.
func (f *pageFixture) newShellProcess(script string) *exec.Cmd {
	for _, words := range listShellCommands(f.t, script) {
		if _, err := exec.LookPath(words[0]); err != nil && slices.Contains(optionalPrograms, words[0]) {
			f.t.Skip(err)
		}
	}
	script = strings.NewReplacer(f.replacements...).Replace(script)
	cmd := exec.CommandContext(f.t.Context(), "sh", "-ec", f.exports+script)
	cmd.Dir = f.home
	cmd.Env = append(os.Environ(), "HOME="+f.home, "CLAUDE_CONFIG_DIR=", "SLUICE_STATE="+filepath.Join(f.home, ".sluice"), "SLUICE_LISTEN=127.0.0.1:0", "no_proxy=127.0.0.1")
	f.exports += strings.Join(exportPattern.FindAllString(script, -1), "")
	return cmd
}

func (f *pageFixture) assertOutput(cmd *exec.Cmd, expectedOutput string) {
	output, err := cmd.CombinedOutput()
	if err != nil || !matchesDocumentedOutput(string(output), expectedOutput) {
		f.t.Errorf("%s\nreturned %v and printed:\n%s\nexpected:\n%s", cmd.Args[2], err, output, expectedOutput)
	}
}

// waitForOutput runs script repeatedly, for up to a minute, until it prints expectedOutput.
func (f *pageFixture) waitForOutput(script, expectedOutput string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if output, err := f.newShellProcess(script).CombinedOutput(); err == nil && matchesDocumentedOutput(string(output), expectedOutput) {
			return
		}
	}
	f.assertOutput(f.newShellProcess(script), expectedOutput)
}

var quotedConfidencePattern = regexp.MustCompile(`\b0\\\.\d\d?\b`)

// matchesDocumentedOutput compares output with expected, in which "…" matches any text within a line
// or, alone on a line, any lines. Column widths and confidences, which follow the built-in rules, may differ.
func matchesDocumentedOutput(output, expected string) bool {
	var pattern, normalizedOutput strings.Builder
	for line := range strings.Lines(expected) {
		if line = collapseWhitespace(line); line == "…" {
			pattern.WriteString(`(?:.*\n)*`)
			continue
		}
		line = quotedConfidencePattern.ReplaceAllLiteralString(regexp.QuoteMeta(line), `[01](?:\.\d+)?`)
		pattern.WriteString(strings.ReplaceAll(line, "…", ".*") + "\n")
	}
	for line := range strings.Lines(output) {
		normalizedOutput.WriteString(collapseWhitespace(line) + "\n")
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(normalizedOutput.String())
}

func collapseWhitespace(line string) string { return strings.Join(strings.Fields(line), " ") }

func TestMatchesDocumentedOutput(t *testing.T) {
	for _, c := range []struct {
		output, expected string
		isMatch          bool
	}{
		{"0.85  a\nb\nc: block\n", "0.9 a\n…\n…: block\n", true},
		{"c: advise\n", "…: block\n", false},
		{"a\nb\n", "a…\n", false},
		{"warning\n", "", false},
		{"2 files\n", "1 files\n", false},
	} {
		if got := matchesDocumentedOutput(c.output, c.expected); got != c.isMatch {
			t.Errorf("matchesDocumentedOutput(%q, %q) = %t", c.output, c.expected, got)
		}
	}
}
