package automata

import (
	"iter"

	"sluice/automata/internal/literal"
)

// A FrequencyModel estimates how common short strings are in the text to be
// scanned, so that [Compile] can search for each pattern's rarest literals. It
// affects speed only, never the matches. It is 64 KiB of binary data, which a
// program may embed.
type FrequencyModel string

// TrainFrequencyModel builds a model from groups of sample texts. Each group has
// equal weight, whatever its size.
func TrainFrequencyModel(groups ...iter.Seq[[]byte]) FrequencyModel {
	return FrequencyModel(literal.TrainModel(groups...))
}

// WithFrequencyModel replaces the default model, which describes English, code and
// Markdown.
func WithFrequencyModel(model FrequencyModel) Option {
	return func(c *config) { c.model = literal.Model(model) }
}
