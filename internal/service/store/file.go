package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"sluice/api"
	"sluice/gate"
	"sluice/internal/service/search"
)

const (
	// formatVersion 2 adds the header to format 1.
	formatVersion = 2
	causeKeySize  = 8
)

// allowInvalidUTF8 is needed because clients choose the names in a decision.
var allowInvalidUTF8 = jsontext.AllowInvalidUTF8(true)

var (
	// factsBucket holds encoded facts. Each key starts with the session hash.
	factsBucket = []byte("facts")
	// causesBucket maps the offset of each active restriction to the JSON entry
	// of the decision that caused it. Facts hold only hashes, and an operator
	// needs the names.
	causesBucket = []byte("causes")
)

func encodeCauseKey(k gate.FactKey) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(k.Offset))
}

func decodeCause(encoded []byte) (cause api.Entry, err error) {
	err = json.Unmarshal(encoded, &cause, allowInvalidUTF8)
	return cause, err
}

// commitChanges writes s.unsaved and changes, and deletes the garbage keys, in
// one transaction.
func (s *Store) commitChanges(changes []change, garbage []gate.FactKey) error {
	var all []change
	for _, earlier := range s.unsaved {
		all = append(all, earlier...)
	}
	all = append(all, changes...)
	var err error
	s.header, err = commitTransaction(s.update, s.header, func(tx *transaction) error {
		return errors.Join(putChanges(tx, all), deleteFacts(tx, garbage))
	})
	if err == nil {
		// The facts are durable either way, and a checkpoint that lags is valid.
		_ = writeCheckpoint(s.path, s.header)
	}
	return err
}

// putChanges stores the facts of changes, which it sorts.
func putChanges(tx *transaction, changes []change) error {
	// Until it commits, bbolt keeps a leaf in one slice, so only sorted inserts are cheap.
	slices.SortStableFunc(changes, func(a, b change) int { return bytes.Compare(a.session[:], b.session[:]) })
	tx.Bucket(causesBucket).FillPercent = 1 // causes are appended
	for _, c := range changes {
		for _, fact := range c.facts {
			if err := putFact(tx, fact, c.cause); err != nil {
				return err
			}
		}
	}
	return nil
}

// putFact stores fact and deletes the facts that it supersedes. For a
// restriction it also stores cause.
func putFact(tx *transaction, fact gate.Fact, cause api.Entry) error {
	switch fact.Kind {
	case gate.Released:
		// Having no facts is equivalent, and retains no data, unless every session is restricted.
		err := deleteFacts(tx, listFactKeys(tx.Tx, fact.Session))
		if err != nil || len(listRestrictionKeys(tx.Tx, gate.SessionHash{})) == 0 {
			return err
		}
	case gate.Cleared, gate.Restricted:
		if err := deleteFacts(tx, listRestrictionKeys(tx.Tx, fact.Session)); err != nil {
			return err
		}
	}
	if fact.Kind == gate.Restricted {
		entry, err := json.Marshal(cause, allowInvalidUTF8)
		if err == nil {
			err = tx.putRecord(causesBucket, encodeCauseKey(fact.FactKey), entry)
		}
		if err != nil {
			return err
		}
	}
	return tx.putRecord(factsBucket, fact.AppendKey(nil), fact.AppendValue(nil))
}

// deleteFacts deletes the facts with these keys, and the causes of restrictions.
func deleteFacts(tx *transaction, keys []gate.FactKey) error {
	for _, k := range keys {
		err := tx.deleteRecord(factsBucket, k.AppendKey(nil))
		if err == nil && k.Kind == gate.Restricted {
			err = tx.deleteRecord(causesBucket, encodeCauseKey(k))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listFactKeys(tx *bolt.Tx, session gate.SessionHash) (keys []gate.FactKey) {
	cursor := tx.Bucket(factsBucket).Cursor()
	for key, _ := cursor.Seek(session[:]); bytes.HasPrefix(key, session[:]); key, _ = cursor.Next() {
		k, _ := gate.ParseFactKey(key) // Open has validated every key
		keys = append(keys, k)
	}
	return keys
}

func listRestrictionKeys(tx *bolt.Tx, session gate.SessionHash) []gate.FactKey {
	return slices.DeleteFunc(listFactKeys(tx, session), func(k gate.FactKey) bool { return k.Kind != gate.Restricted })
}

// GetCause returns the decision that restricted the session, or nil. For a
// session that only a loss of facts restricts, that is [Store.GetLoss].
func (s *Store) GetCause(session string) (*api.Entry, error) {
	cause, err := s.readCause(gate.HashSession(session))
	if cause == nil && err == nil && s.IsRestricted(session) {
		return s.GetLoss()
	}
	return cause, err
}

// GetLoss returns the time and cause of the loss of facts that restricts every
// session, or nil.
func (s *Store) GetLoss() (*api.Entry, error) { return s.readCause(gate.SessionHash{}) }

func (s *Store) readCause(session gate.SessionHash) (cause *api.Entry, err error) {
	err = s.db.Load().View(func(tx *bolt.Tx) error {
		restrictions := listRestrictionKeys(tx, session)
		if len(restrictions) == 0 {
			return nil
		}
		return json.Unmarshal(tx.Bucket(causesBucket).Get(encodeCauseKey(restrictions[0])), &cause, allowInvalidUTF8)
	})
	return cause, err
}

// NewCauseSource returns the decisions behind the sessions' active restrictions,
// without [Store.GetLoss].
func (s *Store) NewCauseSource() search.Source {
	view := func(read func(*bolt.Bucket)) error {
		return s.db.Load().View(func(tx *bolt.Tx) error {
			read(tx.Bucket(causesBucket))
			return nil
		})
	}
	decode := func(_, value []byte) (api.Entry, error) { return decodeCause(value) }
	return search.Source{View: view, Decode: decode, OmitsSessionless: true}
}
