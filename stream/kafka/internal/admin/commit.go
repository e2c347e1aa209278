package admin

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"sluice/stream/kafka"
)

// A Member identifies a group member and generation, which the coordinator uses to fence commits.
type Member struct {
	ID         string
	Generation int32
}

// CommitOffset stores one partition's offset for a member of a group.
func CommitOffset(ctx context.Context, requestor kmsg.Requestor, group kafka.Group, member Member, partition int32, next int64) error {
	if member.ID == "" {
		// The broker would accept this as an administrator's commit.
		return fmt.Errorf("commit to group %q: the member ID is empty", group.Name)
	}
	offset := kmsg.NewOffsetCommitRequestTopicPartition()
	offset.Partition, offset.Offset = partition, next
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = group.Name, member.ID, member.Generation
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: group.Topic, Partitions: []kmsg.OffsetCommitRequestTopicPartition{offset}}}
	response, err := request.RequestWith(ctx, requestor)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return errIncompleteResponse
	}
	return ConvertErrorCode(response.Topics[0].Partitions[0].ErrorCode)
}
