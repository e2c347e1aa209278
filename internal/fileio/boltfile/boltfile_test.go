package boltfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenChecksLockVersionAndBuckets(t *testing.T) {
	path, bucket := filepath.Join(t.TempDir(), "test.db"), []byte("facts")
	db, err := Open(path, 2, bucket)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, 2, bucket); !errors.Is(err, ErrInUse) {
		t.Errorf("locked file: got %v", err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, 1, bucket); !strings.Contains(fmt.Sprint(err), "format 2") {
		t.Errorf("newer version: got %v", err)
	}
	if _, err := Open(path, 2, []byte("other")); !errors.Is(err, errUnexpectedBuckets) {
		t.Errorf("missing bucket: got %v", err)
	}
	db, err = Open(path, 2, bucket)
	if err != nil {
		t.Fatalf("reopening after the rejections: %v", err)
	}
	db.Close()
}
