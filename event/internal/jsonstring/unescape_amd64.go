//go:build !noasm

package jsonstring

import "golang.org/x/sys/cpu"

const (
	vectorSize = 32
	// maxKernelBytes bounds a call of the kernel, which cannot be preempted.
	maxKernelBytes = 64 << 10
)

var hasKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// unescapeShort decodes two-byte escapes with the AVX2 kernel. The generic code
// continues where the kernel stops: at \f, and in the last partial vector.
func unescapeShort(dst, src []byte) (read, written int) {
	dst = dst[:len(src)] // a bounds check, since the kernel has none
	for hasKernel && len(src)-read >= vectorSize {
		r, w := unescapeShortAVX2(dst[written:], src[read:min(read+maxKernelBytes, len(src))])
		read, written = read+r, written+w
		if read < len(src) && src[read] == '"' {
			return read, written
		}
		if r < maxKernelBytes-1 {
			break
		}
	}
	r, w := unescapeShortGeneric(dst[written:], src[read:])
	return read + r, written + w
}
