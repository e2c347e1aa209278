package gate

// A compactionIndex tracks which stored facts can be deleted. A nil index
// tracks nothing. Both of its queues are in offset order.
type compactionIndex struct {
	superseded []supersededFact
	clears     []FactKey // of the Cleared and Released facts
}

// A supersededFact is a fact that a later one has made redundant.
type supersededFact struct {
	key               FactKey
	supersedingOffset int64
}

// addSuperseded records that newKey makes oldKey redundant. It does nothing if
// oldKey has noOffset, which means that there is no such fact.
func (c *compactionIndex) addSuperseded(oldKey, newKey FactKey) {
	if c != nil && oldKey.Offset != noOffset && oldKey != newKey {
		c.superseded = append(c.superseded, supersededFact{oldKey, newKey.Offset})
	}
}

// addClear records the key of a Cleared or Released fact.
func (c *compactionIndex) addClear(key FactKey) {
	if c != nil {
		c.clears = append(c.clears, key)
	}
}

// TakeSupersededKeys returns the key of each fact that a later fact with an offset
// below offsetLimit has made redundant. Each key is returned only once.
//
// No event below offsetLimit may ever be replayed, and the caller must delete
// the facts in the order returned.
func (s *State) TakeSupersededKeys(offsetLimit int64) []FactKey {
	index := s.compaction
	if index == nil {
		return nil
	}
	var keys []FactKey
	for len(index.superseded) > 0 && index.superseded[0].supersedingOffset < offsetLimit {
		keys = append(keys, index.superseded[0].key)
		index.superseded = index.superseded[1:]
	}
	return keys
}

// TakeObsoleteKeys is like [State.TakeSupersededKeys], and also removes the sessions that
// were last cleared below offsetLimit. An active restriction or taint is never
// obsolete.
func (s *State) TakeObsoleteKeys(offsetLimit int64) []FactKey {
	keys := s.TakeSupersededKeys(offsetLimit)
	index := s.compaction
	for index != nil && len(index.clears) > 0 && index.clears[0].Offset < offsetLimit {
		key := index.clears[0]
		index.clears = index.clears[1:]
		session := s.getSession(key.Session)
		// After RestrictAll, only this fact keeps the session unrestricted.
		overridesRestrictAll := s.restrictAllOffset != noOffset && s.restrictAllOffset < key.Offset
		if session.clearedAtOffset == key.Offset && session.restrictedAtOffset == noOffset && !overridesRestrictAll {
			delete(s.sessions, key.Session)
			keys = append(keys, key)
		}
	}
	return keys
}
