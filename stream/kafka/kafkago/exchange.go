package kafkago

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	segment "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// An exchange is a request and its response in package kmsg's types, sent over
// one of kafka-go's connections. kafka-go's own types have no topic IDs, and
// decode every record batch before the caller can apply a limit.
type exchange struct {
	request  kmsg.Request
	response kmsg.Response
	buffer   []byte // holds the response, which points into it
}

const maxResponseBytes = 128 << 20

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID("sluice"))

//nolint:revive // kafka-go's interface spells it so
func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.request.Key()) }

// Required implements protocol.RawExchanger. It sets the request's version to the
// one that kafka-go negotiated, unless a higher one is set.
func (e *exchange) Required(versions map[protocol.ApiKey]int16) bool {
	e.request.SetVersion(max(e.request.GetVersion(), versions[e.ApiKey()]))
	return true
}

// RawExchange writes the request to conn and reads the response. It has exclusive
// use of conn, so the correlation ID can be constant.
func (e *exchange) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if _, err := conn.Write(formatter.AppendRequest(nil, e.request, 0)); err != nil {
		return nil, err
	}
	var head [8]byte // the size, and the correlation id
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return nil, err
	}
	size := int(int32(binary.BigEndian.Uint32(head[:]))) - 4
	if size < 1 || size > maxResponseBytes {
		return nil, fmt.Errorf("the broker's response size is %d bytes, expected 1 to %d", size, maxResponseBytes)
	}
	e.buffer = slices.Grow(e.buffer[:0], size)[:size]
	if _, err := io.ReadFull(conn, e.buffer); err != nil {
		return nil, err
	}
	body := e.buffer
	e.response = e.request.ResponseKind()
	if e.response.IsFlexible() {
		body = body[1:] // the header's count of tags, of which the protocol defines none
	}
	return e, e.response.ReadFrom(body)
}

// sendMessage performs one round trip. After an error the transport may still be using message.
func sendMessage(ctx context.Context, api *segment.Client, message protocol.Message) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := api.Transport.RoundTrip(ctx, api.Addr, message)
	return err
}

// leaderMessage routes an exchange to a partition's leader.
type leaderMessage struct {
	*exchange
	topic     string
	partition int32
}

func (m leaderMessage) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	partition, known := cluster.Topics[m.topic].Partitions[m.partition]
	if leader, ok := cluster.Brokers[partition.Leader]; known && ok {
		return leader, nil
	}
	return protocol.Broker{}, protocol.NewErrNoLeader(m.topic, m.partition)
}

// coordinatorMessage routes an exchange to a group's coordinator.
type coordinatorMessage struct {
	*exchange
	group string
}

func (m coordinatorMessage) Group() string { return m.group }

// controllerMessage routes an exchange to the broker that changes topics.
type controllerMessage struct{ *exchange }

func (controllerMessage) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: cluster.Controller}, nil
}

// A requestor routes the requests of package admin.
type requestor struct {
	api             *segment.Client
	metadataVersion atomic.Int32
}

func (r *requestor) Request(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	e := &exchange{request: request}
	var message protocol.Message = e
	switch request := request.(type) {
	case *kmsg.ListOffsetsRequest:
		return r.listOffsets(ctx, request)
	case *kmsg.OffsetFetchRequest:
		message = coordinatorMessage{e, request.Group}
	case *kmsg.OffsetCommitRequest:
		message = coordinatorMessage{e, request.Group}
	case *kmsg.CreateTopicsRequest, *kmsg.CreatePartitionsRequest:
		message = controllerMessage{e}
	case *kmsg.MetadataRequest:
		if err := r.enableTopicIDs(ctx, request); err != nil {
			return nil, err
		}
	}
	if err := sendMessage(ctx, r.api, message); err != nil {
		return nil, err
	}
	return e.response, nil
}

// enableTopicIDs raises request to the first version with topic IDs, or to the
// cluster's highest if that is lower.
func (r *requestor) enableTopicIDs(ctx context.Context, request *kmsg.MetadataRequest) error {
	const withTopicIDs = 10
	if r.metadataVersion.Load() == 0 {
		versions, err := r.api.ApiVersions(ctx, &segment.ApiVersionsRequest{})
		if err != nil {
			return err
		}
		for _, key := range versions.ApiKeys {
			if key.ApiKey == int(request.Key()) {
				r.metadataVersion.Store(int32(min(key.MaxVersion, withTopicIDs)))
			}
		}
	}
	request.Version = int16(r.metadataVersion.Load())
	return nil
}

// listOffsets sends one request per partition to its leader, and merges the responses.
func (r *requestor) listOffsets(ctx context.Context, request *kmsg.ListOffsetsRequest) (kmsg.Response, error) {
	if len(request.Topics) != 1 {
		return nil, fmt.Errorf("the ListOffsets request has %d topics, expected 1", len(request.Topics))
	}
	all, topic := kmsg.NewPtrListOffsetsResponse(), request.Topics[0]
	for i, partition := range topic.Partitions {
		one := *request
		one.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic.Topic, Partitions: topic.Partitions[i : i+1]}}
		e := &exchange{request: &one}
		if err := sendMessage(ctx, r.api, leaderMessage{e, topic.Topic, partition.Partition}); err != nil {
			return nil, err
		}
		all.Topics = append(all.Topics, e.response.(*kmsg.ListOffsetsResponse).Topics...)
	}
	return all, nil
}
