//go:build kafka && unix

package integration

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"sluice/stream/kafka"
)

// recordFields are the fields that the tests read from an event or a decision.
type recordFields struct {
	ID        any    `json:"id"`
	Session   string `json:"session"`
	Action    string `json:"action"`
	Reason    string `json:"reason"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

func parseRecordFields(t testing.TB, value []byte) (fields recordFields) {
	requireNoError(t, json.Unmarshal(value, &fields))
	return fields
}

type partitionOffset struct {
	partition int32
	offset    int64
}

// findGeneration returns how often the events topic had grown when record was written.
func (ft *faultTest) findGeneration(record *kafka.Record) (generation int) {
	for _, ends := range ft.growthEnds {
		if int(record.Partition) >= len(ends) || record.Offset >= ends[record.Partition] {
			generation++
		}
	}
	return generation
}

// computeExpectedDecisions returns the decision of "sluice scan", without its closing
// brace, for each record of the events topic, including the producer's duplicates.
func (ft *faultTest) computeExpectedDecisions() map[partitionOffset][]byte {
	file, err := os.Create(filepath.Join(ft.t.TempDir(), "events.jsonl"))
	requireNoError(ft.t, err)
	defer file.Close()
	var positions []partitionOffset
	ids, lines := map[any]bool{}, bufio.NewWriter(file)
	// A session's events are in order within a partition, and between two partition counts.
	for generation := range len(ft.growthEnds) + 1 {
		ft.visitRecords(ft.config.Events, func(record *kafka.Record) {
			if ft.findGeneration(record) == generation {
				positions = append(positions, partitionOffset{record.Partition, record.Offset})
				ids[parseRecordFields(ft.t, record.Value).ID] = true
				fmt.Fprintf(lines, "%s\n", record.Value)
			}
		})
	}
	requireNoError(ft.t, lines.Flush())
	if len(ids) != ft.sent {
		ft.t.Fatalf("the topic has %d of the %d events that were sent", len(ids), ft.sent)
	}

	out, err := newSluiceCommand(ft.t, sluice, ft.config, "scan", "--all", file.Name()).Output()
	requireNoError(ft.t, err)
	decisions := make(map[partitionOffset][]byte, len(positions))
	for line := range bytes.Lines(out) {
		decisions[positions[len(decisions)]] = bytes.TrimSuffix(line, []byte("}\n"))
	}
	return decisions
}

// compareDecisions compares every decision on Kafka, including duplicates, with that of
// a scan. The traffic depends on no unpersisted state, so they must be byte-identical.
func (ft *faultTest) compareDecisions() (differences []string, wrongAllows int) {
	expected := ft.computeExpectedDecisions()
	seen, actions := make(map[partitionOffset]bool, len(expected)), map[string]int{}
	var duplicates, wrong int
	ft.visitRecords(ft.config.Decisions, func(record *kafka.Record) {
		fields := parseRecordFields(ft.t, record.Value)
		position := partitionOffset{fields.Partition, fields.Offset}
		if seen[position] {
			duplicates++
		} else {
			seen[position] = true
			actions[fields.Action]++
		}
		if got, _, _ := bytes.Cut(record.Value, []byte(`,"topic":`)); !bytes.Equal(got, expected[position]) {
			if fields.Action == "allow" && bytes.Contains(expected[position], []byte(`"action":"deny"`)) {
				wrongAllows++
			}
			wrong++
			if wrong <= 5 {
				differences = append(differences, fmt.Sprintf("at %v:\n     got %s\nexpected %s", position, got, expected[position]))
			}
		}
	})
	ft.t.Logf("%d events and %d repeats of them; decisions %v, %d repeated, %d wrong", ft.sent, len(expected)-ft.sent, actions, duplicates, wrong)
	if len(seen) != len(expected) {
		differences = append(differences, fmt.Sprintf("%d decisions on %d events", len(seen), len(expected)))
	}
	if actions["block"] == 0 || actions["deny"] == 0 || actions["clear"] == 0 {
		ft.t.Fatalf("the traffic caused the actions %v, expected block, deny and clear", actions)
	}
	return differences, wrongAllows
}
