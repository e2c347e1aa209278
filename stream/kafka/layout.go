package kafka

import (
	"context"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
)

// A layout is the metadata record of a state topic: it identifies the group, topic and
// partitioning that the facts refer to. It is written once, to partition 0, before any fact.
type layout struct {
	Version int    `json:"version"`
	Group   string `json:"group"`
	Topic   string `json:"topic"`
	TopicID string `json:"topic_id,omitzero"`
	Hash    Hash   `json:"hash"`
	// Starts has, for each partition, the offset at which these facts begin.
	Starts []int64 `json:"starts"`
	// Inherited means that the group already had committed offsets when the state
	// topic was created, so the facts of the earlier events are lost.
	Inherited bool `json:"inherited,omitzero"`
}

const layoutVersion = 1

// The keys of the state topic's records that are neither facts nor annotations.
const (
	layoutKey  = "layout"
	barrierKey = "barrier"
)

// loadOrCreateLayout returns the stored layout, or an error if it is incompatible with
// this instance's configuration. If there is none, it stores one; the first write wins.
func (f *Fleet) loadOrCreateLayout(ctx context.Context, events Topic) (*layout, error) {
	configured := layout{Version: layoutVersion, Group: f.config.Group, Topic: events.Name, Hash: f.config.Hash}
	if events.ID != [16]byte{} {
		configured.TopicID = hex.EncodeToString(events.ID[:])
	}
	var stored []byte
	err := f.runStartupStep(ctx, "read topic "+f.config.State, func(ctx context.Context) error {
		// Read the commits first. A commit follows its layout, so commits with no
		// layout after them cannot come from an instance that is starting concurrently.
		committed, err := f.client.Committed(ctx, configured.Group, events.Name)
		if err != nil {
			return fmt.Errorf("offsets of group %s: %w", configured.Group, err)
		}
		stored, err = f.readLayout(ctx)
		if err != nil || stored != nil {
			return err
		}
		if err := f.writeLayout(ctx, configured, committed); err != nil {
			return err
		}
		stored, err = f.readLayout(ctx) // another instance may have written first
		return err
	})
	if err != nil {
		return nil, err
	}
	storedLayout, err := parseLayout(stored)
	if err == nil {
		err = storedLayout.checkCompatible(&configured, events.Partitions)
	}
	if err != nil {
		return nil, fmt.Errorf("topic %s %w", f.config.State, err)
	}
	return storedLayout, nil
}

// readLayout returns the value of the layout record, or nil if there is none.
func (f *Fleet) readLayout(ctx context.Context) ([]byte, error) {
	stored, err := f.readPartitionState(ctx, 0, nil)
	return stored.layout, err
}

// writeLayout produces l with its start offsets: the committed ones where they
// exist, and otherwise those of Options.Start (Earliest, if the group has any commit).
func (f *Fleet) writeLayout(ctx context.Context, l layout, committed map[int32]int64) error {
	timestamp, err := ParseTime(f.config.Start)
	if err != nil {
		return err
	}
	l.Inherited = len(committed) > 0
	if l.Inherited {
		timestamp = Earliest
	}
	l.Starts, err = f.client.Offsets(ctx, l.Topic, timestamp)
	if err != nil {
		return err
	}
	for partition := range l.Starts {
		if offset, ok := committed[int32(partition)]; ok {
			l.Starts[partition] = offset
		}
	}
	value, err := json.Marshal(l, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return f.produceRecords(ctx, f.config.State, []Record{{Key: []byte(layoutKey), Value: value}}, nil)
}

// parseLayout decodes a layout record. The caller prefixes errors with the topic's name.
func parseLayout(value []byte) (*layout, error) {
	var versioned struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(value, &versioned); err == nil && versioned.Version > layoutVersion {
		return nil, fmt.Errorf("has format version %d, but this build reads up to %d: upgrade Sluice", versioned.Version, layoutVersion)
	}
	var l layout
	if err := json.Unmarshal(value, &l); err != nil || l.Version != layoutVersion || len(l.Starts) == 0 {
		return nil, errors.New("does not hold Sluice's state: check kafka.state_topic")
	}
	return &l, nil
}

// checkCompatible returns an error if the facts under l would be wrong for the
// configured layout. The caller prefixes errors with the topic's name.
func (l *layout) checkCompatible(configured *layout, partitions int32) error {
	switch {
	case l.Group != configured.Group || l.Topic != configured.Topic:
		return fmt.Errorf("holds the state of group %q on topic %q: each group and events topic needs its own kafka.state_topic", l.Group, l.Topic)
	case l.TopicID != configured.TopicID && l.TopicID != "" && configured.TopicID != "":
		return fmt.Errorf("holds the state of an earlier topic named %s, whose offsets no longer apply: "+
			"delete it, or set kafka.state_topic to a new name", l.Topic)
	case len(l.Starts) > int(partitions):
		return fmt.Errorf("was written when %s had %d partitions, not %d: %s", l.Topic, len(l.Starts), partitions, repartitionAdvice)
	case l.Hash != configured.Hash:
		return fmt.Errorf("was written with kafka.hash %s, and %s puts sessions on other partitions: %s", l.Hash, configured.Hash, repartitionAdvice)
	}
	return nil
}
