package kafka

import (
	"context"
	"fmt"
)

// RepairState returns the invalid records of the state topic and, unless dryRun is set,
// repairs them: it deletes those of other producers, and ends the alarm for the rest.
// It lifts no restriction, and is safe while scanners run.
func (f *Fleet) RepairState(ctx context.Context, dryRun bool) (invalid []InvalidRecord, err error) {
	var partitionCount int32
	if err := f.runStartupStep(ctx, "open topic "+f.config.State, func(ctx context.Context) error {
		partitionCount, err = f.countPartitions(ctx, f.config.State)
		return err
	}); err != nil {
		return nil, err
	}
	for partition := range partitionCount {
		var found []InvalidRecord
		err := f.runStartupStep(ctx, fmt.Sprintf("repair partition %d of %s", partition, f.config.State), func(ctx context.Context) error {
			stored, err := f.readPartitionState(ctx, partition, nil)
			if err != nil {
				return err
			}
			if partition == 0 && !stored.hasValidLayout {
				// The topic may belong to another application, whose records must not be deleted.
				return fmt.Errorf("%w: the topic has no layout record, so it does not hold Sluice's state: check kafka.state_topic", errPermanent)
			}
			found = stored.listInvalidFrom(stored.repairedBelow)
			if dryRun || len(found) == 0 {
				return nil
			}
			return f.produceRecords(ctx, f.config.State, buildRepairRecords(found, stored.layout), nil)
		})
		if err != nil {
			return invalid, err
		}
		invalid = append(invalid, found...)
	}
	return invalid, nil
}

// buildRepairRecords returns the records that repair invalid, which is from one partition.
// A record that may hold a fact is kept, so that it still restricts a partition that has
// not been restored since it was written.
func buildRepairRecords(invalid []InvalidRecord, layout []byte) (records []Record) {
	for _, r := range invalid {
		switch {
		case r.Partition == 0 && string(r.key) == layoutKey:
			records = append(records, Record{Key: r.key, Value: layout})
		case r.key != nil && !r.mayHoldFact:
			records = append(records, Record{Partition: r.Partition, Key: r.key})
		}
	}
	last := invalid[len(invalid)-1]
	return append(records, newAnnotationRecord(last.Partition, "repaired", annotation{RepairedBelow: last.Offset + 1}))
}
