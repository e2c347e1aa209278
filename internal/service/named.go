package service

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"sluice/api"
	"sluice/internal/config"
	"sluice/pipeline"
)

// maxNamedPipelines bounds the memory of a namedPipelineCache.
const maxNamedPipelines = 16

// A namedPipelineCache holds a pipeline for each of the settings that requests
// have named. It is safe for concurrent use.
type namedPipelineCache struct {
	loadSettings func(api.NamedSettings) (*config.Settings, error)
	entries      *lru.Cache[string, *namedPipeline]
}

// A namedPipeline is a pipeline, and the version of the files that it was compiled from.
type namedPipeline struct {
	mutex    sync.Mutex
	pipeline *pipeline.Pipeline
	inputs   []string
	digest   [sha256.Size]byte // of inputs, from before they were read
}

func newNamedPipelineCache(loadSettings func(api.NamedSettings) (*config.Settings, error)) *namedPipelineCache {
	entries, _ := lru.New[string, *namedPipeline](maxNamedPipelines) // fails only for a size below 1
	return &namedPipelineCache{loadSettings, entries}
}

// getPipeline returns the pipeline of named, compiled from the current content of
// its files. If they do not load it returns the error, never an earlier pipeline.
func (c *namedPipelineCache) getPipeline(named api.NamedSettings) (*pipeline.Pipeline, error) {
	key, err := named.EncodeHeader()
	if err != nil {
		return nil, err
	}
	entry, found := c.entries.Get(key)
	if !found {
		entry = new(namedPipeline)
		if concurrent, found, _ := c.entries.PeekOrAdd(key, entry); found {
			entry = concurrent
		}
	}
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	for {
		digest := hashFiles(entry.inputs)
		if entry.pipeline != nil && digest == entry.digest {
			return entry.pipeline, nil
		}
		entry.pipeline = nil
		settings, err := c.loadSettings(named)
		if err != nil {
			return nil, err
		}
		if inputs := settings.ListPipelineInputs(); !slices.Equal(inputs, entry.inputs) {
			entry.inputs = inputs
			continue // digest does not cover them
		}
		entry.digest = digest
		entry.pipeline, err = settings.CompilePipeline()
		return entry.pipeline, err
	}
}

// hashFiles returns a digest that changes when a file in or beneath paths is
// created, changed or removed.
func hashFiles(paths []string) [sha256.Size]byte {
	digest := sha256.New()
	for _, path := range paths {
		if !writeFileVersion(digest, path) {
			continue
		}
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir // no rules are read from it
			}
			writeFileVersion(digest, filepath.Join(path, name))
			return nil
		})
	}
	return [sha256.Size]byte(digest.Sum(nil))
}

// writeFileVersion writes the metadata of path to w. For a small file it adds the
// content, since two edits can have the same size and modification time.
func writeFileVersion(w io.Writer, path string) (isDirectory bool) {
	const maxHashedBytes = 64 << 10
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	var content []byte
	if info.Mode().IsRegular() && info.Size() <= maxHashedBytes {
		content, _ = os.ReadFile(path) // loading the settings reports the error
	}
	_, _ = fmt.Fprintf(w, "%q %v %d %d %s", path, info.Mode(), info.Size(), info.ModTime().UnixNano(), content)
	return info.IsDir()
}
