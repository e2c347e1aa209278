package identity

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxDepth is the maximum number of objects and arrays around a value. It
// bounds how often sorting the members of nested objects moves a byte.
const maxDepth = 32

const jsonWhitespace = " \t\r\n"

// The reasons for which a genome has no canonical form. They replace the errors
// of jsontext, which quote the input.
var (
	errSyntax        = errors.New("it is not a JSON object")
	errInvalidUTF8   = errors.New("it is not valid UTF-8")
	errInvalidEscape = errors.New("a string in it has a lone surrogate or a broken escape")
	errDuplicateName = errors.New("an object in it repeats a name")
	errTooDeep       = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errInexactNumber = errors.New("a number in it has more digits than RFC 8785 keeps: write it as a string")
)

// A canonicalizer splits a genome into its seal and the content that the seal
// covers, both in the canonical form of RFC 8785. It rejects JSON that two
// parsers could read as different values: duplicate names, invalid Unicode, and
// numbers that a float64 cannot represent. Its buffers are reused between calls.
type canonicalizer struct {
	content jsontext.Value // every top-level member except "seal" and "identity_hash"
	seal    jsontext.Value // the value of "seal"; empty if there is none

	decoder jsontext.Decoder
}

// canonicalize sets c.content and c.seal from genome. Its errors quote nothing
// from genome.
func (c *canonicalizer) canonicalize(genome []byte) error {
	if err := c.splitMembers(genome); err != nil {
		return classifyError(genome, err)
	}
	// splitMembers has rejected duplicate names, so that check is not repeated.
	skipDuplicateCheck := jsontext.AllowDuplicateNames(true)
	if len(c.seal) > 0 {
		if err := c.seal.Canonicalize(skipDuplicateCheck); err != nil {
			return errSyntax
		}
	}
	if err := c.content.Canonicalize(skipDuplicateCheck); err != nil {
		return errSyntax
	}
	return nil
}

// splitMembers validates genome and copies its top-level members, as they are
// written, to c.content and c.seal.
func (c *canonicalizer) splitMembers(genome []byte) error {
	const separators = ",:" + jsonWhitespace
	c.content = append(c.content[:0], '{')
	c.seal = c.seal[:0]
	c.decoder.Reset(bytes.NewBuffer(genome))
	if token, err := c.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errSyntax
	}
	for {
		memberStart := c.decoder.InputOffset()
		token, err := c.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String()
		valueStart := c.decoder.InputOffset()
		if err := c.validateValue(); err != nil {
			return err
		}
		end := c.decoder.InputOffset()
		switch name {
		case "identity_hash":
		case "seal":
			c.seal = append(c.seal, bytes.TrimLeft(genome[valueStart:end], separators)...)
		default:
			c.content = append(c.content, bytes.TrimLeft(genome[memberStart:end], separators)...)
			c.content = append(c.content, ',')
		}
	}
	c.content = append(bytes.TrimSuffix(c.content, []byte(",")), '}')
	if len(bytes.TrimLeft(genome[c.decoder.InputOffset():], jsonWhitespace)) > 0 {
		return errSyntax
	}
	return nil
}

// validateValue consumes the value of a top-level member. It adds the checks
// that the decoder lacks: the nesting depth and the precision of numbers.
func (c *canonicalizer) validateValue() error {
	for {
		depth := c.decoder.StackDepth()
		token, err := c.decoder.ReadToken()
		if err != nil {
			return err
		}
		newDepth := c.decoder.StackDepth()
		switch {
		case min(depth, newDepth) > maxDepth:
			return errTooDeep
		case token.Kind() == '0' && !isExactFloat64(token.String()):
			return errInexactNumber
		case newDepth == 1:
			return nil
		}
	}
}

// classifyError maps an error of splitMembers to one that quotes nothing from genome.
func classifyError(genome []byte, err error) error {
	switch {
	case !utf8.Valid(genome):
		return errInvalidUTF8
	case errors.Is(err, errSyntax), errors.Is(err, errTooDeep), errors.Is(err, errInexactNumber):
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errDuplicateName
	case jsontext.Value(genome).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)):
		return errInvalidEscape
	default:
		return errSyntax
	}
}

// isExactFloat64 reports whether the JSON number has the same value after a
// round trip through float64. Unless it overflows, equal significant digits
// imply an equal exponent.
func isExactFloat64(number string) bool {
	value, err := strconv.ParseFloat(number, 64)
	return err == nil && extractSignificantDigits(number) == extractSignificantDigits(strconv.FormatFloat(value, 'e', -1, 64))
}

// extractSignificantDigits returns number without its sign, decimal point,
// exponent, and leading and trailing zeros.
func extractSignificantDigits(number string) string {
	if exponent := strings.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}
