// Package dfa verifies one pattern with lazy DFAs. Every span that it reports
// equals that of package regexp.
//
// A pattern is compiled twice. The approximate program tracks gaps, such as
// .{0,60} and (\w+\s){0,9}, outside its states, which avoids a state explosion.
// It accepts a superset of the pattern and does nearly all the work. The exact
// program runs only where the approximate one accepts.
//
// An anchor is the node of the pattern at which an extracted literal starts.
// Verification scans forward and backward from there.
package dfa

import (
	"regexp/syntax"
	"sync"
	"sync/atomic"
)

// A Pattern is an expression whose programs and states are built on first use. It is safe
// for concurrent use.
type Pattern struct {
	// dfas has the latest DFA of each kind, or nil.
	dfas [dfaKindCount]atomic.Pointer[lazyDFA]

	cache *Cache
	parse func() *syntax.Regexp
	// anchorIndexes has the index in preorder of the node of each anchor.
	anchorIndexes []int

	mutex              sync.Mutex // held while a DFA is created
	approximate, exact *program
}

type dfaKind int

const (
	approximateForward dfaKind = iota
	approximateBackward
	exactForward
	exactBackward
	dfaKindCount
)

// New returns the Pattern for the tree that parse returns. No tree is retained, because
// syntax trees are expensive for the garbage collector and most are never needed.
func New(cache *Cache, parse func() *syntax.Regexp) *Pattern {
	return &Pattern{cache: cache, parse: parse}
}

// NewWithAnchors is like [New]. anchors are the nodes of re at which
// [Pattern.MayMatchThrough] can start, and parse must return a tree that equals re.
func NewWithAnchors(cache *Cache, parse func() *syntax.Regexp, re *syntax.Regexp, anchors []*syntax.Regexp) *Pattern {
	p := &Pattern{cache: cache, parse: parse, anchorIndexes: make([]int, len(anchors))}
	indexes := make(map[*syntax.Regexp]int, len(anchors))
	for i, node := range anchors {
		indexes[node] = i
	}
	visitNodes(re, 0, func(node *syntax.Regexp, nodeIndex int) {
		if i, ok := indexes[node]; ok {
			p.anchorIndexes[i] = nodeIndex
		}
	})
	return p
}

// getDFA returns the latest DFA of a kind.
func (p *Pattern) getDFA(kind dfaKind) *lazyDFA {
	if d := p.dfas[kind].Load(); d != nil {
		return d
	}
	return p.createDFA(kind)
}

// createDFA creates the DFA of a kind, without states, unless it exists.
func (p *Pattern) createDFA(kind dfaKind) *lazyDFA {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if d := p.dfas[kind].Load(); d != nil {
		return d
	}
	d := lazyDFA{
		reversed: kind == approximateBackward || kind == exactBackward, isPrioritized: kind == exactForward,
		store: &stateStore{latest: &p.dfas[kind]}, cache: p.cache,
	}
	if kind < exactForward {
		d.program = p.loadApproximateProgram()
	} else {
		d.program = p.loadExactProgram()
	}
	d.alphabet, d.hasAssertions, d.graph = d.program.alphabet, d.program.hasAssertions, d.loadGraph(d.reversed)
	d.store.publishEmpty(d)
	p.cache.addStore(d.store)
	return p.dfas[kind].Load()
}

func (p *Pattern) loadExactProgram() *program {
	if p.exact == nil {
		p.exact, _ = compileProgram(p.parse(), false, nil)
	}
	return p.exact
}

func (p *Pattern) loadApproximateProgram() *program {
	if p.approximate != nil {
		return p.approximate
	}
	re := p.parse()
	var nodes []*syntax.Regexp
	visitNodes(re, 0, func(node *syntax.Regexp, _ int) { nodes = append(nodes, node) })
	anchors := make(map[*syntax.Regexp]int, len(p.anchorIndexes))
	for i, nodeIndex := range p.anchorIndexes {
		anchors[nodes[nodeIndex]] = i
	}
	var hasGap bool
	p.approximate, hasGap = compileProgram(re, true, anchors)
	if !hasGap && p.exact == nil {
		p.exact = p.approximate
	}
	return p.approximate
}

// visitNodes visits re in preorder, numbering from nodeIndex, and returns the
// next index.
func visitNodes(re *syntax.Regexp, nodeIndex int, visit func(*syntax.Regexp, int)) int {
	visit(re, nodeIndex)
	nodeIndex++
	for _, sub := range re.Sub {
		nodeIndex = visitNodes(sub, nodeIndex, visit)
	}
	return nodeIndex
}
