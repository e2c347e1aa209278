package bench

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"sluice/automata"
	"sluice/engine/rules"
	"sluice/internal/fileio"
)

// Patterns is a set of patterns to match.
type Patterns struct {
	// Name describes the set in reports.
	Name string
	// Sources holds the patterns, in the syntax of package regexp unless Literal is
	// set.
	Sources []string
	// Literal means that the sources are plain strings.
	Literal bool

	origins []string // where each source is from, if that is known
	skipped []string // a message for each invalid line of the file
}

// ReadPatterns reads one pattern from each non-empty line of file. It fails if
// there is none, or if one is invalid.
func ReadPatterns(file string, literal bool) (Patterns, error) {
	p, err := readValidPatterns(file, literal)
	if err == nil && len(p.skipped) > 0 {
		return Patterns{}, fmt.Errorf("%s: %s", file, p.skipped[0])
	}
	return p, err
}

// readValidPatterns is like [ReadPatterns], but skips and lists the invalid lines.
func readValidPatterns(file string, literal bool) (Patterns, error) {
	text, err := fileio.ReadTextFile(file)
	if err != nil {
		return Patterns{}, err
	}
	all := Patterns{Name: filepath.Base(file), Literal: literal}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line != "" {
			all.addPattern(line, fmt.Sprintf("line %d", i+1))
		}
	}
	if len(all.Sources) == 0 {
		return Patterns{}, fmt.Errorf("%s has no patterns: write one on each line", file)
	}
	reasons := all.findInvalidPatterns()
	p := all.excludePatterns(reasons)
	for _, i := range slices.Sorted(maps.Keys(reasons)) {
		p.skipped = append(p.skipped, fmt.Sprintf("Invalid pattern on %s (%s)", all.describePattern(i), reasons[i]))
	}
	if len(p.Sources) == 0 {
		return Patterns{}, fmt.Errorf("%s has no valid pattern (for plain strings, give --literals): %s", file, p.skipped[0])
	}
	return p, nil
}

// findInvalidPatterns returns, by index, why package automata rejects a pattern.
func (p Patterns) findInvalidPatterns() map[int]string {
	const maxReasonLength = 160
	reasons := map[int]string{}
	expressions := make([]string, len(p.Sources))
	for i := range expressions {
		expressions[i] = p.getExpression(i)
	}
	rejectPattern := func(i int, cause error) {
		reasons[i] = truncateText(cause.Error(), maxReasonLength)
		expressions[i] = "placeholder" // keeps the other indexes
	}
	for i, expression := range expressions {
		if _, err := syntax.Parse(expression, syntax.Perl); err != nil {
			rejectPattern(i, err)
		}
	}
	for { // each iteration removes a pattern that exceeds a limit
		_, err := automata.Compile(expressions)
		rejection, ok := errors.AsType[*automata.PatternError](err)
		if !ok {
			return reasons
		}
		rejectPattern(rejection.Index, rejection.Err)
	}
}

// readPatternSets reads path as one set or, if it is a directory, each of its files
// named *.patterns or *.txt as a set.
func readPatternSets(path string, literal bool) (sets []Patterns, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		p, err := readValidPatterns(path, literal)
		return []Patterns{p}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || extension != ".patterns" && extension != ".txt" {
			continue
		}
		p, err := readValidPatterns(filepath.Join(path, entry.Name()), literal)
		if err != nil {
			return nil, err
		}
		sets = append(sets, p)
	}
	if len(sets) == 0 {
		return nil, fmt.Errorf("%s has no pattern sets: name their files *.patterns or *.txt", path)
	}
	return sets, nil
}

// CollectPatterns returns the patterns of rules, except those of proximity rules,
// which are not matched against whole texts.
func CollectPatterns(name string, ruleList []rules.Rule) Patterns {
	p := Patterns{Name: name}
	for _, rule := range ruleList {
		if rule.Beside == 0 {
			for _, source := range rule.Patterns {
				p.addPattern(source, rule.ID)
			}
		}
	}
	return p
}

func (p *Patterns) addPattern(source, origin string) {
	p.Sources = append(p.Sources, source)
	p.origins = append(p.origins, origin)
}

// describePattern returns the origin and the start of pattern i, for messages.
func (p Patterns) describePattern(i int) string {
	return p.getOrigin(i) + ": " + truncateText(p.Sources[i], 60)
}

// truncateText limits text to maxRunes, including an ellipsis.
func truncateText(text string, maxRunes int) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes-1]) + "…"
	}
	return text
}

// getOrigin returns the line, rule ID or number that identifies pattern i.
func (p Patterns) getOrigin(i int) string {
	if p.origins == nil {
		return fmt.Sprintf("pattern %d", i+1)
	}
	return p.origins[i]
}

// excludePatterns returns the patterns whose index is not a key of reasons.
func (p Patterns) excludePatterns(reasons map[int]string) Patterns {
	rest := Patterns{Name: p.Name, Literal: p.Literal}
	for i, source := range p.Sources {
		if _, out := reasons[i]; !out {
			rest.addPattern(source, p.getOrigin(i))
		}
	}
	return rest
}

// compileSet compiles p with package automata.
func (p Patterns) compileSet(options ...automata.Option) (*automata.Set, error) {
	if p.Literal {
		options = append(slices.Clone(options), automata.AsLiterals())
	}
	return automata.Compile(p.Sources, options...)
}

// getExpression returns pattern i in the syntax of package regexp.
func (p Patterns) getExpression(i int) string {
	if p.Literal {
		return regexp.QuoteMeta(p.Sources[i])
	}
	return p.Sources[i]
}
