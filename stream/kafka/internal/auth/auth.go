// Package auth implements the SASL mechanisms for both clients.
package auth

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"sluice/stream/kafka"
)

// NewMechanism returns the mechanism of endpoint, or nil if it has none. OAUTHBEARER
// and AWS_MSK_IAM get the credentials again for each authentication.
func NewMechanism(endpoint kafka.Endpoint) (sasl.Mechanism, error) {
	user, password := endpoint.User, string(endpoint.Password)
	switch {
	case endpoint.Mechanism == "":
		return nil, nil
	case endpoint.Mechanism == kafka.Plain:
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case endpoint.Mechanism == kafka.ScramSHA256:
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	case endpoint.Mechanism == kafka.ScramSHA512:
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
	case endpoint.Mechanism == kafka.OAuthBearer && endpoint.GetToken != nil:
		return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
			token, err := endpoint.GetToken(ctx)
			return oauth.Auth{Token: string(token), Extensions: endpoint.Extensions}, err
		}), nil
	case endpoint.Mechanism == kafka.AWSMSKIAM && endpoint.GetAWSCredentials != nil:
		return aws.ManagedStreamingIAM(func(ctx context.Context) (aws.Auth, error) {
			c, err := endpoint.GetAWSCredentials(ctx)
			return aws.Auth{AccessKey: c.AccessKeyID, SecretKey: string(c.SecretAccessKey), SessionToken: string(c.SessionToken), UserAgent: "sluice"}, err
		}), nil
	}
	return nil, fmt.Errorf("SASL mechanism %q is unknown or has no credentials", endpoint.Mechanism)
}
