package kafka

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"sluice/internal/fileio"
)

// SASL holds credentials. Password cannot be set in a settings file.
type SASL struct {
	Mechanism string `yaml:"mechanism" env:"MECHANISM"`
	// With TokenURL, User and the password are the OAuth client's ID and secret.
	User         string `yaml:"user" env:"USER"`
	Password     Secret `yaml:"-" env:"PASSWORD"`
	PasswordFile string `yaml:"password_file" env:"PASSWORD_FILE"`

	// OAuthBearer takes its token from TokenFile, or from TokenURL by the client
	// credentials grant. Extensions has the form NAME=VALUE,NAME=VALUE.
	TokenFile  string `yaml:"token_file" env:"TOKEN_FILE"`
	TokenURL   string `yaml:"token_url" env:"TOKEN_URL"`
	Scope      string `yaml:"scope" env:"SCOPE"`
	Extensions string `yaml:"extensions" env:"EXTENSIONS"`

	// AWSCredentialsFile holds [AWSCredentials] as JSON. If it is empty, AWSMSKIAM
	// uses the standard environment variables.
	AWSCredentialsFile string `yaml:"aws_credentials_file" env:"AWS_CREDENTIALS_FILE"`
}

// tokenTimeout bounds a request to SASL.TokenURL.
const tokenTimeout = 10 * time.Second

// configureEndpoint sets the mechanism and credentials of endpoint. It reads each
// file once, so that a wrong path is reported at start-up.
func (s SASL) configureEndpoint(endpoint *Endpoint) (err error) {
	endpoint.Mechanism, endpoint.User = strings.ReplaceAll(strings.ToLower(s.Mechanism), "_", "-"), s.User
	switch endpoint.Mechanism {
	case Plain, ScramSHA256, ScramSHA512:
		endpoint.Password, err = s.loadPassword()
	case OAuthBearer:
		if endpoint.Extensions, err = parseExtensions(s.Extensions); err == nil {
			endpoint.GetToken, err = s.newTokenSource()
		}
	case AWSMSKIAM:
		endpoint.GetAWSCredentials = func(context.Context) (AWSCredentials, error) { return s.loadAWSCredentials() }
		_, err = s.loadAWSCredentials()
	default:
		err = fmt.Errorf("mechanism must be %s, %s, %s, %s or %s, got %q", Plain, ScramSHA256, ScramSHA512, OAuthBearer, AWSMSKIAM, s.Mechanism)
	}
	return err
}

// loadPassword returns Password, or the contents of PasswordFile.
func (s SASL) loadPassword() (Secret, error) {
	switch {
	case s.User == "":
		return "", errors.New("user must not be empty")
	case (s.Password == "") == (s.PasswordFile == ""):
		return "", errors.New("set exactly one of password_file and SLUICE_KAFKA_SASL_PASSWORD")
	case s.Password != "":
		return s.Password, nil
	}
	return readSecretFile(s.PasswordFile)
}

// readSecretFile returns the one line at path that is not blank. It keeps the line's
// spaces, which a password may have.
func readSecretFile(path string) (Secret, error) {
	text, err := fileio.ReadTextFile(path)
	if err != nil {
		return "", err
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) != 1 {
		return "", fmt.Errorf("%s has %d lines of text, expected 1", path, len(lines))
	}
	return Secret(lines[0]), nil
}

// readTokenFile returns the token at path, without surrounding whitespace.
func readTokenFile(path string) (Secret, error) {
	line, err := readSecretFile(path)
	return Secret(strings.TrimSpace(string(line))), err
}

func parseExtensions(list string) (map[string]string, error) {
	extensions := map[string]string{}
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("extensions must have the form NAME=VALUE,NAME=VALUE, got %q", pair)
		}
		extensions[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return extensions, nil
}

// newTokenSource returns a function that reads TokenFile, or requests a token from
// TokenURL and caches it until it expires.
func (s SASL) newTokenSource() (func(context.Context) (Secret, error), error) {
	if (s.TokenFile == "") == (s.TokenURL == "") {
		return nil, errors.New("set exactly one of token_file and token_url")
	}
	if s.TokenFile != "" {
		_, err := readTokenFile(s.TokenFile)
		return func(context.Context) (Secret, error) { return readTokenFile(s.TokenFile) }, err
	}
	if !isConfidentialURL(s.TokenURL) {
		return nil, errors.New("token_url must start with https://, unless its host is a loopback address")
	}
	secret, err := s.loadPassword()
	if err != nil {
		return nil, err
	}
	grant := clientcredentials.Config{ClientID: s.User, ClientSecret: string(secret), TokenURL: s.TokenURL, Scopes: strings.Fields(s.Scope)}
	source := grant.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: tokenTimeout}))
	return func(context.Context) (Secret, error) {
		token, err := source.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			// The library's message has the response body, which may repeat the secret.
			return "", fmt.Errorf("kafka.sasl.token_url responded with status %d and error code %q", refusal.Response.StatusCode, refusal.ErrorCode)
		} else if err != nil {
			return "", fmt.Errorf("kafka.sasl.token_url: %w", err)
		}
		return Secret(token.AccessToken), nil
	}, nil
}

// isConfidentialURL reports whether a request to address is encrypted or stays on this host.
func isConfidentialURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // the zero address is not loopback
	return parsed.Scheme == "https" || parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost")
}

// loadAWSCredentials reads AWSCredentialsFile or, if there is none, the environment.
func (s SASL) loadAWSCredentials() (credentials AWSCredentials, err error) {
	if s.AWSCredentialsFile == "" {
		credentials = AWSCredentials{os.Getenv("AWS_ACCESS_KEY_ID"), Secret(os.Getenv("AWS_SECRET_ACCESS_KEY")), Secret(os.Getenv("AWS_SESSION_TOKEN"))}
		if credentials.AccessKeyID == "" || credentials.SecretAccessKey == "" {
			err = errors.New("set aws_credentials_file, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
		}
		return credentials, err
	}
	text, err := fileio.ReadTextFile(s.AWSCredentialsFile)
	if err != nil {
		return credentials, err
	}
	// The library's errors are not wrapped, since they may quote a key.
	err = json.Unmarshal(text, &credentials)
	if invalid, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return credentials, fmt.Errorf("aws_credentials_file %s has invalid JSON after byte %d", s.AWSCredentialsFile, invalid.ByteOffset)
	}
	if err != nil || credentials.AccessKeyID == "" || credentials.SecretAccessKey == "" {
		return credentials, fmt.Errorf("aws_credentials_file %s must hold a JSON object with AccessKeyId and SecretAccessKey", s.AWSCredentialsFile)
	}
	return credentials, nil
}
