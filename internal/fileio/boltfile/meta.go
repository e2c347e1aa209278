package boltfile

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
)

// The layout of a meta page: the page header, the fields, and their FNV-1a checksum.
const (
	pageHeaderSize = 16
	metaFieldsSize = 56
)

// CheckMetaPages returns an error that wraps [ErrDamaged] unless both meta
// pages are valid. With one invalid page, bbolt silently uses the other, which
// may precede the last transaction.
func (db *DB) CheckMetaPages() error {
	return db.runGuarded(func() error {
		var meta [metaFieldsSize + 8]byte
		for index := range 2 {
			if _, err := db.file.ReadAt(meta[:], int64(index*db.Info().PageSize+pageHeaderSize)); err != nil {
				return err
			}
			checksum := fnv.New64a()
			checksum.Write(meta[:metaFieldsSize])
			if checksum.Sum64() != binary.NativeEndian.Uint64(meta[metaFieldsSize:]) {
				return fmt.Errorf("%w: meta page %d has a wrong checksum", ErrDamaged, index)
			}
		}
		return nil
	})
}
