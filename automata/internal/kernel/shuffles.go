//go:build (amd64 || arm64) && !noasm

package kernel

// compressShuffles holds, for each 8-bit mask, the shuffle that moves the
// selected bytes to the front. The last entry pads a 16-byte load.
var compressShuffles = func() (table [257][8]byte) {
	for mask := range 256 {
		n := 0
		for i := range byte(8) {
			if mask>>i&1 != 0 {
				table[mask][n] = i
				n++
			}
		}
	}
	return table
}()
