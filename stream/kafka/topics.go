package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// ensureTopic describes the topic name, creating it first if it is missing.
func (f *Fleet) ensureTopic(ctx context.Context, name string, partitions int32, cleanupPolicy string) (topic Topic, err error) {
	err = f.runStartupStep(ctx, "open topic "+name, func(ctx context.Context) error {
		topic, err = f.client.Describe(ctx, name)
		if !errors.Is(err, ErrNoTopic) {
			return err
		}
		if err := f.createTopic(ctx, name, partitions, cleanupPolicy); err != nil {
			return fmt.Errorf("create the topic: %w", err)
		}
		topic, err = f.client.Describe(ctx, name)
		return err
	})
	if limit, err := strconv.Atoi(topic.Settings["max.message.bytes"]); err == nil {
		f.messageLimits.Store(name, limit)
	}
	return topic, err
}

// createTopic creates a topic with durable replication settings and cleanupPolicy.
// If the cluster refuses, it tries again with each of listFallbackTopics.
func (f *Fleet) createTopic(ctx context.Context, name string, partitions int32, cleanupPolicy string) error {
	replicas := f.config.Replicas
	if replicas == 0 {
		brokers, err := f.client.Brokers(ctx)
		if err != nil {
			return err
		}
		replicas = int16(min(3, brokers))
	}
	settings := map[string]string{
		"cleanup.policy":                 cleanupPolicy,
		"min.insync.replicas":            strconv.Itoa(min(2, int(replicas))),
		"unclean.leader.election.enable": "false",
		"max.message.bytes":              strconv.Itoa(MaxBatchBytes),
	}
	if cleanupPolicy == "compact" {
		// The newest segment is never compacted, and a restore has to read it.
		settings["segment.bytes"] = strconv.Itoa(64 << 20)
	}
	preferred := Topic{Name: name, Partitions: partitions, Replicas: replicas, Settings: settings}
	refusal := f.client.Create(ctx, preferred)
	if !errors.Is(refusal, ErrRefused) {
		return refusal
	}
	var err error
	for _, topic := range f.listFallbackTopics(preferred) {
		err = f.client.Create(ctx, topic)
		if err == nil {
			f.log.Warn("the cluster refused the preferred settings, so the topic was created with fewer",
				"topic", name, "settings", topic.Settings, "refusal", refusal)
		}
		if !errors.Is(err, ErrRefused) {
			return err
		}
	}
	if err.Error() == refusal.Error() {
		return refusal
	}
	return fmt.Errorf("%w; with only cleanup.policy: %w", refusal, err)
}

// managedMessageBytes is the highest max.message.bytes of MSK Serverless, and of the
// smaller clusters of Confluent Cloud.
const managedMessageBytes = 8 << 20

// listFallbackTopics returns preferred with ever fewer settings, for a managed cluster
// that fixes or limits them. The last ones leave the replication factor to the cluster,
// unless it is configured.
func (f *Fleet) listFallbackTopics(preferred Topic) (topics []Topic) {
	values := maps.Clone(preferred.Settings)
	values["max.message.bytes"] = strconv.Itoa(managedMessageBytes)
	replicaCounts := []int16{preferred.Replicas}
	if f.config.Replicas == 0 {
		replicaCounts = append(replicaCounts, -1)
	}
	for _, replicas := range replicaCounts {
		for _, names := range [][]string{
			{"max.message.bytes", "min.insync.replicas", "unclean.leader.election.enable"},
			{"max.message.bytes", "min.insync.replicas"},
			{"max.message.bytes"},
			{"min.insync.replicas"},
			{},
		} {
			settings := map[string]string{"cleanup.policy": values["cleanup.policy"]}
			for _, name := range names {
				settings[name] = values[name]
			}
			topics = append(topics, Topic{Name: preferred.Name, Partitions: preferred.Partitions, Replicas: replicas, Settings: settings})
		}
	}
	return topics
}

// ensureEventsTopic creates or describes the events topic, and checks its configuration.
func (f *Fleet) ensureEventsTopic(ctx context.Context) (Topic, error) {
	events, err := f.ensureTopic(ctx, f.config.Events, f.config.Partitions, "delete")
	if err != nil {
		return events, err
	}
	if strings.Contains(events.Settings["cleanup.policy"], "compact") {
		return events, fmt.Errorf("topic %s is compacted, which drops all but a session's last event: set its cleanup.policy to delete", events.Name)
	}
	if limit := f.getMessageLimit(events.Name); limit > 0 && limit < MaxBatchBytes {
		f.log.Info("an event that exceeds the topic's max.message.bytes after compression restricts its session",
			"topic", events.Name, "max_message_bytes", limit)
	}
	return events, nil
}

// repartitionAdvice ends each error that means sessions may have moved to other partitions.
const repartitionAdvice = "to continue, stop every instance and set kafka.state_topic to a new name; " +
	"each session is then restricted until its next user message (see docs/kafka.md)"

// checkStateTopic returns an error if the state topic's configuration could lose a fact.
func checkStateTopic(state Topic) error {
	switch policy := state.Settings["cleanup.policy"]; {
	case policy == "":
		return fmt.Errorf("cannot read cleanup.policy of topic %s: grant this user DescribeConfigs on it", state.Name)
	case policy != "compact":
		return fmt.Errorf("topic %s has cleanup.policy=%s, so Kafka would delete live restrictions: "+
			"run kafka-configs.sh --alter --topic %[1]s --add-config cleanup.policy=compact", state.Name, policy)
	case state.Settings["unclean.leader.election.enable"] == "true":
		return fmt.Errorf("topic %s allows unclean elections, which can lose restrictions: "+
			"run kafka-configs.sh --alter --topic %[1]s --add-config unclean.leader.election.enable=false", state.Name)
	}
	return nil
}
