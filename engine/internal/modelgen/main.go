// Command modelgen rebuilds the two frequency models: that of package automata, for plain
// text, and that of package normalize, for skeletons. Run it from the repository's root,
// by `make automata-model`. Each argument is a directory of sample text, and all have
// equal weight.
package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"iter"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/automata"
	"sluice/engine/internal/normalize"
)

func main() {
	var texts, skeletons []iter.Seq[[]byte]
	for _, directory := range os.Args[1:] {
		samples, err := readSamples(directory)
		if err != nil {
			log.Fatal(err)
		}
		texts = append(texts, slices.Values(samples))
		skeletons = append(skeletons, func(yield func([]byte) bool) {
			for _, sample := range samples {
				if !yield(normalize.Skeleton(sample)) {
					return
				}
			}
		})
	}
	for path, groups := range map[string][]iter.Seq[[]byte]{
		"automata/internal/literal/model.bin": texts,
		"engine/internal/normalize/model.bin": skeletons,
	} {
		if err := os.WriteFile(path, []byte(automata.TrainFrequencyModel(groups...)), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// readSamples returns a sample of each text file under directory.
func readSamples(directory string) (samples [][]byte, err error) {
	err = filepath.WalkDir(directory, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "testdata") || strings.Contains(path, "changelog") {
			return err
		}
		sample, err := readSample(path)
		if utf8.Valid(sample[:len(sample)/2]) && bytes.IndexByte(sample, 0) < 0 {
			samples = append(samples, sample)
		}
		return err
	})
	return samples, err
}

// readSample returns the first 16 KiB of a file, so that no file dominates a model.
func readSample(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var r io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(r, 16<<10))
}
