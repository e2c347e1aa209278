package stream_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sluice/gate"
	"sluice/pipeline"
	"sluice/stream"
)

func newLoop() *stream.Loop {
	p, err := pipeline.New(pipeline.DefaultConfig())
	if err != nil {
		panic(err)
	}
	return &stream.Loop{Pipeline: func() *pipeline.Pipeline { return p }, State: gate.NewState(), Workers: 8}
}

// newAlternatingSource alternately restricts and clears one session, so that any
// reordering changes a decision.
func newAlternatingSource(events int) stream.Source {
	pair := `{"session":"s","kind":"unscanned"}` + "\n" + `{"session":"s","kind":"user_message","text":"go on"}` + "\n"
	return (&stream.Files{Stdin: strings.NewReader(strings.Repeat(pair, events/2))}).Read
}

func TestLoopKeepsOrder(t *testing.T) {
	const events = 20000
	var next int64
	err := newLoop().Run(t.Context(), newAlternatingSource(events), func(_ context.Context, b *stream.Batch) error {
		for i, f := range b.Findings {
			if b.Records[i].Offset != next || b.Facts[i].Offset != next || f.Decision.Restricted != (next%2 == 0) {
				return fmt.Errorf("event %d: got offset %d, %+v", next, b.Records[i].Offset, f.Decision)
			}
			next++
		}
		return nil
	})
	if err != nil || next != events {
		t.Errorf("after %d events: %v", next, err)
	}
}

func TestNoBatchFollowsASinkError(t *testing.T) {
	errFull, calls := errors.New("the disk is full"), 0
	err := newLoop().Run(t.Context(), newAlternatingSource(20000), func(context.Context, *stream.Batch) error {
		calls++
		if calls == 3 {
			return errFull
		}
		return nil
	})
	if !errors.Is(err, errFull) || calls != 3 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func ExampleLoop() {
	files := stream.Files{Stdin: strings.NewReader(`
		{"session":"gw1/main","kind":"unscanned"}
		{"session":"gw1/main","kind":"tool_call","tool":"exec","args":{"command":"ls"}}`)}
	err := newLoop().Run(context.Background(), files.Read, func(_ context.Context, b *stream.Batch) error {
		for _, f := range b.Findings {
			fmt.Println(f.Decision.Action, f.Decision.Reason)
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// block unscanned
	// deny restricted
	// <nil>
}
