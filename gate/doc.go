// Package gate is Sluice's state machine. It turns the [Findings] of one event
// and the state of the event's session into a decision and new facts.
//
// The technique is event sourcing: each change to a session is an immutable
// [Fact], and a [State] is the fold of the facts in offset order. Whoever stores
// the facts can rebuild the state with [Restore]. Beside the signal threshold,
// the gate does taint tracking of destinations (the "tracing" layer) and
// rate-based anomaly detection.
//
// Invariants:
//   - The package does no I/O, reads no clock and never sees scanned text.
//   - Replaying events from any offset gives the same decisions, except for
//     those that depend on soft state, which is not stored: the anomaly counters,
//     and the destinations that a user named before they were tainted.
//   - A fact holds only hashes of session names, agents, destinations and event ids,
//     and the time of an event that restricts.
//   - A restriction or taint has no timeout, and is never evicted. One from
//     monitor mode ends when its agent is switched to enforce.
//
// # Bounds on state
//
//   - A session holds 4,096 tainted destinations. Past that, every destination that the
//     user has not named is denied until a release. A session with any taint is also
//     denied a call that names more than 131,072 destinations.
//   - The destinations that users name before any taint are kept for seven days of
//     event time: 512 for each of the 32,768 most recently used sessions.
//   - The first 1,024 conversation events that restrict a session are remembered until
//     its release, and other ids while they are among the last 260,000 or so.
//   - Anomaly counts are kept for the 16,384 most recently active sessions.
//
// With the default rates, anomalies fire in 2 of AgentDojo's 800 clean recorded runs,
// replayed with events 0.01, 0.5 and 2 seconds apart. Both repeat one call more than
// ten times.
//
// # Stored format
//
// [FactKey.AppendKey] and [Fact.AppendValue] define it. A session hash is 16 bytes of
// the SHA-256 of the session's name. A flagged fact holds its event's hash and time. A
// delivered fact lists a batch's ids, under a session hash of zeros.
package gate
