package kafka_test

import (
	"testing"

	"sluice/gate"
	"sluice/stream/kafka"
)

func TestInvalidStateRecordRestrictsItsPartitionOnce(t *testing.T) {
	factKey := gate.FactKey{Session: gate.HashSession("a"), Kind: gate.Restricted}.AppendKey(nil)
	for name, key := range map[string][]byte{
		"foreign": []byte("order-17"), "damaged fact": factKey, "layout": []byte("layout"), "annotation": []byte("sluice/x"),
	} {
		t.Run(name, func(t *testing.T) {
			f := newDefaultFixture(t)
			f.scanAllEvents()
			f.requireNoError(f.client.Produce(f.ctx, f.config.State, []kafka.Record{{Key: key, Value: []byte(`{"total":3}`)}}))
			f.scanAllEvents()
			f.sendEvents("a call", "b user")
			f.scanAllEvents()
			f.sendEvents("a call", "b call")
			f.errorKinds = nil
			f.scanAllEvents()
			if !f.hasErrorKind(kafka.ErrorKindLostState) {
				t.Error("no alarm before the repair")
			}

			for _, expectedCount := range []int{1, 0} {
				if invalid, err := f.newFleet().RepairState(f.ctx, false); err != nil || len(invalid) != expectedCount {
					t.Errorf("repaired %v, %v, expected %d records", invalid, err, expectedCount)
				}
			}
			f.broker.Compact()
			f.sendEvents("a call", "b call")
			f.errorKinds = nil
			f.scanAllEvents()
			if f.hasErrorKind(kafka.ErrorKindLostState) {
				t.Error("an alarm after the repair")
			}
			f.assertDecisions("a deny:restricted", "b clear:user_message", "a deny:restricted", "a deny:restricted")
		})
	}
}

func TestRepairRefusesAnotherApplicationsTopic(t *testing.T) {
	f := newDefaultFixture(t)
	f.requireNoError(f.broker.CreateTopic(f.config.State, 1, nil))
	f.requireNoError(f.client.Produce(f.ctx, f.config.State, []kafka.Record{{Key: []byte("order-17"), Value: []byte("{}")}}))
	_, err := f.newFleet().RepairState(f.ctx, false)
	f.assertErrorContains(err, "does not hold Sluice's state")
}
