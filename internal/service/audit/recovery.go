package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"sluice/internal/fileio/boltfile"
)

// OpenDisposable is [Open] for a log that must not stop its service. Whenever
// the file proves damaged, now or later, it calls onDamage, moves the file aside
// and continues with an empty one.
func OpenDisposable(path string, maxSize int64, onDamage func(error)) (*Log, error) {
	l, err := Open(path, maxSize)
	if isDamage(err) {
		onDamage(err)
		if err = boltfile.MoveAside(path); err == nil {
			l, err = Open(path, maxSize)
		}
	}
	if err != nil {
		return nil, err
	}
	l.onDamage = onDamage
	return l, nil
}

// isDamage reports whether err comes from an invalid page or an invalid record.
func isDamage(err error) bool {
	_, isSyntaxError := errors.AsType[*jsontext.SyntacticError](err)
	_, isSemanticError := errors.AsType[*json.SemanticError](err)
	return isSyntaxError || isSemanticError || errors.Is(err, boltfile.ErrDamaged)
}

// runTransaction calls transact, which is View or Update, with operation. In a
// disposable log it replaces a file that is deleted or damaged; the transaction
// that finds the damage still fails. The caller holds l.flushMu.
func (l *Log) runTransaction(transact func(*boltfile.DB, func(*bolt.Tx) error) error, operation func(*bolt.Tx) error) error {
	if l.onDamage == nil {
		return transact(l.db, operation)
	}
	if l.db.IsUnlinked() {
		if err := l.replaceFile(fmt.Errorf("%s was deleted or replaced while in use", l.path)); err != nil {
			return err
		}
	}
	err := transact(l.db, operation)
	if isDamage(err) {
		return errors.Join(err, l.replaceFile(err))
	}
	return err
}

// replaceFile continues the log in an empty file. After an error l.db stays
// closed, so the next transaction tries again.
func (l *Log) replaceFile(cause error) error {
	l.onDamage(cause)
	_ = l.db.Close() // its content is discarded
	if err := boltfile.MoveAside(l.path); err != nil {
		return err
	}
	db, err := openDatabase(l.path)
	if err == nil {
		l.db = db
	}
	return err
}
