package fileio

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertFile(t *testing.T, path, expectedContent string, expectedMode fs.FileMode) {
	t.Helper()
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	info, err := os.Stat(path)
	requireNoError(t, err)
	if string(content) != expectedContent || info.Mode() != expectedMode && runtime.GOOS != "windows" {
		t.Errorf("got %q with mode %v, expected %q with mode %v", content, info.Mode(), expectedContent, expectedMode)
	}
}

func TestReadersDecodeToUTF8(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	for encoded, expected := range map[string]string{
		"":                      "",
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"\xe9 invalid":          "\xe9 invalid",
	} {
		requireNoError(t, os.WriteFile(path, []byte(encoded), 0o600))
		readBuffered := func(string) ([]byte, error) {
			return io.ReadAll(NewBufferedTextReader(bufio.NewReader(strings.NewReader(encoded))))
		}
		readLarge := func(name string) ([]byte, error) {
			text, err := ReadLargeTextFile(name)
			return []byte(text), err
		}
		for i, read := range []func(string) ([]byte, error){ReadTextFile, readLarge, readBuffered} {
			if actual, err := read(path); err != nil || string(actual) != expected {
				t.Errorf("reader %d of %q: got %q, %v; expected %q", i, encoded, actual, err, expected)
			}
		}
	}
}

func TestReadTextSizeLimit(t *testing.T) {
	text := strings.Repeat("a", maxTextFileBytes+1)
	_, err := ReadText(strings.NewReader(text[1:]), "text")
	requireNoError(t, err)
	if _, err := ReadText(strings.NewReader(text), "text"); err == nil {
		t.Error("accepted a text one byte over the limit")
	}
}

func TestCreatePrivateFileNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	requireNoError(t, CreatePrivateFile(path, []byte("first")))
	if err := CreatePrivateFile(path, []byte("second")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, expected fs.ErrExist", err)
	}
	assertFile(t, path, "first", 0o600)
	if entries, err := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("got entries %v, %v; expected no temporary file", entries, err)
	}
}

func TestWritersFollowSymlinksAndSetMode(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	requireNoError(t, os.WriteFile(target, nil, 0o600))
	requireNoError(t, os.Chmod(target, 0o644))
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	requireNoError(t, RewriteFile(link, []byte("rewritten")))
	assertFile(t, target, "rewritten", 0o644)
	requireNoError(t, ReplacePrivateFile(link, []byte("replaced")))
	assertFile(t, target, "replaced", 0o600)
}
