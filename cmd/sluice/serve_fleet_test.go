//go:build unix

package main

import (
	"crypto/rand"
	"flag"
	"slices"
	"syscall"
	"testing"

	"sluice/internal/fakebroker"
)

var realBrokers = flag.String("brokers", "", "run TestFleetAgreesWithScan on these brokers, and not on the embedded one")

func TestFleetAgreesWithScan(t *testing.T) {
	brokers := *realBrokers
	if brokers == "" {
		b, err := fakebroker.Start()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(b.Close)
		brokers = b.Addrs()[0]
	}
	forEachCaseFile(t, func(t *testing.T, path string, flags []string) {
		t.Parallel()
		name := "test-" + rand.Text()
		state := t.TempDir()
		flags = slices.Concat(flags, []string{
			"--brokers", brokers, "--partitions", "4", "--group", name,
			"--events-topic", name + ".events", "--decisions-topic", name + ".decisions", "--state-topic", name + ".state",
		})
		start := func() *serviceFixture {
			cmd := newServeProcess(t, state, flags...)
			cmd.Env = append(cmd.Env, "SLUICE_KAFKA_REPLY_TIMEOUT=1m") // the second to join moves partitions
			s := startService(t, cmd)
			s.HTTP.Timeout = 0
			return s
		}
		instances := []*serviceFixture{start(), start()}
		assertAgreesWithScan(t, path, instances...)
		for _, s := range instances {
			if err := s.stopWithSignal(syscall.SIGTERM); err != nil {
				t.Errorf("%v: %s", err, &s.log)
			}
		}
	})
}
