package engine

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// A canary is a prefix, random characters and a checksum of both, all letters
// and digits so that it survives URLs and shells unchanged. The prefix does
// not say what the token is for, so that a model cannot be told to leave it out.
const (
	canaryPrefix         = "slq7x"
	canaryRandomLength   = 23 // base32 characters: 115 bits
	canaryChecksumLength = 8
	canaryLength         = len(canaryPrefix) + canaryRandomLength + canaryChecksumLength
)

// canarySeparators may stand between the characters of a token that is written in groups
// or over several lines.
const canarySeparators = " \t\r\n\f-_.,:;/|+*'\"`"

// canaryPattern matches the prefix only: a match of the whole token could be made to
// overlap, and so hide, a real one.
// A colon is the one separator that the prefilter sees, so its count is bounded.
var canaryPattern = func() string {
	others := "[" + strings.NewReplacer("-", `\-`, ":", "").Replace(canarySeparators) + "]*"
	return "(?i)" + strings.Join(strings.Split(canaryPrefix, ""), others+":?"+others)
}()

// NewCanary returns a new token. Every engine recognises it, with no state.
func NewCanary() string {
	body := canaryPrefix + strings.ToLower(rand.Text()[:canaryRandomLength])
	return body + strings.ToLower(string(computeCanaryChecksum([]byte(body))))
}

func computeCanaryChecksum(body []byte) []byte {
	sum := sha256.Sum256(body)
	return base32.StdEncoding.AppendEncode(nil, sum[:canaryChecksumLength*5/8])
}

// startsWithCanary accepts a token in any letter case, with separators anywhere in it.
func startsWithCanary(text []byte) bool {
	const maxTokenBytes = 4096
	token := make([]byte, 0, canaryLength)
	for _, c := range text[:min(len(text), maxTokenBytes)] {
		if strings.IndexByte(canarySeparators, c) < 0 {
			token = append(token, c)
		}
		if len(token) == canaryLength {
			body, checksum := token[:canaryLength-canaryChecksumLength], token[canaryLength-canaryChecksumLength:]
			return bytes.EqualFold(checksum, computeCanaryChecksum(bytes.ToLower(body)))
		}
	}
	return false
}
