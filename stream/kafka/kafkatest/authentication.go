package kafkatest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"sluice/stream/kafka"
)

// checkAuthentication checks that valid TLS and SASL credentials work, and that
// invalid ones give an error that does not contain the password.
func checkAuthentication(t *testing.T, dial Dial) {
	t.Parallel()
	certificate, trusted := newSelfSignedCertificate(t)
	server := &tls.Config{Certificates: []tls.Certificate{certificate}}
	mutual := &tls.Config{Certificates: server.Certificates, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	anonymous := &tls.Config{RootCAs: trusted}

	type login struct {
		broker     []kfake.Opt
		right, bad kafka.Endpoint
	}
	cases := map[string]login{
		"TLS": {[]kfake.Opt{kfake.TLS(server)}, kafka.Endpoint{TLS: anonymous}, kafka.Endpoint{TLS: &tls.Config{RootCAs: x509.NewCertPool()}}},
		"mutual TLS": {
			[]kfake.Opt{kfake.TLS(mutual)},
			kafka.Endpoint{TLS: &tls.Config{RootCAs: trusted, Certificates: server.Certificates}}, kafka.Endpoint{TLS: anonymous},
		},
	}
	const password = "right-secret-½" // SASLprep would change it, but Kafka uses its bytes
	for _, mechanism := range []string{kafka.Plain, kafka.ScramSHA256, kafka.ScramSHA512} {
		cases[mechanism] = login{
			[]kfake.Opt{kfake.TLS(server), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "scanner", password)},
			kafka.Endpoint{TLS: anonymous, Mechanism: mechanism, User: "scanner", Password: password},
			kafka.Endpoint{TLS: anonymous, Mechanism: mechanism, User: "scanner", Password: "wrong-secret"},
		}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.right.Brokers = startBroker(t, c.broker...).Addrs()
			c.bad.Brokers = c.right.Brokers
			checkAllConnections(newFixture(t, dial, c.right))

			client, err := dial(c.bad)
			if err == nil {
				defer client.Close()
				timeoutCtx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
				defer cancel()
				_, err = client.Brokers(timeoutCtx)
			}
			if err == nil || strings.Contains(err.Error(), "wrong-secret") {
				t.Errorf("invalid credentials gave the error %v", err)
			}
		})
	}
}

// checkAllConnections produces, fetches and joins a group, since a client may
// configure each of those connections separately.
func checkAllConnections(f *fixture) {
	f.produceRecords(kafka.Record{Value: []byte("v")})
	f.assertEqual("values", f.readValues(0, 1), []string{"v"})

	ctx, leave := context.WithCancel(f.ctx)
	defer leave()
	group := kafka.Group{
		Name: f.topic, Topic: f.topic, Timeout: 30 * time.Second,
		Joined: func(bool) {}, Trouble: func(err error) { f.Log(err) },
	}
	f.requireNoError(f.client.Join(ctx, group, func(context.Context, kafka.Claim) { leave() }))
	f.requireNoError(f.ctx.Err())
}

// newSelfSignedCertificate returns a certificate for 127.0.0.1, and a pool that trusts it.
func newSelfSignedCertificate(t *testing.T) (tls.Certificate, *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(leaf)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, trusted
}
