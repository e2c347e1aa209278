package normalize

import (
	"regexp/syntax"
	"sync"

	"sluice/automata"
)

// cacheBytes holds the DFA states of the built-in rules for most hostile texts. Ordinary traffic
// needs about a fifth of it.
const cacheBytes = 64 << 20

// A Compiler makes indexes and Regexps that share their DFA states, and one limit on the
// memory of those. It is safe for concurrent use.
type Compiler struct {
	backend string
	cache   *automata.Cache

	mutex   sync.Mutex
	regexps map[string]*Regexp // by source
}

// NewCompiler returns a compiler for the named back end of package automata.
func NewCompiler(backend string) *Compiler {
	return &Compiler{backend: backend, cache: automata.NewCache(cacheBytes), regexps: map[string]*Regexp{}}
}

// LoadRegexp returns the Regexp for source, which must be valid.
func (c *Compiler) LoadRegexp(source string) *Regexp {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if re := c.regexps[source]; re != nil {
		return re
	}
	parse := func() *syntax.Regexp {
		tree, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			panic(err)
		}
		return tree
	}
	parseVariant := func() *syntax.Regexp { return newVariantTree(parse()) }
	c.regexps[source] = &Regexp{c.cache.NewRegexp(parse), c.cache.NewRegexp(parseVariant)}
	return c.regexps[source]
}

func (c *Compiler) compileSet(sources []string, options ...automata.Option) (*automata.Set, error) {
	return automata.Compile(sources, append(options, automata.WithBackend(c.backend), automata.WithCache(c.cache))...)
}
