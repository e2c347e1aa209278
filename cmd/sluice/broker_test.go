package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/fakebroker"
)

func init() {
	// broker starts an embedded broker with a topic "theirs", and names it in $BROKER.
	scriptCommands["broker"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		b, err := fakebroker.Start(kfake.SeedTopics(2, "theirs"))
		ts.Check(err)
		ts.Defer(b.Close)
		ts.Setenv("BROKER", b.Addrs()[0])
	}
	// produce TOPIC KEY FILE writes a record for each line of the file.
	scriptCommands["produce"] = func(ts *testscript.TestScript, _ bool, args []string) {
		client, err := kgo.NewClient(kgo.SeedBrokers(ts.Getenv("BROKER")), kgo.DefaultProduceTopic(args[0]))
		ts.Check(err)
		defer client.Close()
		for line := range strings.Lines(ts.ReadFile(args[2])) {
			ts.Check(client.ProduceSync(context.Background(), kgo.KeyStringRecord(args[1], line)).FirstErr())
		}
	}
	// wait-for-records TOPIC N waits until the topic has that many.
	scriptCommands["wait-for-records"] = func(ts *testscript.TestScript, _ bool, args []string) {
		missing, err := strconv.Atoi(args[1])
		ts.Check(err)
		client, err := kgo.NewClient(kgo.SeedBrokers(ts.Getenv("BROKER")), kgo.ConsumeTopics(args[0]),
			kgo.MetadataMinAge(50*time.Millisecond))
		ts.Check(err)
		defer client.Close()
		ctx, cancel := context.WithTimeoutCause(context.Background(), time.Minute, errors.New("too few records"))
		defer cancel()
		for ; missing > 0; missing -= client.PollFetches(ctx).NumRecords() {
			ts.Check(context.Cause(ctx))
		}
	}
}
