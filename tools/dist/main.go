// Dist builds a release: an archive for each platform, a container image for
// each Linux one, and their checksums. It is a module of its own, so that users
// of Sluice do not inherit its dependencies. Run it through "make dist".
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
)

var (
	root      = flag.String("root", "../..", "the repository's `directory`")
	out       = flag.String("out", "dist", "the `directory` to write to, within the repository")
	version   = flag.String("version", "devel", "the release's `name`")
	platforms = flag.String("platforms", "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64",
		"what to build for")
	caCertificates = flag.String("ca-certificates", "/etc/ssl/certs/ca-certificates.crt",
		"the `file` of root certificates for the images")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := buildRelease(); err != nil {
		log.Fatal("dist: ", err)
	}
}

// buildRelease builds every artifact in memory, then writes them to -out.
func buildRelease() error {
	if err := os.Chdir(*root); err != nil {
		return err
	}
	shared, err := collectSharedFiles()
	if err != nil {
		return err
	}
	release := fstest.MapFS{}
	for platform := range strings.FieldsSeq(*platforms) {
		log.Print("building for ", platform)
		if err := addPlatform(release, shared, platform); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	names, err := fs.Glob(release, "*")
	if err != nil {
		return err
	}
	var sums []byte
	for _, name := range names {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(release[name].Data), name)
	}
	release["SHA256SUMS"] = &fstest.MapFile{Data: sums}
	return os.CopyFS(*out, release)
}

// collectSharedFiles returns what every archive holds beside the program.
func collectSharedFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, pattern := range []string{"*.md", "LICENSE", "NOTICE", "docs/*.*", "automata/*.md", "api/openapi.yaml", "deploy/*.*", "deploy/*/*.*"} {
		names, err := fs.Glob(os.DirFS("."), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if files[name], err = os.ReadFile(name); err != nil {
				return nil, err
			}
		}
	}
	for shell, name := range map[string]string{"bash": "sluice.bash", "zsh": "_sluice", "fish": "sluice.fish", "powershell": "sluice.ps1"} {
		var err error
		if files["completions/"+name], err = newGoCommand(nil, "run", "./cmd/sluice", "completion", shell).Output(); err != nil {
			return nil, fmt.Errorf("completions for %s: %w", shell, err)
		}
	}
	return files, nil
}

// addPlatform adds the archive for an OS/ARCH pair to release, and for Linux the
// container image.
func addPlatform(release fstest.MapFS, shared map[string][]byte, platform string) error {
	system, architecture, _ := strings.Cut(platform, "/")
	program, err := buildProgram(system, architecture)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("sluice_%s_%s_%s", *version, system, architecture)
	pack := createTarGzip
	extension := ".tar.gz"
	programName := "sluice"
	if system == "windows" {
		pack = createZip
		extension = ".zip"
		programName = "sluice.exe"
	}
	files := fstest.MapFS{name + "/" + programName: {Data: program, Mode: 0o755}}
	for path, data := range shared {
		files[name+"/"+path] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	archive, err := pack(files)
	release[name+extension] = &fstest.MapFile{Data: archive}
	if err != nil || system != "linux" {
		return err
	}
	image, err := createContainerImage(program, architecture)
	release[name+".image.tar"] = &fstest.MapFile{Data: image}
	return err
}

// buildProgram cross-compiles a static sluice binary and returns its contents.
func buildProgram(system, architecture string) ([]byte, error) {
	directory, err := os.MkdirTemp("", "sluice")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	program := filepath.Join(directory, "sluice")
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + architecture}
	if err := newGoCommand(env, "build", "-trimpath", "-ldflags=-s -w -X main.release="+*version, "-o", program, "./cmd/sluice").Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

func newGoCommand(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	return cmd
}
