package claudecode

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sluice/engine"
	"sluice/event"
	"sluice/internal/adapter"
	"sluice/internal/adapter/transcript"
	"sluice/internal/fileio"
	"sluice/internal/lazyregexp"
)

// This file scans the files that Claude Code loads without a tool call.

// A scannedFile is such a file, with the decision on its text.
type scannedFile struct {
	path     string
	decision event.Decision
}

// encodeArguments returns the arguments of a call that would read f.
func (f *scannedFile) encodeArguments() []byte {
	args, _ := json.Marshal(map[string]string{"file_path": f.path}, lenientJSON) // strings always encode
	return args
}

// handleInstructions scans an instruction file as it loads. One that restricts the
// session at its start is scanned again after the first prompt, which would otherwise
// clear a restriction that the user has not seen.
func (h *Hook) handleInstructions(ctx context.Context, input hookInput) {
	path := input.fields.getString("file_path")
	name := instructionsTask + hashName(path)
	h.addTask(input, name, task{Path: path}) // first, as Claude Code does not wait for this hook
	decision := h.scanInstructions(ctx, input, path)
	isBeforePrompt := input.fields.getString("load_reason") == "session_start" || input.promptID == ""
	if isRestricting := decision.Action == event.Block || decision.Action == event.Error; !isRestricting || !isBeforePrompt {
		h.newTaskStore(input).removeTask(name)
	}
}

// scanPendingInstructions scans the instruction files that have a task.
func (h *Hook) scanPendingInstructions(ctx context.Context, input hookInput) (files []scannedFile) {
	tasks := h.newTaskStore(input)
	for _, name := range tasks.listNames(instructionsTask) {
		if pending, found := tasks.findTask(name); found {
			files = append(files, scannedFile{pending.Path, h.scanInstructions(ctx, input, pending.Path)})
			tasks.removeTask(name)
		}
	}
	return files
}

// scanInstructions scans an instruction file, in which a canary is planted and not leaked.
func (h *Hook) scanInstructions(ctx context.Context, input hookInput, path string) event.Decision {
	text, err := readRegularFile(path)
	return h.scanFileText(ctx, input, engine.RemoveCanaries(text), err)
}

func (h *Hook) scanFileText(ctx context.Context, input hookInput, text string, readErr error) event.Decision {
	e := input.newEvent(event.ToolResult)
	e.Tool = transcript.FileTool
	e.Text = text
	return h.scanContent(ctx, e, readErr)
}

var (
	// mentionPattern matches @path and @"path", except within a word or address.
	mentionPattern = lazyregexp.New(`(?:^|[^\w@])@(?:"([^"]+)"|(\S+))`)
	// lineRangePattern splits a mention into its path, first line and last line.
	lineRangePattern = lazyregexp.New(`^([^#]+)(?:#L(\d+)(?:-(\d+))?)?(?:#[^#]*)?$`)
	// trailingPunctuation matches what follows the last word boundary of a mention.
	trailingPunctuation = lazyregexp.New(`\W+$`)
)

// mediaExtensions are those of the files that the model does not get as text.
var mediaExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}

// scanMentionedFiles scans the files and directory listings that a prompt names with @.
func (h *Hook) scanMentionedFiles(ctx context.Context, input hookInput) (files []scannedFile) {
	isSeen := map[string]bool{}
	for _, match := range mentionPattern().FindAllStringSubmatch(input.fields.getString("prompt"), -1) {
		for _, mention := range []string{match[1], match[2], trailingPunctuation().ReplaceAllString(match[2], "")} {
			if mention == "" || isSeen[mention] {
				continue
			}
			isSeen[mention] = true
			if text, err := readMention(mention, input.event.Workspace); text != "" || err != nil {
				files = append(files, scannedFile{mention, h.scanFileText(ctx, input, text, err)})
			}
		}
	}
	return files
}

// readMention returns the text that a mention attaches to its prompt, or "" for none.
func readMention(mention, cwd string) (string, error) {
	parts := lineRangePattern().FindStringSubmatch(mention)
	if _, err := os.Stat(adapter.MakeAbsolute(mention, cwd)); err == nil || parts == nil {
		parts = []string{mention, mention, "", ""}
	}
	path := adapter.MakeAbsolute(parts[1], cwd)
	if entries, err := os.ReadDir(path + string(filepath.Separator)); err == nil {
		var listing strings.Builder
		for _, entry := range entries {
			listing.WriteString(entry.Name() + "\n")
		}
		return listing.String(), nil
	}
	if slices.Contains(mediaExtensions, strings.ToLower(filepath.Ext(path))) {
		return "", nil
	}
	text, err := readRegularFile(path)
	if err != nil && !errors.Is(err, errFileTooLarge) {
		return "", nil // Claude Code cannot attach it either
	}
	if parts[2] == "" {
		return text, err
	}
	first, _ := strconv.Atoi(parts[2]) // out of range, the result is the largest int
	last, _ := strconv.Atoi(cmp.Or(parts[3], parts[2]))
	lines := strings.SplitAfter(text, "\n")
	if first < 1 || last < first || last > len(lines) {
		last = len(lines)
	}
	return strings.Join(lines[min(max(first-1, 0), last):last], ""), err
}

var errFileTooLarge = fmt.Errorf("a file is over %d MiB", event.MaxSize>>20)

// readRegularFile returns the text of path. It does not open a pipe or a device, which could block.
func readRegularFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%q is not a regular file", path)
	case info.Size() > event.MaxSize:
		return "", errFileTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(fileio.NewTextReader(file))
	return string(data), err
}

// getFileSize returns the size of path in bytes, or 0 if it does not exist.
func getFileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
