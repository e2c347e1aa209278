package kafka_test

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	segment "github.com/segmentio/kafka-go"

	"sluice/stream/kafka"
)

func TestHashesAgreeWithTheirProducers(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for hash, balancer := range map[kafka.Hash]segment.Balancer{
		kafka.Java: segment.Murmur2Balancer{}, kafka.Librdkafka: segment.CRC32Balancer{}, kafka.Sarama: &segment.Hash{},
	} {
		var partitions []int
		for n := range 50 {
			partitions = append(partitions, n)
			for size := 1; size < 40; size++ {
				key := make([]byte, size)
				_, _ = random.Read(key)
				if got, expected := hash.Partition(key, int32(n+1)), balancer.Balance(segment.Message{Key: key}, partitions...); int(got) != expected {
					t.Fatalf("%s puts %x on %d of %d, expected %d", hash, key, got, n+1, expected)
				}
			}
		}
	}
}

func TestPasswordFileEncodings(t *testing.T) {
	for _, content := range []string{"s3 cret", "s3 cret\n", "\uFEFFs3 cret\r\n", "\xff\xfes\x003\x00 \x00c\x00r\x00e\x00t\x00\r\x00\n\x00"} {
		config := kafka.Config{
			Brokers: []string{"b:1"},
			SASL:    kafka.SASL{Mechanism: "SCRAM-SHA-512", User: "u", PasswordFile: filepath.Join(t.TempDir(), "p")},
		}
		if err := os.WriteFile(config.SASL.PasswordFile, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if endpoint, err := config.Endpoint(); err != nil || endpoint.Password != "s3 cret" {
			t.Errorf("%q gives %q, %v", content, string(endpoint.Password), err)
		}
	}
}

func TestPasswordIsNeverPrinted(t *testing.T) {
	config := kafka.Options{SASL: kafka.SASL{Password: "s3cret"}}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v", config, config, config)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "config", config, "password", config.SASL.Password)
	if err := json.MarshalWrite(&out, config, jsonv1.FormatDurationAsNano(true)); err != nil || strings.Contains(out.String(), "s3cret") {
		t.Errorf("%v: %s", err, &out)
	}
}

func TestBadEndpoints(t *testing.T) {
	for expected, options := range map[string]kafka.Options{
		"mechanism must be":         {SASL: kafka.SASL{User: "u", Password: "p"}},
		"user must not be empty":    {SASL: kafka.SASL{Mechanism: "plain", Password: "p"}},
		"set exactly one of":        {SASL: kafka.SASL{Mechanism: "plain", User: "u"}},
		"exactly one of token_file": {SASL: kafka.SASL{Mechanism: "OAUTHBEARER"}},
		"must start with https://":  {SASL: kafka.SASL{Mechanism: "oauthbearer", TokenURL: "http://login.example/token"}},
		"has invalid JSON":          {SASL: kafka.SASL{Mechanism: "AWS_MSK_IAM", AWSCredentialsFile: "config.go"}},
		"compression must be":       {Compression: "brotli"},
		"must be set together":      {TLS: kafka.TLS{CertFile: "cert.pem"}},
		"no PEM certificate":        {TLS: kafka.TLS{CAFile: "config.go"}},
	} {
		config := kafka.Config{Brokers: []string{"b:1"}, Options: options}
		if _, err := config.Endpoint(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
