package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"testing/fstest"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// normalizeFiles adds explicit parent directories, which MapFS would make
// read-only, and sets one modification time, so that builds are reproducible.
func normalizeFiles(files fstest.MapFS) fstest.MapFS {
	modTime := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for file := range files {
		files[file].ModTime = modTime
		for directory := path.Dir(file); directory != "." && files[directory] == nil; directory = path.Dir(directory) {
			files[directory] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: modTime}
		}
	}
	return files
}

func createTarGzip(files fstest.MapFS) ([]byte, error) {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressor)
	err := errors.Join(w.AddFS(normalizeFiles(files)), w.Close(), compressor.Close())
	return archive.Bytes(), err
}

func createZip(files fstest.MapFS) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	err := errors.Join(w.AddFS(normalizeFiles(files)), w.Close())
	return archive.Bytes(), err
}

// createContainerImage returns an image that "docker load" and "podman load" read.
// It holds the program, root certificates and a home for the state directory.
func createContainerImage(program []byte, architecture string) ([]byte, error) {
	certificates, err := os.ReadFile(*caCertificates)
	if err != nil {
		return nil, err
	}
	contents, err := createTarGzip(fstest.MapFS{
		"sluice":                            {Data: program, Mode: 0o755},
		"etc/ssl/certs/ca-certificates.crt": {Data: certificates, Mode: 0o644},
		"data":                              {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
	})
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(contents)), nil })
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/sluice"}, Cmd: []string{"serve"}, User: "65532:65532", Env: []string{"HOME=/data"}},
	})
	if err != nil {
		return nil, err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return nil, err
	}
	tag, err := name.NewTag("sluice:" + *version)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = tarball.Write(tag, image, &archive)
	return archive.Bytes(), err
}
