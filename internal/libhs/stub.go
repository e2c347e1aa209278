//go:build !hyperscan || !cgo

package libhs

// Built reports whether this build can load libhs.
const Built = false

// A Library is a loaded copy of libhs. This build cannot make one.
type Library struct{}

// A Database is a compiled list of patterns. This build cannot make one.
type Database struct{}

// A Scratch is one goroutine's working memory. This build cannot make one.
type Scratch struct{}

// Open returns [ErrNotBuilt].
func Open(string) (*Library, error) { return nil, ErrNotBuilt }

// Version returns nothing.
func (*Library) Version() string { return "" }

// Compile returns [ErrNotBuilt].
func (*Library) Compile([]string, Mode) (*Database, []RejectedPattern, error) {
	return nil, nil, ErrNotBuilt
}

// Serialize returns [ErrNotBuilt].
func (*Database) Serialize() ([]byte, error) { return nil, ErrNotBuilt }

// Deserialize returns [ErrNotBuilt].
func (*Library) Deserialize([]byte, int) (*Database, error) { return nil, ErrNotBuilt }

// NewScratch returns [ErrNotBuilt].
func (*Database) NewScratch() (*Scratch, error) { return nil, ErrNotBuilt }

// Matching returns [ErrNotBuilt].
func (*Scratch) Matching(ids []int, _ []byte) ([]int, error) { return ids, ErrNotBuilt }

// Scan returns [ErrNotBuilt].
func (*Scratch) Scan([]byte) ([]Hit, error) { return nil, ErrNotBuilt }

// MatchingInChunks returns [ErrNotBuilt].
func (*Scratch) MatchingInChunks(ids []int, _ []byte, _ int) ([]int, error) { return ids, ErrNotBuilt }

// Count returns [ErrNotBuilt].
func (*Scratch) Count([]byte, []int) (int, error) { return 0, ErrNotBuilt }
