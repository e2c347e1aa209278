// Package admin implements the metadata and offset requests of kafka.Client once,
// on any kmsg.Requestor that routes a request to the right broker.
package admin

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
)

// Client implements the methods of kafka.Client that transfer no records.
type Client struct{ Requestor kmsg.Requestor }

var errIncompleteResponse = errors.New("the broker's response omits a requested topic or partition")

// ConvertErrorCode converts a protocol error code to the error that kafka.Client
// specifies for it. It returns nil for code 0.
func ConvertErrorCode(code int16) error {
	err := kerr.TypedErrorForCode(code)
	switch err {
	case nil:
		return nil
	case kerr.UnknownTopicOrPartition:
		return kafka.ErrNoTopic
	case kerr.OffsetOutOfRange:
		return kafka.ErrOutOfRange
	case kerr.MessageTooLarge, kerr.RecordListTooLarge:
		return fmt.Errorf("%w: %w", kafka.ErrRecordTooLarge, err)
	case kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed,
		kerr.InvalidRecord, kerr.InvalidTopicException,
		kerr.InvalidConfig, kerr.InvalidPartitions, kerr.InvalidReplicationFactor, kerr.PolicyViolation:
		return fmt.Errorf("%w: %w", kafka.ErrRefused, err)
	}
	return err
}

// convertTopicError converts the result of a request that changes a topic, and adds the
// broker's explanation. Managed clusters also refuse a setting as an invalid request.
func convertTopicError(code int16, explanation *string) error {
	err := ConvertErrorCode(code)
	if errors.Is(err, kerr.InvalidRequest) {
		err = fmt.Errorf("%w: %w", kafka.ErrRefused, err)
	}
	if err != nil && explanation != nil {
		return fmt.Errorf("%w The broker says: %q", err, *explanation)
	}
	return err
}

// Brokers counts the live brokers.
func (c Client) Brokers(ctx context.Context) (int, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // nil would request every topic
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return 0, err
	}
	return len(response.Brokers), nil
}

// fetchTopicMetadata returns a topic without its Settings.
func (c Client) fetchTopicMetadata(ctx context.Context, name string) (kafka.Topic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return kafka.Topic{}, err
	}
	for _, topic := range response.Topics {
		if err := ConvertErrorCode(topic.ErrorCode); err != nil {
			return kafka.Topic{}, err
		}
		if len(topic.Partitions) > 0 {
			return kafka.Topic{
				Name: name, ID: topic.TopicID,
				Partitions: int32(len(topic.Partitions)), Replicas: int16(len(topic.Partitions[0].Replicas)),
			}, nil
		}
	}
	return kafka.Topic{}, errIncompleteResponse
}

// CountPartitions implements kafka.PartitionCounter.
func (c Client) CountPartitions(ctx context.Context, name string) (int32, error) {
	topic, err := c.fetchTopicMetadata(ctx, name)
	return topic.Partitions, err
}

// AddPartitions implements kafka.PartitionAdder.
func (c Client) AddPartitions(ctx context.Context, name string, count int32) error {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: name, Count: count}}
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 {
		return errIncompleteResponse
	}
	// INVALID_PARTITIONS means that the topic already has count partitions or more.
	if err := convertTopicError(response.Topics[0].ErrorCode, response.Topics[0].ErrorMessage); !errors.Is(err, kerr.InvalidPartitions) {
		return err
	}
	return nil
}

// Describe returns a topic's metadata and, if this user is authorized, its settings.
func (c Client) Describe(ctx context.Context, name string) (kafka.Topic, error) {
	topic, err := c.fetchTopicMetadata(ctx, name)
	if err != nil {
		return topic, err
	}
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}}
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return topic, err
	}
	topic.Settings = map[string]string{}
	for _, resource := range response.Resources {
		if err := ConvertErrorCode(resource.ErrorCode); err != nil && !errors.Is(err, kerr.TopicAuthorizationFailed) {
			return topic, err
		}
		for _, setting := range resource.Configs {
			if setting.Value != nil {
				topic.Settings[setting.Name] = *setting.Value
			}
		}
	}
	return topic, nil
}

// Create creates topic unless it exists.
func (c Client) Create(ctx context.Context, topic kafka.Topic) error {
	topicRequest := kmsg.CreateTopicsRequestTopic{Topic: topic.Name, NumPartitions: topic.Partitions, ReplicationFactor: topic.Replicas}
	for name, value := range topic.Settings {
		topicRequest.Configs = append(topicRequest.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{topicRequest}
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 {
		return errIncompleteResponse
	}
	if err := convertTopicError(response.Topics[0].ErrorCode, response.Topics[0].ErrorMessage); !errors.Is(err, kerr.TopicAlreadyExists) {
		return err
	}
	return nil
}

// Offsets returns each partition's first offset at or after timestamp.
func (c Client) Offsets(ctx context.Context, name string, timestamp int64) ([]int64, error) {
	topic, err := c.fetchTopicMetadata(ctx, name)
	if err != nil {
		return nil, err
	}
	offsets := make([]int64, topic.Partitions)
	if timestamp >= 0 {
		// List the end offsets first, so that a record produced between the requests is not skipped.
		if err := c.listOffsets(ctx, name, kafka.Latest, offsets); err != nil {
			return nil, err
		}
	}
	return offsets, c.listOffsets(ctx, name, timestamp, offsets)
}

// listOffsets stores each partition's first offset at or after timestamp in offsets.
// It leaves the entry of a partition that has no such record unchanged.
func (c Client) listOffsets(ctx context.Context, name string, timestamp int64, offsets []int64) error {
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: name}}
	for partition := range offsets {
		partitionRequest := kmsg.NewListOffsetsRequestTopicPartition()
		partitionRequest.Partition, partitionRequest.Timestamp = int32(partition), timestamp
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, partitionRequest)
	}
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return err
	}
	responseCount := 0
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := ConvertErrorCode(partition.ErrorCode); err != nil {
				return err
			}
			if partition.Offset >= 0 && int(uint32(partition.Partition)) < len(offsets) {
				offsets[partition.Partition] = partition.Offset
			}
			responseCount++
		}
	}
	if responseCount != len(offsets) {
		return errIncompleteResponse
	}
	return nil
}

// Committed returns a group's offsets in a topic.
func (c Client) Committed(ctx context.Context, group, name string) (map[int32]int64, error) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = group
	response, err := request.RequestWith(ctx, c.Requestor)
	if err != nil {
		return nil, err
	}
	if err := ConvertErrorCode(response.ErrorCode); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	offsets := map[int32]int64{}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := ConvertErrorCode(partition.ErrorCode); err != nil {
				return nil, err
			}
			if topic.Topic == name && partition.Offset >= 0 {
				offsets[partition.Partition] = partition.Offset
			}
		}
	}
	return offsets, nil
}
