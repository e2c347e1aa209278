package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"sluice/internal/config"
)

// repositoryRoot is relative to this package's directory.
const repositoryRoot = "../.."

func readTextFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// forEachPage runs check as a subtest for each Markdown file in the repository's root and in docs.
func forEachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(repositoryRoot, pattern))
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { check(t, path, readTextFile(t, path)) })
		}
	}
}

// A codeBlock is a fenced block of a page. CONTRIBUTING.md lists the attributes.
type codeBlock struct {
	language, attribute, body string
}

var codeBlockPattern = regexp.MustCompile("(?ms)^```(\\w*) ?([^\n]*)\n(.*?)^```")

func parseCodeBlocks(text string) (blocks []codeBlock) {
	for _, match := range codeBlockPattern.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, codeBlock{match[1], match[2], match[3]})
	}
	return blocks
}

// listShellCommands returns the words of each simple command in script. A word that is not a literal is empty.
func listShellCommands(t *testing.T, script string) (commands [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatal(err)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, word.Lit())
			}
			commands = append(commands, words)
		}
	}
	return commands
}

// This also covers the blocks that TestDocumentedShellBlocks cannot run.
func TestDocumentedCommandsExist(t *testing.T) {
	forEachPage(t, func(t *testing.T, _, text string) {
		for _, block := range parseCodeBlocks(text) {
			if block.language != "sh" {
				continue
			}
			for _, words := range listShellCommands(t, block.body) {
				if words[0] == "sluice" {
					assertCommandExists(t, words[1:])
				}
			}
		}
	})
}

func assertCommandExists(t *testing.T, args []string) {
	t.Helper()
	cmd, flags, err := (&app{settings: config.Default()}).newRootCommand().Find(args)
	if err == nil {
		err = cmd.ParseFlags(flags)
	}
	if err != nil || cmd.HasAvailableSubCommands() && cmd.Args == nil { // a command that only groups others
		t.Errorf("sluice %s: %v", strings.Join(args, " "), err)
	}
}

var (
	relativeLinkPattern = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	headingPattern      = regexp.MustCompile(`(?m)^#+ (.*)`)
	nonAnchorPattern    = regexp.MustCompile(`[^\w -]`)
)

// formatAnchor returns the anchor that GitHub gives to heading.
func formatAnchor(heading string) string {
	return strings.ReplaceAll(nonAnchorPattern.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestDocumentedLinksResolve(t *testing.T) {
	forEachPage(t, func(t *testing.T, path, text string) {
		for _, link := range relativeLinkPattern.FindAllStringSubmatch(text, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
				continue
			}
			hasAnchor := func(heading []string) bool { return formatAnchor(heading[1]) == anchor }
			if anchor != "" && !slices.ContainsFunc(headingPattern.FindAllStringSubmatch(readTextFile(t, target), -1), hasAnchor) {
				t.Errorf("%s has no heading with the anchor #%s", target, anchor)
			}
		}
	})
}

func TestReadmeLinksEveryPage(t *testing.T) {
	readme := readTextFile(t, filepath.Join(repositoryRoot, "README.md"))
	forEachPage(t, func(t *testing.T, path, _ string) {
		link := strings.TrimPrefix(filepath.ToSlash(path), repositoryRoot+"/")
		if link != "README.md" && !strings.Contains(readme, "]("+link) {
			t.Errorf("README.md has no link to %s", link)
		}
	})
}
