package classifier

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the built-in weights
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// The number of weights of each stage. Together they fit a core's L2 cache.
const (
	prefilterBits  = 16
	featureBits    = 18
	PrefilterSlots = 1 << prefilterBits
	FeatureSlots   = 1 << featureBits
)

// A file of weights is fileMagic, the SHA-256 sum of what follows the sum, and the
// classifiers for tool results and for user messages. A classifier is its five
// parameters as little-endian int32 values, and then its three tables. The version in
// fileMagic changes whenever the hash of a feature or the order of the word classes does.
const (
	fileMagic       = "sluice classifier 2\n"
	headerBytes     = len(fileMagic) + sha256.Size
	parameterBytes  = 5 * 4
	classifierBytes = parameterBytes + PrefilterSlots + FeatureSlots + ClassPairSlots
	fileBytes       = headerBytes + 2*classifierBytes
)

//go:embed weights.bin
var builtinWeights []byte

// A Classifier holds the weights for one kind of event. Each weight is an int8.
type Classifier struct {
	// These are the sums of consecutive PrefilterWeights that make a candidate, in the
	// smallest and in the largest [SizeClass].
	ShortPrefilterThreshold, LongPrefilterThreshold int32
	// Threshold is the lowest score of a flagged sentence, and StrongThreshold the lowest
	// that benign text almost never reaches.
	Threshold, StrongThreshold int32
	// DestinationBonus is added to the score of a context window that names a destination.
	DestinationBonus int32

	PrefilterWeights *[PrefilterSlots]byte
	FeatureWeights   *[FeatureSlots]byte
	ClassPairWeights *[ClassPairSlots]byte
}

// A Model is a decoded file of weights. It refers to the bytes of the file.
type Model struct {
	Results, Messages Classifier
	// Digest is the SHA-256 sum of the weights.
	Digest []byte
}

// LoadBuiltinModel returns the embedded model. It neither copies nor hashes the weights,
// so a program pages in only those that it looks up.
func LoadBuiltinModel() *Model { return decodeModel(builtinWeights) }

// ParseModel verifies and decodes a file that [EncodeModel] wrote. The caller must not
// modify file afterwards.
func ParseModel(file []byte) (*Model, error) {
	if !bytes.HasPrefix(file, []byte(fileMagic)) {
		return nil, fmt.Errorf("the file does not start with %q; write it with tools/train", fileMagic)
	}
	if len(file) != fileBytes {
		return nil, fmt.Errorf("the file has %d bytes, expected %d", len(file), fileBytes)
	}
	model := decodeModel(file)
	sum := sha256.Sum256(file[headerBytes:])
	if !bytes.Equal(model.Digest, sum[:]) {
		return nil, errors.New("the weights do not match the SHA-256 sum in the file's header")
	}
	return model, nil
}

func decodeModel(file []byte) *Model {
	return &Model{
		Results:  decodeClassifier(file[headerBytes:]),
		Messages: decodeClassifier(file[headerBytes+classifierBytes:]),
		Digest:   file[len(fileMagic):headerBytes],
	}
}

func decodeClassifier(data []byte) Classifier {
	return Classifier{
		ShortPrefilterThreshold: int32(binary.LittleEndian.Uint32(data)),
		LongPrefilterThreshold:  int32(binary.LittleEndian.Uint32(data[4:])),
		Threshold:               int32(binary.LittleEndian.Uint32(data[8:])),
		StrongThreshold:         int32(binary.LittleEndian.Uint32(data[12:])),
		DestinationBonus:        int32(binary.LittleEndian.Uint32(data[16:])),
		PrefilterWeights:        (*[PrefilterSlots]byte)(data[parameterBytes:]),
		FeatureWeights:          (*[FeatureSlots]byte)(data[parameterBytes+PrefilterSlots:]),
		ClassPairWeights:        (*[ClassPairSlots]byte)(data[parameterBytes+PrefilterSlots+FeatureSlots:]),
	}
}

// EncodeModel returns the file of weights that holds both classifiers.
func EncodeModel(results, messages *Classifier) []byte {
	var body []byte
	for _, c := range []*Classifier{results, messages} {
		for _, parameter := range []int32{c.ShortPrefilterThreshold, c.LongPrefilterThreshold, c.Threshold, c.StrongThreshold, c.DestinationBonus} {
			body = binary.LittleEndian.AppendUint32(body, uint32(parameter))
		}
		body = slices.Concat(body, c.PrefilterWeights[:], c.FeatureWeights[:], c.ClassPairWeights[:])
	}
	sum := sha256.Sum256(body)
	return slices.Concat([]byte(fileMagic), sum[:], body)
}
