package identity

import (
	"bytes"
	"os"
	"regexp"
	"testing"
)

// The tests of cmd/sluice check that the page's openssl commands print the same MAC.
func TestVectorInTheDocs(t *testing.T) {
	vector := regexp.MustCompile(`(?s)message='(.*?)'.*?\n([0-9a-f]{64})\n`).FindStringSubmatch(string(must(os.ReadFile("../docs/identity.md"))))
	message, mac := vector[1], vector[2]
	if sealed := must(Seal(loadExampleRing(), []byte(message))); !bytes.Contains(sealed, []byte(mac)) {
		t.Errorf("expected the MAC %s in %s", mac, sealed)
	}
}
