// Package pipeline turns events into decisions. It is the single code path that
// files, Kafka, HTTP and Go programs all use.
//
// An event is processed in two stages:
//
//  1. Inspection does the expensive work: decoding, scanning, interpreting shell
//     commands and verifying seals. It is stateless, so events can be inspected
//     in parallel and in any order. Its result is a [gate.Findings].
//  2. [gate.State.Decide] takes the findings in stream order.
//
// [Pipeline.Judge] runs both stages for one event.
//
// A [Pipeline] is immutable and safe for concurrent use. It pools one inspector
// per CPU, because each has its own buffers. Findings never refer to an event's
// text, so that can be reused as soon as inspection returns.
package pipeline
