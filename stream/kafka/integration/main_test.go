//go:build kafka && unix

package integration

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
	"sluice/stream/kafka/kafkatest"
)

const (
	brokerCount = 3
	root        = "../../.."
	// waitTimeout bounds each wait. It is long, as the machine may be overloaded.
	waitTimeout = 4 * time.Minute
)

// What TestMain sets up for all tests.
var (
	workDir, sluice string
	firstPort       int
	brokers         []string
)

func TestMain(m *testing.M) {
	if err := runWithCluster(m); err != nil {
		log.Fatal(err)
	}
}

func runWithCluster(m *testing.M) (err error) {
	workDir, err = os.MkdirTemp("", "sluice-kafka")
	if err != nil {
		return err
	}
	defer os.RemoveAll(workDir)
	sluice = filepath.Join(workDir, "sluice")
	if err := buildSluice(sluice); err != nil {
		return err
	}
	firstPort = findFreePorts(2 * brokerCount)
	for node := range brokerCount {
		brokers = append(brokers, fmt.Sprint("127.0.0.1:", firstPort+2*node))
	}
	defer func() { err = errors.Join(err, runClusterScript("stop")) }()
	if err := runClusterScript("start", fmt.Sprint(brokerCount)); err != nil {
		return err
	}
	m.Run()
	return nil
}

// findFreePorts returns the first of n consecutive free ports. They are below the
// ephemeral range, so that none is reused while its broker is down.
func findFreePorts(n int) int {
	for first, port := 20000+os.Getpid()%1000*10, 0; ; {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", first+port))
		if err != nil {
			first, port = first+n, 0
			continue
		}
		listener.Close()
		port++
		if port == n {
			return first
		}
	}
}

func runCommand(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func buildSluice(to string, flags ...string) error {
	cmd := exec.Command("go", append(append([]string{"build", "-o", to}, flags...), "./cmd/sluice")...)
	cmd.Dir = root
	return runCommand(cmd)
}

func runClusterScript(args ...string) error {
	cmd := exec.Command(root+"/scripts/kafka/cluster.sh", args...)
	cmd.Env = append(os.Environ(), fmt.Sprint("KAFKA_PORT=", firstPort), "KAFKA_DIR="+filepath.Join(workDir, "brokers"),
		"KAFKA_PROPERTIES=group.min.session.timeout.ms=2000\nbroker.session.timeout.ms=6000\nbroker.heartbeat.interval.ms=500")
	return runCommand(cmd)
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func retryUntilSuccess(t testing.TB, description string, attempt func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	for err := attempt(ctx); err != nil; err = attempt(ctx) {
		select {
		case <-ctx.Done():
			t.Fatalf("timed out waiting for %s: %v", description, err)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// newConfig names topics and a group that no other test uses.
func newConfig(client string) kafka.Config {
	config, name := kafka.DefaultConfig(), strings.ToLower(rand.Text()[:8])
	config.Brokers, config.Client = brokers, client
	config.Partitions, config.Replicas = 6, brokerCount
	config.ConnectTimeout = waitTimeout
	config.Group = name
	config.Events = name + ".events"
	config.Decisions = name + ".decisions"
	config.State = name + ".state"
	return config
}

// newSluiceCommand returns a command that runs program with config in its environment.
func newSluiceCommand(t testing.TB, program string, config kafka.Config, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "SLUICE_BROKERS=" + strings.Join(config.Brokers, ","), "SLUICE_CLIENT=" + config.Client}
	for name, value := range map[string]any{
		"GROUP": config.Group, "HASH": config.Hash,
		"EVENTS_TOPIC": config.Events, "DECISIONS_TOPIC": config.Decisions, "STATE_TOPIC": config.State,
		"PARTITIONS": config.Partitions, "REPLICAS": config.Replicas,
		"CONNECT_TIMEOUT": config.ConnectTimeout, "SESSION_TIMEOUT": config.SessionTimeout,
	} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("SLUICE_KAFKA_%s=%v", name, value))
	}
	return cmd
}

func TestConformance(t *testing.T) {
	for _, name := range clients.Names {
		t.Run(name, func(t *testing.T) {
			kafkatest.RunOn(t, func(kafka.Endpoint) (kafka.Client, error) { return clients.Dial(newConfig(name)) }, brokers)
		})
	}
}

// TestHTTP runs the cases over HTTP through two instances.
func TestHTTP(t *testing.T) {
	cmd := exec.Command("go", "test", "-count=1", "./cmd/sluice", "-run", "TestFleetAgreesWithScan", "-brokers", strings.Join(brokers, ","))
	cmd.Dir = root
	requireNoError(t, runCommand(cmd))
}
