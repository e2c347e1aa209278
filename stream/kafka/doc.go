// Package kafka runs Sluice as a Kafka consumer group, so that any instance can
// be killed at any moment without losing a restriction.
//
// The technique is event sourcing with a changelog topic. The instance that is
// assigned a partition of the events topic stores its sessions' facts in the
// same partition of a compacted state topic. These invariants hold:
//
//   - The facts of a partition are restored before any of its events is read.
//   - For each fetch the facts are acknowledged first, then the decisions, and
//     only then is the offset committed. Decisions are delivered at least once.
//   - A fact is immutable and keyed by its event's offset, so a replay, or a late
//     write by a previous assignee, is idempotent.
//   - If offsets cannot be read, every session of the partition is restricted.
//   - Each partition count is a generation. No event of a generation is decided
//     until every older partition has stored its facts of the generation before.
//
// The protocol is implemented once, on the transport interface [Client]. Package
// clients opens a [Fleet] on either of the two implementations that ship with Sluice.
//
// # Taking over a partition
//
// An instance reads the partition's committed offset, writes a barrier record to the
// state partition, and reads the facts up to it. It evaluates each event on the facts
// below the event's offset. Writes are acknowledged by all in-sync replicas, and
// offsets are committed each second. If the rules changed before a replay, a
// restriction stands whichever run found it. A fact is deleted once the fact that
// replaces it is below the start of the events log.
//
// The first record of the state topic is its layout: a format version, the group, the
// events topic with its id, the hash, and each partition's first offset. An instance
// exits if the group's offset is past the end of the log.
//
// # Memory
//
// A partition buffers at most two fetches, and franz-go one more, so a slow output
// applies backpressure. A fetch has about a thousand records, within [MaxFetchBytes]
// and [InflateBytes]. A batch that decompresses to more than [MaxBatchBytes] is
// streamed, and each record that does not fit restricts its own session. A batch of
// over 1 GiB, a snappy block of over 64 MiB and an oversized record without a session
// are unreadable, and restrict the partition.
//
// # Growth
//
// An instance decides a fetch only on a partition count that is at most 20 ms old, and
// checks twice a second when idle. When the count changes, it reports that it is not
// ready and grows the state and decisions topics. Each old partition finishes the
// events of the old count, and stores the offset at which it did so. A session's facts
// are copied at its first event on its new partition.
//
// An event that was produced with an old count is forwarded at least once. For ten
// minutes or more, twice the time in which common producers learn the count, HTTP
// requests take the same route, so that none overtakes such an event. After growth an
// instance also holds the earlier facts in memory, and the metric of restricted
// sessions counts a moved session on its old partition.
package kafka
