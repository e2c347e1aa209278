// Package libhs binds the few calls of Hyperscan that Sluice uses.
//
// The library is loaded at run time, so one process can hold both Hyperscan
// and Vectorscan, whose packages cannot be installed together. It needs cgo and
// the build tag hyperscan; without them [Open] returns [ErrNotBuilt].
package libhs

import "errors"

// ErrNotBuilt is the error of [Open] in a build without libhs.
var ErrNotBuilt = errors.New("this build has no Hyperscan: install libhyperscan-dev or libvectorscan-dev, then build with -tags hyperscan")

// A Mode is a set of flags that says how libhs reads patterns and text.
type Mode int

const (
	// Bare passes patterns as they are. libhs then counts bytes, not characters. It
	// scans blocks, and stops looking for a pattern at its first match.
	Bare Mode = 0
	// Literal reads them as plain strings.
	Literal Mode = 1
	// Stream selects libhs's stream mode, in which it looks for every match.
	Stream Mode = 2
)

// Margin is the number of bytes that libhs may read on each side of a text: some of
// its vector loops read past the end.
const Margin = 128

// A Hit is the index of a pattern and the offset at which its first match ends.
type Hit struct{ Pattern, End int }

// A RejectedPattern is a pattern that libhs cannot compile, with its reason.
type RejectedPattern struct {
	Index  int
	Reason string
}
