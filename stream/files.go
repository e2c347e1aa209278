package stream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"sluice/event"
	"sluice/internal/fileio"
)

// Files reads several event files in sequence as one stream. An unreadable file
// does not prevent the others from being read.
type Files struct {
	// Names are the files to read; "-", or none at all, means Stdin.
	Names []string
	Stdin io.Reader
	// IsSingleRecord, if set, may peek at the decompressed content of each file. If it
	// returns true, the whole content is one record, and is not decoded as text.
	IsSingleRecord func(content *bufio.Reader) bool

	reader       Reader
	nextIndex    int         // index in Names of the next file to open
	closers      []io.Closer // of the current file; nil if none is open
	errs         []error
	singleRecord io.Reader // the content of the current file, if it is one unread record
}

// Read is a [Source]. After the last file it returns the joined errors of all
// files, or [io.EOF] if there were none.
func (f *Files) Read(ctx context.Context, b *Batch) error {
	for {
		if f.closers != nil {
			err := f.readOpenFile(ctx, b)
			if err == nil {
				return nil
			}
			if !errors.Is(err, io.EOF) {
				f.errs = append(f.errs, fmt.Errorf("read %s: %w", f.reader.name, err))
			}
			f.Close()
		}
		if f.nextIndex == max(len(f.Names), 1) {
			if len(f.errs) > 0 {
				return errors.Join(f.errs...)
			}
			return io.EOF
		}
		if err := f.openNextFile(); err != nil {
			f.errs = append(f.errs, err)
			f.Close()
		}
		f.nextIndex++
	}
}

// openNextFile opens Names[f.next], or Stdin, and points f.reader at its text.
func (f *Files) openNextFile() error {
	src, name := f.Stdin, "standard input"
	if len(f.Names) > 0 && f.Names[f.nextIndex] != "-" {
		name = f.Names[f.nextIndex]
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		src = file
		f.closers = append(f.closers, file)
	}
	plain, err := Decompress(src)
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	f.closers = append(f.closers, plain)
	content := bufio.NewReader(plain)
	if f.IsSingleRecord != nil && f.IsSingleRecord(content) {
		f.singleRecord = content
		f.reader.Reset(strings.NewReader(""), name)
	} else {
		f.reader.Reset(fileio.NewBufferedTextReader(content), name)
	}
	return nil
}

// readOpenFile appends the next records of the current file to b.
func (f *Files) readOpenFile(ctx context.Context, b *Batch) error {
	if f.singleRecord == nil {
		return f.reader.Read(ctx, b)
	}
	value, err := io.ReadAll(io.LimitReader(f.singleRecord, event.MaxSize+1))
	f.singleRecord = nil
	if err == nil {
		b.Records = append(b.Records, event.Record{Value: value, File: f.reader.name, Line: 1, Offset: f.reader.offset})
		f.reader.offset++
	}
	return err
}

// Close closes the current file. It is needed only if Read did not reach the end.
func (f *Files) Close() {
	for _, c := range f.closers {
		_ = c.Close() // nothing was written, so nothing can be lost
	}
	f.closers = nil
}
