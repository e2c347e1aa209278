//go:build !amd64 || noasm

package jsonstring

func unescapeShort(dst, src []byte) (read, written int) { return unescapeShortGeneric(dst, src) }
