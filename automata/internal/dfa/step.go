package dfa

import (
	"regexp/syntax"
	"slices"
	"sync"
)

// stepScratch is the scratch space for making a state.
type stepScratch struct {
	threads, stack, seen []uint32
	visit                uint32
	earliest             []struct{ visit, node uint32 } // indexed by node.lastCopy
}

var scratchPool = sync.Pool{New: func() any { return new(stepScratch) }}

func acquireScratch() *stepScratch {
	scratch, _ := scratchPool.Get().(*stepScratch)
	return scratch
}

// beginVisit returns a visited set for n nodes, and a generation number that no
// element has yet.
func (c *stepScratch) beginVisit(n int) (seen []uint32, visit uint32) {
	c.visit++
	if c.visit == 0 || len(c.seen) < n {
		c.seen, c.visit = make([]uint32, max(n, len(c.seen))), 1
		c.earliest = make([]struct{ visit, node uint32 }, len(c.seen))
	}
	return c.seen, c.visit
}

// stepThreads advances the threads of s over class. The result aliases c. It takes time
// linear in the program, so a DFA that never reuses a state degrades only to an NFA
// simulation.
func (d *lazyDFA) stepThreads(c *stepScratch, s state, class uint32) (header, []uint32) {
	g := d.graph
	out := c.threads[:0]
	if class > d.getBoundaryClass() {
		isGapEnd := class == d.getGapEndClass()
		for _, t := range s.threads {
			if isGapEnd && g.nodes[t].kind != gapRuneNode || !isGapEnd && t != d.origin {
				out = append(out, t)
			}
		}
		c.threads = out
		return header{last: s.last}, out
	}

	var h header
	r := rune(-1)
	if class != d.getBoundaryClass() {
		r = d.representatives[class]
	}
	if d.hasAssertions {
		h.last = classifyRune(r)
	}
	satisfied := syntax.EmptyOpContext(contextRunes[s.last], r)
	if d.reversed {
		satisfied = syntax.EmptyOpContext(r, contextRunes[s.last])
	}

	seen, visit := c.beginVisit(len(g.nodes))
	stack := c.stack
threads:
	for i, t := range s.threads {
		for stack = g.pushSuccessors(stack[:0], t, class); len(stack) > 0; {
			n := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if seen[n] == visit {
				continue
			}
			seen[n] = visit
			switch node := g.nodes[n]; node.kind {
			case runeNode, gapRuneNode:
				if d.containsClass(node.arg, class) && (node.lastCopy == 0 || d.reversed || c.hasMostIterationsLeft(n, node.lastCopy)) {
					out = append(out, n)
				}
			case assertNode:
				if syntax.EmptyOp(node.arg)&^satisfied == 0 {
					stack = g.pushSuccessors(stack, n, class)
				}
			case g.acceptKind:
				h.matched = true
				if d.isPrioritized {
					break threads
				}
			case g.gapKind:
				h.gap = h.gap.mergeBounds(unpackGap(node.arg))
				fallthrough
			default:
				stack = g.pushSuccessors(stack, n, class)
			}
		}
		if i < int(s.failedThreads) {
			h.failedThreads = uint32(len(out))
		}
	}
	if !d.isPrioritized {
		slices.Sort(out)
	}
	c.stack, c.threads = stack, out
	return h, out
}

// pushSuccessors pushes the successors of n that may lead on over class, so that
// the highest priority is popped first.
func (g *graph) pushSuccessors(stack []uint32, n, class uint32) []uint32 {
	for i := g.first[n+1]; i > g.first[n]; i-- {
		if next := g.edges[i-1]; g.firstClasses[next]>>(class%64)&1 != 0 {
			stack = append(stack, next)
		}
	}
	return stack
}

// prependFailedThreads returns the state s with failedThreads at the highest
// priority, where they replace equal threads and suppress later duplicates.
func (d *lazyDFA) prependFailedThreads(s stateID, failedThreads []uint32) (*lazyDFA, stateID) {
	c, old := acquireScratch(), d.getState(s)
	defer scratchPool.Put(c)
	seen, visit := c.beginVisit(len(d.graph.nodes))
	out := append(c.threads[:0], failedThreads...)
	for _, t := range failedThreads {
		seen[t] = visit
	}
	for _, t := range old.threads {
		if seen[t] != visit {
			out = append(out, t)
		}
	}
	c.threads = out
	return d.addState(header{last: old.last, failedThreads: uint32(len(failedThreads))}, out, noTransition)
}

// hasMostIterationsLeft reports whether n has more iterations left than every
// copy of lastCopy kept so far in this step. If not, a higher-priority thread
// matches all that n could. Without this pruning, .{0,900}a.{0,900}b would keep
// hundreds of threads.
func (c *stepScratch) hasMostIterationsLeft(n, lastCopy uint32) bool {
	kept := &c.earliest[lastCopy]
	if kept.visit == c.visit && kept.node > n {
		return false
	}
	kept.visit, kept.node = c.visit, n
	return true
}
