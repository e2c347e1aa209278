package kafka

import "time"

// ShortenPollInterval makes a scanner poll offsets and delete obsolete facts every 20 ms.
func (s *Scanner) ShortenPollInterval() { s.pollInterval, s.pollsPerCleanup = 20*time.Millisecond, 1 }

// DisableStaleRoutes makes a client that has sent nothing use a new partition count at once.
func (c *RequestClient) DisableStaleRoutes() { c.staleRoutePeriod = 0 }

// GetDeliveredOffsets returns the delivered offset of each assigned partition.
func (s *Scanner) GetDeliveredOffsets() (offsets []int64) {
	for _, p := range s.listProcessors() {
		offsets = append(offsets, p.deliveredOffset.Load())
	}
	return offsets
}
