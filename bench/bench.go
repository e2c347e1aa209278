// Package bench implements "sluice bench", which measures Sluice beside its peers
// and baselines. Its API exists for that command.
//
// A suite only describes benchmark cases. The sampler in measure.go runs the cases
// of a table in interleaved, rotating order and reports medians, so that machine
// noise affects all of them alike.
//
// Matchers are timed only after their matches have been compared with each other
// and with regexp. A ratio always compares rows from the same rounds. Child
// processes never read the user's settings. docs/benchmarks.md states the method
// and its biases.
//
// # Workloads and baselines
//
//   - matcher, sets, chat, rules, threats and literals compare with the fastest libhs,
//     or without one with the last row. chat uses the records of up to 512 bytes, and
//     rules omits proximity rules.
//   - stream feeds streams of 256 KiB in chunks of 4 KiB. libhs reports every end of a
//     match and keeps a few bytes of state, where Sluice buffers text.
//   - pipeline and scan compare with libhs matching only the patterns. Each pass of
//     scan starts cold, and compiles the rules.
//   - kafka compares with the same client fetching and discarding. A pass includes
//     joining a new group, writing facts and decisions, and committing.
//   - http posts 4 KB events on 256 connections, beside an empty net/http handler.
//     Latency counts from a request's release, so a generator that is starved of CPU
//     hides some delay.
//   - conversation (200 requests), otlp, litellm and mcp use results of 4 KB, beside
//     the same results as events or the same call without the proxy.
//   - identity compares seal checks of a 2 KB genome with an HMAC of the same bytes.
//   - stress compares costs per byte as sent with ordinary traffic. A corpus mixes up
//     to a dozen variants, so its worst one costs more than its row shows.
//   - memory compares a backlog with a quarter of it, on Linux only.
//
// # Bounds
//
// libhs compiles in another process. If a set exceeds --compile-time, and always in
// rules and threats, it tries each pattern alone and drops those that take over a
// second. After each further timeout a random quarter is kept. A sample of a set may
// fit the DFA cache where the whole set does not, so compare their rows.
//
// A pass may take 50 times --turn of CPU time, or two seconds if that is more;
// --exhaustive removes this limit. regexp confirms the matches that were found, and
// looks for missed ones in a seeded sample. Windows counts CPU time in steps of 16 ms,
// so use --turn 1s there.
package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sluice/corpora"
	"sluice/engine/rules"
	"sluice/internal/config"
	"sluice/pipeline"
	"sluice/stream/kafka"
)

// Config says what to measure, and for how long. Start from [DefaultConfig].
type Config struct {
	// Program is the path of the sluice binary, which every child process runs.
	// Version is its version, for the report.
	Program, Version string

	// Patterns is a file with one pattern per line, or a directory of such files.
	// Empty selects a subset of the built-in rules' patterns.
	Patterns string
	// Literals means that the lines of Patterns are plain strings.
	Literals bool
	// Corpus is a file or directory of events or documents. Empty means generated traffic.
	Corpus string
	// Lines means that each line of Corpus is a record of plain text.
	Lines bool
	// ThreatRules is a directory of Agent Threat Rules.
	ThreatRules string
	// Libhs names builds of libhs to time besides the system's.
	Libhs []string
	// CompileTime is the timeout of each compilation by libhs.
	CompileTime time.Duration
	// Exhaustive checks every match against regexp on the whole corpus.
	Exhaustive bool

	// Rules, NoBuiltinRules and Backend configure the pipeline, like the settings of
	// the same names.
	Rules          []string
	NoBuiltinRules bool
	Backend        string
	// Kafka is the cluster to create topics on. With no brokers, an embedded broker is
	// started.
	Kafka kafka.Config

	// Rounds is the number of samples per case. Very slow cases get fewer.
	Rounds int
	// SampleDuration is the target duration of one sample (the flag --turn).
	SampleDuration time.Duration
	// Volume is how many bytes of JSON go through another process in one pass.
	// Generated corpora grow with it.
	Volume int
	// Rate is the number of HTTP requests a second.
	Rate int

	// Progress is called with a description of each step. It must not be nil.
	Progress func(step string)
}

// DefaultConfig returns the default configuration. The caller must set Program.
func DefaultConfig() Config {
	return Config{
		Kafka: kafka.DefaultConfig(), Rounds: 5, SampleDuration: 100 * time.Millisecond, Volume: 96_000_000, Rate: 5000,
		CompileTime: 30 * time.Second, Progress: func(string) {},
	}
}

// A Suite is a group of measurements that can be selected by name.
type Suite struct {
	Name, Description string

	quick   bool
	measure func(*runner, context.Context) error
}

// Suites lists the suites in the order in which they run.
func Suites() []Suite {
	return []Suite{
		{"matcher", "each back end, libhs and regexp on the patterns; the slowest patterns", true, (*runner).runMatcherSuite},
		{"sets", "vector and libhs on each set in a --patterns directory; the geometric mean", false, (*runner).runSetsSuite},
		{"stream", "streams in 4 KiB chunks, beside libhs's stream mode", false, (*runner).runStreamSuite},
		{"chat", "the patterns on chat-sized records", false, (*runner).runChatSuite},
		{"rules", "the patterns of the built-in rules", false, (*runner).runRulesSuite},
		{"threats", "the patterns of the Agent Threat Rules in --threat-rules", false, (*runner).runThreatsSuite},
		{"literals", "10,000 and 100,000 plain strings", false, (*runner).runLiteralsSuite},
		{"pipeline", "engine and gate on raw events, JSON and 30-byte messages", true, (*runner).runPipelineSuite},
		{"scan", "sluice scan on a file, on one core and two; its start", true, (*runner).runScanSuite},
		{"kafka", "each client and record form, beside a consumer that discards", true, (*runner).runKafkaSuite},
		{"http", "latency at a fixed rate, alone and through Kafka", true, (*runner).runHTTPSuite},
		{"conversation", "a conversation of 200 turns that is resent every turn", false, (*runner).runConversationSuite},
		{"otlp", "OTLP in protobuf and JSON, beside the same texts as events", false, (*runner).runOTLPSuite},
		{"litellm", "latency of LiteLLM's guardrail checks", false, (*runner).runLiteLLMSuite},
		{"mcp", "latency of a tool call through sluice mcp and without it", false, (*runner).runMCPSuite},
		{"identity", "the purpose guard and the seal", true, (*runner).runIdentitySuite},
		{"stress", "the stress corpora; stress/NAME picks one", false, (*runner).runStressSuite},
		{"memory", "the peak memory of sluice serve at full rate", false, (*runner).runMemorySuite},
	}
}

// A runner holds the state that the suites of one call of Run share.
type runner struct {
	Config
	report         *Report
	suite          string // the one that is running
	progressPrefix string // names the pattern set that is being measured
	stress         []corpora.Corpus
	dir            string // for files that other processes read
	token          string // of the services that it starts
	corpus         *corpus
	patternSets    []Patterns
	patterns       Patterns // the first set, for the suites that take only one
	pipeline       *pipeline.Pipeline
	peers          []matcher
	streamPeers    []matcher // peers in stream mode
	compileCache   map[compileKey]*compiledMatcher

	firstLibhs string // the path of peers[0]
	// processVariables are added to the environment of each process, as NAME=value.
	processVariables []string
}

// Run measures the named suites, or every one for "all". With no names it runs
// the quick ones, or only matcher if cfg has a file of patterns, or only sets if it
// has a directory. A suite that fails
// does not stop the others: their report comes with the error.
func Run(ctx context.Context, cfg Config, names ...string) (*Report, error) {
	r := &runner{Config: cfg, token: rand.Text(), compileCache: map[compileKey]*compiledMatcher{}}
	suites, err := r.selectSuites(names)
	if err != nil {
		return nil, err
	}
	if err := r.prepareInputs(); err != nil {
		return nil, err
	}
	if r.dir, err = os.MkdirTemp("", "sluice-bench-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(r.dir)

	for _, suite := range suites {
		r.suite = suite.Name
		r.reportProgress("preparing")
		if failure := suite.measure(r, ctx); ctx.Err() != nil {
			return r.report, context.Cause(ctx)
		} else if failure != nil {
			err = errors.Join(err, fmt.Errorf("suite %s: %w", suite.Name, failure))
		}
	}
	return r.report, err
}

// selectSuites resolves names to suites, in run order, and stores the corpora that
// names of the form stress/NAME select.
func (r *runner) selectSuites(names []string) (chosen []Suite, err error) {
	known := []string{"all"}
	for _, suite := range Suites() {
		known = append(known, suite.Name)
	}
	requested := map[string]bool{}
	for _, name := range names {
		if corpus, ok := strings.CutPrefix(name, "stress/"); ok {
			recipe, err := corpora.Lookup(corpus)
			if err != nil {
				return nil, err
			}
			name = "stress"
			r.stress = append(r.stress, recipe)
		}
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no suite %q; there are %s", name, strings.Join(known, ", "))
		}
		requested[name] = true
	}
	if len(names) == 0 && r.Patterns != "" {
		info, err := os.Stat(r.Patterns) // prepareInputs reports an error
		requested["sets"] = err == nil && info.IsDir()
		requested["matcher"] = !requested["sets"]
	}
	return slices.DeleteFunc(Suites(), func(s Suite) bool {
		return !requested["all"] && !requested[s.Name] && (len(requested) > 0 || !s.quick)
	}), nil
}

// prepareInputs validates the configuration, and loads the patterns, libhs, the
// pipeline and the corpus.
func (r *runner) prepareInputs() (err error) {
	switch {
	case r.Rounds < 1 || r.SampleDuration <= 0 || r.CompileTime <= 0 || r.Rate < 1 || r.Volume < 1:
		return fmt.Errorf("--rounds, --turn, --compile-time, --rate and --volume must be more than zero; got %d, %v, %v, %d and %d",
			r.Rounds, r.SampleDuration, r.CompileTime, r.Rate, r.Volume)
	case r.Volume > maxCorpusBytes:
		return fmt.Errorf("--volume is held in memory, and may be %s at most; got %s",
			formatBytes(maxCorpusBytes), formatBytes(r.Volume))
	case r.Literals && r.Patterns == "":
		return errors.New("--literals needs --patterns")
	case r.Lines && r.Corpus == "":
		return errors.New("--lines needs --corpus")
	}
	r.report = &Report{
		Format:  reportFormatVersion,
		Version: r.Version,
		Started: time.Now().UTC().Truncate(time.Second),
		Machine: describeMachine(),
		Rounds:  r.Rounds,
	}
	if err := r.loadPatterns(); err != nil {
		return err
	}
	if err := r.openLibhs(); err != nil {
		return err
	}
	s := config.Default()
	s.Rules = r.Rules
	s.NoBuiltinRules = r.NoBuiltinRules
	s.Backend = r.Backend
	if r.pipeline, err = s.CompilePipeline(); err != nil {
		return err
	}
	r.Progress("reading the corpus")
	r.corpus, err = r.loadCorpus()
	return err
}

// loadPatterns reads Config.Patterns, or selects the default patterns if it is empty.
func (r *runner) loadPatterns() (err error) {
	if r.Patterns == "" {
		r.patterns = selectDefaultPatterns()
		r.patternSets = []Patterns{r.patterns}
		return nil
	}
	r.Progress("reading the patterns")
	if r.patternSets, err = readPatternSets(r.Patterns, r.Literals); err != nil {
		return err
	}
	r.patterns = r.patternSets[0]
	for _, p := range r.patternSets {
		if i := slices.IndexFunc(p.Sources, func(source string) bool { return strings.TrimSpace(source) != source }); i >= 0 {
			r.addNote("Whitespace at either end of a line is part of its pattern, as on %s of %s.", p.getOrigin(i), p.Name)
		}
	}
	return nil
}

func collectBuiltinPatterns() Patterns {
	return CollectPatterns("the built-in rules", rules.Builtin())
}

// selectDefaultPatterns returns a few short patterns of the built-in rules,
// because libhs is slow to compile the full set.
func selectDefaultPatterns() Patterns {
	const maxPatterns, maxLength = 80, 240
	all := collectBuiltinPatterns()
	p := Patterns{Name: "short patterns of the built-in rules"}
	for i, source := range all.Sources {
		if len(source) <= maxLength && len(p.Sources) < maxPatterns {
			p.addPattern(source, all.getOrigin(i))
		}
	}
	return p
}

// reportProgress passes a step of the current suite to Config.Progress.
func (r *runner) reportProgress(step string) { r.Progress(r.suite + ": " + r.progressPrefix + step) }
