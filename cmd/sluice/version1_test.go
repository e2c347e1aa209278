//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"sluice/internal/config"
	"sluice/internal/fakebroker"
)

// version1Directory holds what the first release stored and documented. Its README says how it was made.
const version1Directory = "testdata/version1/"

var version1RuleFlags = []string{"--no-builtin-rules", "--rules", version1Directory + "rules.yaml"}

// copyVersion1State returns a new state directory with the first release's files.
func copyVersion1State(t *testing.T) string {
	directory := t.TempDir()
	paths, _ := filepath.Glob(version1Directory + "state/*")
	for _, path := range paths {
		content := []byte(readTextFile(t, path))
		name, isCompressed := strings.CutSuffix(filepath.Base(path), ".gz")
		if isCompressed {
			reader, err := gzip.NewReader(bytes.NewReader(content))
			requireNoError(t, err)
			content, err = io.ReadAll(reader)
			requireNoError(t, err)
		}
		requireNoError(t, os.WriteFile(filepath.Join(directory, name), content, 0o600))
	}
	return directory
}

// assertVersion1Sessions checks that s lists, reports and decides the stored sessions as the first release did.
func (s *serviceFixture) assertVersion1Sessions(t *testing.T) {
	restricted, err := s.ListRestricted(t.Context(), 100)
	requireNoError(t, err)
	var sessions []string
	for _, entry := range restricted.Sessions {
		sessions = append(sessions, fmt.Sprintf("%s: %s", entry.Decision.Session, entry.Decision.Reason))
	}
	slices.Sort(sessions)
	expected := []string{"gw1/名前 #2: threshold", "restricted: threshold", "retried: threshold", "unscanned: unscanned"}
	if !slices.Equal(sessions, expected) {
		t.Errorf("the restricted sessions are %q, expected %q", sessions, expected)
	}

	report, err := s.GetReport(t.Context(), time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC))
	requireNoError(t, err)
	if report.Interruptions.Enforced != 17 {
		t.Errorf("the report counts %d interruptions, expected 17", report.Interruptions.Enforced)
	}

	cases := readCases(t, version1Directory+"after.jsonl")
	decisions, err := s.PostEvents(t.Context(), cases)
	requireNoError(t, err)
	checkCases(t, cases, decisions)
}

func TestVersion1StoreAndAuditLogOpenWhole(t *testing.T) {
	t.Parallel()
	startService(t, newServeProcess(t, copyVersion1State(t), version1RuleFlags...)).assertVersion1Sessions(t)
}

var layoutTopicIDPattern = regexp.MustCompile(`"topic_id":"\w+"`)

// restoreVersion1Topics writes the first release's records to the broker, and commits the end of the
// events topic, so that only the stored facts can restrict a session.
func restoreVersion1Topics(t *testing.T, address string) {
	const partitionCount, eventsTopic = 3, "sluice.events"
	producer, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	requireNoError(t, err)
	defer producer.Close()
	admin := kadm.NewClient(producer)
	_, err = admin.CreateTopic(t.Context(), partitionCount, 1, map[string]*string{"cleanup.policy": new("compact")}, "sluice.state")
	requireNoError(t, err)
	topics, err := admin.CreateTopics(t.Context(), partitionCount, 1, nil, eventsTopic, "sluice.decisions")
	requireNoError(t, err)

	var offsets kadm.Offsets
	for line := range strings.Lines(readTextFile(t, version1Directory+"kafka.jsonl")) {
		var record kgo.Record
		requireNoError(t, json.Unmarshal([]byte(line), &record, json.MatchCaseInsensitiveNames(true)))
		if string(record.Key) == "layout" { // this broker chose another topic id
			record.Value = layoutTopicIDPattern.ReplaceAll(record.Value, fmt.Appendf(nil, `"topic_id":"%x"`, [16]byte(topics[eventsTopic].ID)))
		}
		requireNoError(t, producer.ProduceSync(t.Context(), &record).FirstErr())
		if record.Topic == eventsTopic {
			offsets.AddOffset(eventsTopic, record.Partition, record.Offset+1, -1)
		}
	}
	requireNoError(t, admin.CommitAllOffsets(t.Context(), "sluice", offsets))
}

func TestVersion1TopicsOpenWhole(t *testing.T) {
	for _, client := range []string{"franz-go", "kafka-go"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			broker, err := fakebroker.Start()
			requireNoError(t, err)
			t.Cleanup(broker.Close)
			restoreVersion1Topics(t, broker.Addrs()[0])
			flags := append([]string{"--brokers", broker.Addrs()[0], "--client", client}, version1RuleFlags...)
			cmd := newServeProcess(t, t.TempDir(), flags...)
			cmd.Env = append(cmd.Env, "SLUICE_KAFKA_REPLY_TIMEOUT=1m")
			startService(t, cmd).assertVersion1Sessions(t)
		})
	}
}

func TestVersion1KeysSealsAndPinsOpenWhole(t *testing.T) {
	t.Parallel()
	state := copyVersion1State(t)
	for _, section := range strings.Split(readTextFile(t, version1Directory+"identity.txt"), "$ sluice ")[1:] {
		arguments, expected, _ := strings.Cut(section, "\n")
		cmd := newSluiceProcess(t, strings.Fields(arguments)...)
		cmd.Dir = state
		if output, err := cmd.CombinedOutput(); err != nil || string(output) != expected {
			t.Errorf("sluice %s returned %v and printed:\n%s\nexpected:\n%s", arguments, err, output, expected)
		}
	}
}

func TestVersion1ManualStillWorks(t *testing.T) {
	t.Parallel()
	runPage(t, readTextFile(t, version1Directory+"manual.md"), "")
}

func TestVersion1FlagsExist(t *testing.T) {
	root := (&app{settings: config.Default()}).newRootCommand()
	for line := range strings.Lines(readTextFile(t, version1Directory+"flags.txt")) {
		path, flags, _ := strings.Cut(strings.TrimSpace(line), " --")
		cmd, unknownWords, err := root.Find(strings.Fields(path))
		if err != nil || len(unknownWords) > 0 {
			t.Errorf("sluice %s does not exist", path)
			continue
		}
		for name := range strings.SplitSeq(flags, " --") {
			if cmd.Flag(name) == nil {
				t.Errorf("sluice %s has no flag --%s", path, name)
			}
		}
	}
}
