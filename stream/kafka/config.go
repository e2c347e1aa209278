package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/internal/fileio"
)

// Config names a fleet's cluster and topics.
type Config struct {
	Brokers []string `yaml:"brokers" env:"BROKERS"`
	// Client names the client library, for package clients.
	Client string `yaml:"client" env:"CLIENT"`

	Options `yaml:"kafka" envPrefix:"KAFKA_"`
}

// Options are the settings under the "kafka" key of a [Config].
type Options struct {
	Group     string `yaml:"group" env:"GROUP"`
	Events    string `yaml:"events_topic" env:"EVENTS_TOPIC"`
	Decisions string `yaml:"decisions_topic" env:"DECISIONS_TOPIC"`
	State     string `yaml:"state_topic" env:"STATE_TOPIC"`
	// Start is where a new group begins, in the syntax of [ParseTime].
	Start string `yaml:"start" env:"START"`
	// Hash is how producers map a session to its partition.
	Hash Hash `yaml:"hash" env:"HASH"`
	// Compression is the codec of what Sluice writes: none, gzip, snappy, lz4 or zstd.
	Compression string `yaml:"compression" env:"COMPRESSION"`

	// Partitions and Replicas apply to the topics that have to be created.
	// If Replicas is 0, it is 3 or the number of brokers, whichever is smaller.
	Partitions int32 `yaml:"partitions" env:"PARTITIONS"`
	Replicas   int16 `yaml:"replicas" env:"REPLICAS"`

	// ConnectTimeout bounds each start-up step, SessionTimeout how long a crashed
	// instance keeps its partitions, and ReplyTimeout the wait for a requested decision.
	ConnectTimeout time.Duration `yaml:"connect_timeout" env:"CONNECT_TIMEOUT"`
	SessionTimeout time.Duration `yaml:"session_timeout" env:"SESSION_TIMEOUT"`
	ReplyTimeout   time.Duration `yaml:"reply_timeout" env:"REPLY_TIMEOUT"`

	TLS  TLS  `yaml:"tls" envPrefix:"TLS_"`
	SASL SASL `yaml:"sasl" envPrefix:"SASL_"`
}

// TLS holds the paths of PEM files. Setting any of them enables TLS.
type TLS struct {
	Enabled  bool   `yaml:"enabled" env:"ENABLED"`
	CAFile   string `yaml:"ca_file" env:"CA_FILE"` // the system's roots if empty
	CertFile string `yaml:"cert_file" env:"CERT_FILE"`
	KeyFile  string `yaml:"key_file" env:"KEY_FILE"`
}

// DefaultConfig returns the default settings. The caller must set Brokers.
func DefaultConfig() Config {
	return Config{
		Client: "franz-go",
		Group:  "sluice", Events: "sluice.events", Decisions: "sluice.decisions", State: "sluice.state",
		Start: "earliest", Hash: Java, Compression: "snappy", Partitions: 12,
		ConnectTimeout: 15 * time.Second, SessionTimeout: 8 * time.Second, ReplyTimeout: 5 * time.Second,
	}
}

// validate checks the settings that need no file or network access.
func (c *Config) validate() error {
	if _, err := ParseTime(c.Start); err != nil {
		return fmt.Errorf("kafka.start: %w", err)
	}
	switch {
	case c.Group == "" || c.Events == "" || c.Decisions == "" || c.State == "":
		return fmt.Errorf("kafka.group (%q), kafka.events_topic (%q), kafka.decisions_topic (%q) and kafka.state_topic (%q) must not be empty",
			c.Group, c.Events, c.Decisions, c.State)
	case c.Events == c.Decisions || c.Events == c.State || c.Decisions == c.State:
		return fmt.Errorf("kafka.events_topic (%q), kafka.decisions_topic (%q) and kafka.state_topic (%q) must all differ",
			c.Events, c.Decisions, c.State)
	case c.Partitions < 1:
		return fmt.Errorf("kafka.partitions must be at least 1, got %d", c.Partitions)
	case c.Replicas < 0:
		return fmt.Errorf("kafka.replicas must be at least 0, got %d", c.Replicas)
	case min(c.ConnectTimeout, c.SessionTimeout, c.ReplyTimeout) < 10*time.Millisecond:
		return fmt.Errorf("kafka.connect_timeout (%v), kafka.session_timeout (%v) and kafka.reply_timeout (%v) must each be at least 10ms",
			c.ConnectTimeout, c.SessionTimeout, c.ReplyTimeout)
	}
	return nil
}

// ParseTime parses "earliest", "latest", a time in RFC 3339, or a duration such as
// 2h, which means that long ago. It returns a timestamp for [Client.Offsets].
func ParseTime(s string) (int64, error) {
	switch strings.ToLower(s) {
	case "earliest":
		return Earliest, nil
	case "latest":
		return Latest, nil
	}
	if ago, err := time.ParseDuration(s); err == nil && ago > 0 {
		return max(0, time.Now().Add(-ago).UnixMilli()), nil
	}
	if parsed, err := time.Parse(time.RFC3339, s); err == nil {
		return max(0, parsed.UnixMilli()), nil
	}
	return 0, fmt.Errorf("%q is not earliest, latest, a time like 2027-01-31T09:00:00Z or a duration like 2h", s)
}

// compressionNames has the name of each [Compression].
var compressionNames = []string{"none", "gzip", "snappy", "lz4", "zstd"}

// Endpoint loads the certificates and the credentials that c refers to.
func (c *Config) Endpoint() (endpoint Endpoint, err error) {
	for _, broker := range c.Brokers {
		broker = strings.TrimSpace(broker)
		if broker != "" {
			endpoint.Brokers = append(endpoint.Brokers, broker)
		}
	}
	if len(endpoint.Brokers) == 0 {
		return endpoint, errors.New("no Kafka brokers are set: give --brokers HOST:PORT, or set SLUICE_BROKERS")
	}
	codec := slices.Index(compressionNames, cmp.Or(strings.ToLower(c.Compression), "none"))
	if codec < 0 {
		return endpoint, fmt.Errorf("kafka.compression must be one of %s, got %q", strings.Join(compressionNames, ", "), c.Compression)
	}
	endpoint.Compression = Compression(codec)
	if c.TLS != (TLS{}) {
		endpoint.TLS, err = c.TLS.loadConfig()
		if err != nil {
			return endpoint, fmt.Errorf("kafka.tls: %w", err)
		}
	}
	if c.SASL != (SASL{}) {
		if err := c.SASL.configureEndpoint(&endpoint); err != nil {
			return endpoint, fmt.Errorf("kafka.sasl: %w", err)
		}
	}
	return endpoint, nil
}

func (t TLS) loadConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		roots, err := fileio.ReadTextFile(t.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("ca_file %s contains no PEM certificate", t.CAFile)
		}
	}
	if (t.CertFile == "") != (t.KeyFile == "") {
		return nil, fmt.Errorf("cert_file (%q) and key_file (%q) must be set together", t.CertFile, t.KeyFile)
	}
	if t.CertFile != "" {
		cert, certErr := fileio.ReadTextFile(t.CertFile)
		key, keyErr := fileio.ReadTextFile(t.KeyFile)
		if err := errors.Join(certErr, keyErr); err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
