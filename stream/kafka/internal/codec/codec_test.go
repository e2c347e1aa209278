package codec

import "testing"

func TestSnappySizesAreCheckedBeforeTheyAreAllocated(t *testing.T) {
	const header, gigabytes = "\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01", "\xff\xff\xff\xff\x0f"
	for data, isValid := range map[string]bool{
		"\x01\x00a":                             true,
		header + "\x00\x00\x00\x03\x01\x00a":    true,
		gigabytes:                               false,
		header + "\x00\x00\x00\x05" + gigabytes: false,
		header + "\x7f\xff\xff\xff\x01\x00a":    false,
		header + "\xff\xff\xff\xff\x01\x00a":    false,
	} {
		if err := checkSnappySizes([]byte(data)); (err == nil) != isValid {
			t.Errorf("%q: got %v", data, err)
		}
	}
}
