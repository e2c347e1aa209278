package kafka_test

import (
	"testing"

	"sluice/stream/kafka"
)

func (f *brokerFixture) storeLayout(value string) {
	f.requireNoError(f.broker.CreateTopic(f.config.State, 1, map[string]string{"cleanup.policy": "compact"}))
	f.requireNoError(f.client.Produce(f.ctx, f.config.State, []kafka.Record{{Key: []byte("layout"), Value: []byte(value)}}))
}

func TestIncompatibleTopicsPreventStartup(t *testing.T) {
	create := func(topic, setting, value string) func(*brokerFixture) {
		return func(f *brokerFixture) {
			f.requireNoError(f.broker.CreateTopic(topic, 1, map[string]string{setting: value}))
		}
	}
	after := func(change func(*brokerFixture)) func(*brokerFixture) {
		return func(f *brokerFixture) {
			_, err := f.newScanner()
			f.requireNoError(err)
			change(f)
		}
	}
	for expected, prepare := range map[string]func(*brokerFixture){
		"cleanup.policy=delete, so":         create("sluice.state", "cleanup.policy", "delete"),
		"cleanup.policy=compact,delete, so": create("sluice.state", "cleanup.policy", "compact,delete"),
		"sluice.events is compacted":        create("sluice.events", "cleanup.policy", "compact"),
		"needs its own kafka.state_topic":   after(func(f *brokerFixture) { f.config.Group = "trial" }),
		"written with kafka.hash java":      after(func(f *brokerFixture) { f.config.Hash = kafka.Sarama }),
		"an earlier topic named":            after(func(f *brokerFixture) { f.requireNoError(f.broker.DeleteTopic("sluice.events")) }),
		"upgrade Sluice":                    func(f *brokerFixture) { f.storeLayout(`{"version":2,"starts":"another shape"}`) },
		"does not hold Sluice's state":      func(f *brokerFixture) { f.storeLayout(`something else`) },
	} {
		t.Run(expected, func(t *testing.T) {
			f := newDefaultFixture(t)
			prepare(f)
			_, err := f.newScanner()
			f.assertErrorContains(err, expected)
		})
	}
}

// Every later release must open this sample.
func TestLayoutVersion1(t *testing.T) {
	f := newDefaultFixture(t)
	f.storeLayout(`{"version":1,"group":"sluice","topic":"sluice.events","hash":"java","starts":[1],"inherited":true}`)
	f.sendEvents("a attack", "b call")
	f.scanAllEvents()
	f.assertDecisions("b deny:restricted")
}

func TestOffsetPastTheEndStopsTheScanner(t *testing.T) {
	f := newDefaultFixture(t)
	scanner, err := f.newScanner()
	f.requireNoError(err)
	f.setGroupOffset(10)
	f.assertErrorContains(scanner.Run(f.ctx), "past the end")
}
