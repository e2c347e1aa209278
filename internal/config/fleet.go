package config

import "sluice/stream/kafka"

// Fleet holds the Kafka settings.
type Fleet struct {
	Kafka kafka.Config `yaml:",inline"`
}

func newDefaultFleet() Fleet { return Fleet{kafka.DefaultConfig()} }

// listPathSettings returns a pointer to each setting of f that is a file path.
func (f *Fleet) listPathSettings() []*string {
	k := &f.Kafka
	return []*string{&k.TLS.CAFile, &k.TLS.CertFile, &k.TLS.KeyFile, &k.SASL.PasswordFile, &k.SASL.TokenFile, &k.SASL.AWSCredentialsFile}
}

// listSecretFiles returns the paths of the Kafka credentials; unset ones are
// empty.
func (f *Fleet) listSecretFiles() []string {
	k := &f.Kafka
	return []string{k.TLS.KeyFile, k.SASL.PasswordFile, k.SASL.TokenFile, k.SASL.AWSCredentialsFile}
}
