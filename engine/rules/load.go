package rules

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sluice/engine/internal/parallel"
)

//go:embed *.yaml
var builtinFiles embed.FS

var loadBuiltinRules = sync.OnceValue(func() []Rule { return MustLoadEmbedded(builtinFiles, "*.yaml") })

// Builtin returns a copy of the list of rules that come with Sluice.
func Builtin() []Rule { return slices.Clone(loadBuiltinRules()) }

// MustLoadEmbedded returns the rules in the files that match glob, with
// [SourceBuiltin]. The files must be part of the program, so an error panics.
func MustLoadEmbedded(files fs.ReadFileFS, glob string) []Rule {
	names, err := fs.Glob(files, glob)
	if err != nil {
		panic(err)
	}
	rules, err := loadFiles(names, files.ReadFile, SourceBuiltin)
	if err != nil {
		panic(err)
	}
	return rules
}

// Load reads rules, in Sluice's format or as Agent Threat Rules, from files and
// from the .yaml and .yml files at any depth in directories. All of them share
// their fragments. An error names the file, the line and the rule.
func Load(paths ...string) ([]Rule, error) {
	var names []string
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := listRuleFiles(path)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return loadFiles(names, readRuleFile, SourceUser)
}

// Parse reads the rules of one file from data. Errors refer to it by name.
func Parse(name string, data []byte) ([]Rule, error) {
	return loadFiles([]string{name}, func(string) ([]byte, error) { return data, nil }, SourceUser)
}

// listRuleFiles returns path, or the rule files under it. It skips names that
// begin with a dot: editors keep their backups there, and Kubernetes a second
// copy of a mounted directory's files.
func listRuleFiles(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}, err
	}
	var names []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		extension := strings.ToLower(filepath.Ext(name))
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			names = append(names, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no .yaml or .yml file", path)
	}
	return names, err
}

// readRuleFile reads at most one byte past maxFileBytes, for decodeFile to reject.
func readRuleFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	return data, errors.Join(err, file.Close())
}

// loadFiles decodes all files before it builds any rule, because they share
// their fragments.
func loadFiles(names []string, readFile func(string) ([]byte, error), source Source) ([]Rule, error) {
	files := make([]ruleFile, len(names))
	err := parallel.Run(len(names), func(i int) error {
		data, err := readFile(names[i])
		if err == nil {
			files[i], err = decodeFile(names[i], data)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	shared := map[string]stringList{}
	for _, file := range slices.Backward(files) {
		maps.Copy(shared, file.fragments)
	}
	rulesByFile := make([][]Rule, len(files))
	err = parallel.Run(len(files), func(i int) (err error) {
		rulesByFile[i], err = files[i].buildRules(newFragmentExpander(files[i].fragments, shared), source)
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(rulesByFile...), nil
}
