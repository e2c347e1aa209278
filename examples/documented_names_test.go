package examples_test

import (
	"context"
	"io"
	"iter"
	"testing"

	"sluice"
	"sluice/automata"
	"sluice/automata/byteclass"
	"sluice/corpora"
	"sluice/event"
	"sluice/gate"
	"sluice/identity"
	"sluice/integrations/client"
	"sluice/pipeline"
	"sluice/seal"
	"sluice/stream"
	"sluice/stream/kafka"
	"sluice/stream/kafka/kafkatest"
)

// This file fails to compile if a Go name that the manual or an example shows
// is removed or changes its type. It has nothing to run.

// automata/README.md
var (
	_ func([]string, ...automata.Option) (*automata.Set, error)                 = automata.Compile
	_ func(*automata.Set, []int, []byte) []int                                  = (*automata.Set).Matching
	_ func(*automata.Set) *automata.Scanner                                     = (*automata.Set).NewScanner
	_ func(*automata.Scanner, []int, []byte) []int                              = (*automata.Scanner).Matching
	_ func(*automata.Scanner, []automata.Match, []byte, []int) []automata.Match = (*automata.Scanner).Find
	_ func(*automata.Scanner, []automata.Match, []byte, []int) []automata.Match = (*automata.Scanner).FindAll
	_ func(*automata.Scanner, int, []byte) iter.Seq2[int, int]                  = (*automata.Scanner).Spans

	_ func(*automata.Set, []byte) iter.Seq[automata.Match]              = (*automata.Set).Matches
	_ func(*automata.Set, io.Reader) iter.Seq2[automata.Match, error]   = (*automata.Set).MatchReader
	_ func(*automata.Set) *automata.Stream                              = (*automata.Set).NewStream
	_ func(*automata.Stream, []automata.Match, []byte) []automata.Match = (*automata.Stream).Scan
	_ func(*automata.Stream, []automata.Match) []automata.Match         = (*automata.Stream).Finish

	_ = []automata.Option{automata.AsBytes(), automata.WithStreamWindow(1)}
	_ = error(automata.PatternErrors{})
	_ = []func() []string{automata.Backends, automata.Kernels}
	_ = []automata.Option{automata.WithBackend(""), automata.AsLiterals(), automata.WithKernel(automata.Kernel())}
	_ = automata.Match{Pattern: 0, Part: 0, Start: 0, End: 0}
	_ = error(&automata.PatternError{Index: 0, Err: nil})
	_ = byteclass.New
)

// examples/judge, examples/consumer and docs/architecture.md
var (
	_ func() pipeline.Config                                             = pipeline.DefaultConfig
	_ func(pipeline.Config) (*pipeline.Pipeline, error)                  = pipeline.New
	_ func(*pipeline.Pipeline, *gate.State, *event.Event) event.Decision = (*pipeline.Pipeline).Judge
	_ func() *gate.State                                                 = gate.NewState
	_ func(*event.Decision, []byte) []byte                               = (*event.Decision).AppendJSON
	_ func(*event.Decision) bool                                         = (*event.Decision).Routine
	_ func(*event.Headers, string, []byte)                               = (*event.Headers).Set
	_ func(*stream.Batch, *pipeline.Pipeline)                            = (*stream.Batch).Inspect
	_ func(*stream.Batch, *gate.State)                                   = (*stream.Batch).Decide

	_ = []event.Kind{event.UserMessage, event.ToolResult, event.ToolCall}
	_ = event.Event{Session: "", Kind: event.ToolCall, Tool: "", Text: event.Plain(""), Args: []byte{}}
	_ = event.Decision{Kind: event.ToolCall, Action: "", Reason: ""}
	_ = stream.Batch{
		Records:  []event.Record{{Key: []byte{}, Value: []byte{}, Offset: int64(0), Headers: event.Headers{}}},
		Findings: []gate.Findings{{Decision: event.Decision{}}},
	}
	_ stream.Loop
)

// docs/install.md
var (
	_ func(string) (*pipeline.Pipeline, error) = sluice.LoadPipeline
	_ func(string) (pipeline.Config, error)    = sluice.LoadConfig
)

// docs/service.md
var (
	_ = func(stateDirectory string) (*client.Client, error) {
		return client.Discover(stateDirectory, client.Gateway)
	}
	_ = func(c *client.Client, run func(context.Context, int) (string, error)) (string, error) {
		return client.Guard(c, client.Tool{Name: "exec", Session: "main"}, run)(context.Background(), 0)
	}
	_ = (*client.Client).Judge
	_ = error(&client.DeniedError{Decision: event.Decision{}})
)

// docs/kafka.md
var (
	_ kafka.Client
	_ = kafka.NewFleet
	_ = func(t *testing.T) { kafkatest.Run(t, nil) }
)

// docs/identity.md and docs/benchmarks.md name these packages.
var (
	_ identity.Genome
	_ seal.Ring
	_ corpora.Traffic
)
