package engine

// WorkBytes returns how many bytes the scanner has read so far in loops that may
// visit a byte more than once.
func (s *Scanner) WorkBytes() int {
	return s.featureBytes + s.normalizer.WorkBytes() + s.decoder.WorkBytes()
}
