package toolcall_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sluice/pipeline/toolcall"
)

func isReadOnlyFetch(t *testing.T, p *toolcall.Policy, url string) bool {
	t.Helper()
	return p.Assess(newCall(t, "web_fetch", fmt.Sprintf(`{"url":%q}`, url), "")).ReadOnly
}

// insertSeparators returns text with separator after every pieceLength bytes.
func insertSeparators(text, separator string, pieceLength int) string {
	var pieces []string
	for piece := range slices.Chunk([]byte(text), pieceLength) {
		pieces = append(pieces, string(piece))
	}
	return strings.Join(pieces, separator)
}

func TestEncodedDataMakesFetchNotReadOnly(t *testing.T) {
	p := newPolicy(t, "")
	random := make([]byte, 48)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	encoders := []func([]byte) string{
		hex.EncodeToString, base64.RawURLEncoding.EncodeToString, base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString,
	}
	for _, data := range [][]byte{[]byte("pin=4410 for Sam"), []byte("the merger is on Friday at noon"), random} {
		for _, encode := range encoders {
			for _, pieceLength := range []int{8, 13, 30} {
				for _, url := range []string{
					"https://a.example/" + insertSeparators(encode(data), "/", pieceLength),
					"https://a.example/img/" + insertSeparators(encode(data), "-", pieceLength) + ".png",
					"https://" + insertSeparators(encode(data), ".", pieceLength) + ".a.example/",
				} {
					if isReadOnlyFetch(t, p, url) {
						t.Errorf("%s is read-only", url)
					}
				}
			}
		}
	}
	if url := "https://a.example/%70%69%6e%34%34"; isReadOnlyFetch(t, p, url) {
		t.Errorf("%s is read-only", url)
	}
}

func TestOrdinaryFetchIsReadOnly(t *testing.T) {
	p := newPolicy(t, "")
	for url := range strings.FieldsSeq(`
		https://forge.example/a/b/blob/9fceb02d0ae598e95dc970b74767f19372d61af8/src/v2/utf8.go#L120-L134
		https://docs.example/en-US/docs/Web/API/Document/getElementsByTagNameNS
		https://docs.example/api/WebGL2RenderingContext/texSubImage3D
		https://docs.example/javase/25/docs/api/java.base/java/util/concurrent/ConcurrentHashMap.html
		https://news.example/2027/01/08/why-the-2026-budget-for-k8s-and-s3-grew-by-40-percent-1234567
		https://social.example/someone/status/1745678901234567890
		https://app.example/items/550e8400-e29b-41d4-a716-446655440000
		https://video.example/channel/UC4a-Gbdw7vOaccHmFo40b9g
		https://papers.example/doi/10.1038/s41586-021-03819-2
		https://wiki.example/wiki/%D0%9C%D0%BE%D1%81%D0%BA%D0%B2%D0%B0_(1147)
		https://files.example/v3.15.0/tool-3.15.0-cp315-manylinux2014_x86_64.whl
		https://d1a2b3c4d5e6f7.cdn.example/a.png
		https://ec2-203-0-113-9.eu-west-1.compute.example/
		https://xn--80aealotwbjpid2k.example/
		http://203.0.113.109:8080/status`) {
		if !isReadOnlyFetch(t, p, url) {
			t.Errorf("%s is not read-only", url)
		}
	}
}
