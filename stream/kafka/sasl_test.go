package kafka_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
	"sluice/stream/kafka/clients"
)

// mockSASL makes the broker accept a login whose first message has all of parts. It
// returns the number of accepted logins.
func (f *brokerFixture) mockSASL(mechanism, reply string, parts ...string) *atomic.Int64 {
	var loginCount atomic.Int64
	f.broker.ControlKey(kmsg.SASLHandshake.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		f.broker.KeepControl()
		response := r.ResponseKind().(*kmsg.SASLHandshakeResponse)
		if r.(*kmsg.SASLHandshakeRequest).Mechanism != mechanism {
			response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		return response, nil, true
	})
	f.broker.ControlKey(kmsg.SASLAuthenticate.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		f.broker.KeepControl()
		response := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		for _, part := range parts {
			if message := string(r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes); !strings.Contains(message, part) {
				f.Errorf("the login %q lacks %q", message, part)
			}
		}
		loginCount.Add(1)
		response.SASLAuthBytes = []byte(reply)
		return response, nil, true
	})
	return &loginCount
}

// startTokenServer returns the URL of a token endpoint that repeats a wrong secret in its refusal.
func startTokenServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if user, secret, _ := r.BasicAuth(); user != "scanner" || secret != "right-secret" || r.FormValue("scope") != "kafka" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_client","error_description":"wrong-secret is not valid"}`)
			return
		}
		fmt.Fprint(w, `{"access_token":"issued-token","token_type":"Bearer","expires_in":3600}`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func writeFile(t *testing.T, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTokenAndIAMLogins(t *testing.T) {
	t.Setenv("AWS_REGION", "eu-west-1") // the broker's address names none
	t.Setenv("AWS_ACCESS_KEY_ID", "ENVKEY")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
	t.Setenv("AWS_SESSION_TOKEN", "")
	credentialsFile := writeFile(t, filepath.Join(t.TempDir(), "aws.json"),
		`{"Version":1,"AccessKeyId":"FILEKEY","SecretAccessKey":"test-secret","SessionToken":"session"}`)
	for name, test := range map[string]struct {
		sasl             kafka.SASL
		mechanism, reply string
		parts            []string
	}{
		"token URL": {
			kafka.SASL{
				Mechanism: "oauthbearer", TokenURL: startTokenServer(t), User: "scanner", Password: "right-secret",
				Scope: "kafka", Extensions: "logicalCluster=lkc-1, identityPoolId=pool-2",
			},
			"OAUTHBEARER", "", []string{"n,,\x01auth=Bearer issued-token\x01identityPoolId=pool-2\x01logicalCluster=lkc-1\x01\x01"},
		},
		"IAM environment": {kafka.SASL{Mechanism: "aws-msk-iam"}, "AWS_MSK_IAM", "{}", []string{"ENVKEY/", "/eu-west-1/kafka-cluster/", `"host":"127.0.0.1"`}},
		"IAM file": {
			kafka.SASL{Mechanism: "aws-msk-iam", AWSCredentialsFile: credentialsFile},
			"AWS_MSK_IAM", "{}", []string{"FILEKEY/", `"x-amz-security-token":"session"`, `"x-amz-signature"`},
		},
	} {
		for _, client := range clients.Names {
			t.Run(name+"/"+client, func(t *testing.T) {
				f := newFixture(t, client)
				loginCount := f.mockSASL(test.mechanism, test.reply, test.parts...)
				f.config.SASL = test.sasl
				f.client = newClient(f)
				f.sendEvents("a attack")
				f.scanAllEvents()
				f.assertDecisions("a block:threshold")
				if loginCount.Load() == 0 {
					t.Error("the client did not log in")
				}
			})
		}
	}
}

func newTokenSource(t *testing.T, sasl kafka.SASL) func(context.Context) (kafka.Secret, error) {
	config := kafka.Config{Brokers: []string{"b:1"}, SASL: sasl}
	endpoint, err := config.Endpoint()
	if err != nil {
		t.Fatal(err)
	}
	return endpoint.GetToken
}

func TestTokenFileIsReadForEachLogin(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "token"), "first\n")
	source := newTokenSource(t, kafka.SASL{Mechanism: "oauthbearer", TokenFile: path})
	writeFile(t, path, "second \r\n")
	if token, err := source(t.Context()); token != "second" {
		t.Errorf("got %q, %v", string(token), err)
	}
}

func TestCredentialFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "credential")
	password := kafka.SASL{Mechanism: kafka.Plain, User: "u", PasswordFile: path}
	for _, c := range []struct {
		sasl                                  kafka.SASL
		text, expectedPassword, expectedError string
	}{
		{password, "\ufeff\na secret \r\n  \r\n", "a secret ", ""},
		{password, "\n", "", "has 0 lines of text"},
		{password, "user\nsecret\n", "", "has 2 lines of text"},
		{kafka.SASL{Mechanism: kafka.OAuthBearer, TokenFile: path}, "", "", "has 0 lines of text"},
		{kafka.SASL{Mechanism: kafka.AWSMSKIAM, AWSCredentialsFile: path}, `{"AccessKeyId":secret}`, "", "invalid JSON after byte 15"},
	} {
		writeFile(t, path, c.text)
		config := kafka.Config{Brokers: []string{"b:1"}, SASL: c.sasl}
		endpoint, err := config.Endpoint()
		if string(endpoint.Password) != c.expectedPassword || (err == nil) != (c.expectedError == "") ||
			err != nil && (!strings.Contains(err.Error(), c.expectedError) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%q gives the password %q and the error %v", c.text, string(endpoint.Password), err)
		}
	}
}

func TestTokenRefusalOmitsTheSecret(t *testing.T) {
	_, err := newTokenSource(t, kafka.SASL{Mechanism: "oauthbearer", TokenURL: startTokenServer(t), User: "scanner", Password: "wrong-secret"})(t.Context())
	if err == nil || !strings.Contains(err.Error(), "invalid_client") || strings.Contains(err.Error(), "wrong-secret") {
		t.Errorf("got the error %v", err)
	}
}
