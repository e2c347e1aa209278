package kafka

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/gate"
)

// FuzzStateRecord checks that a second copy of a record, as a retried write leaves
// it, changes no annotation, and that an invalid record changes nothing.
func FuzzStateRecord(f *testing.F) {
	for _, value := range []annotation{
		{Generation: &generation{1, 2, []int64{5, 0}}},
		{Handoff: &handoff{1, 5}},
		{Adoption: &adoption{gate.SessionHash{1}, 1}},
		{RestrictedBelow: 3, RepairedBelow: 2},
	} {
		record := newAnnotationRecord(0, "name", value)
		f.Add(record.Key, record.Value)
	}
	f.Add([]byte(layoutKey), []byte(`{"version":1,"group":"g","topic":"t","hash":"murmur2","starts":[0]}`))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		var states [3]*partitionState // by the number of copies of the record
		var err error
		for copyCount := range states {
			s := newPartitionState()
			for range copyCount {
				err = s.addRecord(&Record{Key: key, Value: value})
			}
			states[copyCount] = s
		}
		expected := states[1]
		if err != nil {
			expected = states[0]
		}
		listAnnotations := func(s *partitionState) []any {
			return []any{s.generations, s.handoffs, s.adoptions, s.restrictedBelow, s.repairedBelow, s.hasValidLayout, len(s.facts) > 0}
		}
		if diff := cmp.Diff(listAnnotations(expected), listAnnotations(states[2])); diff != "" {
			t.Errorf("addRecord returned %v:\n%s", err, diff)
		}
		for _, g := range states[2].generations {
			if partition := Java.Partition(key, g.Partitions); int(partition) >= len(g.Ends) {
				t.Errorf("partition %d has no end offset in %+v", partition, g)
			}
		}
		if err != nil && len(value) > 64 && strings.Contains(err.Error(), string(value)) {
			t.Errorf("the error quotes the value: %v", err)
		}
	})
}
