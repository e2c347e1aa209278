// Package integration tests the sluice program against Apache Kafka. Its tests
// need the build tag "kafka", Java 25, Maven and kcat, and start their own three
// brokers. See "make test-kafka" and "make test-faults".
//
// The fault test sends a million events, with duplicates, to three instances. Meanwhile
// instances are killed, paused past their session timeout, added and removed, a broker
// is killed, partitions are added and the state topic is compacted. Each decision must
// equal that of "sluice scan" byte for byte, and none may be missing. As a control, a
// build that discards its restored facts must fail the comparison. The flag -seed
// selects the traffic and the faults.
package integration
