package dfa

type nodeKind uint8

const (
	epsilonNode      nodeKind = iota // consumes nothing
	runeNode                         // consumes a rune of sets[arg]
	gapRuneNode                      // the same, inside a gap
	assertNode                       // continues if the syntax.EmptyOp arg is satisfied
	gapStartNode                     // forward, it enters the gap that arg packs
	gapEndNode                       // backward, it does
	patternStartNode                 // backward, it accepts
	patternEndNode                   // forward, it does
)

type node struct {
	kind nodeKind
	arg  uint32
	// lastCopy, if not zero, is the same node in the last optional iteration of a repeat.
	// Earlier iterations have higher indexes.
	lastCopy uint32
}

func (n node) isRune() bool { return n.kind == runeNode || n.kind == gapRuneNode }

// A graph is an NFA in one direction. A thread is the index of the last node
// traversed; it continues along that node's edges, in priority order.
type graph struct {
	nodes []node
	// gapKind is the kind of node that enters a gap, and acceptKind the kind that accepts.
	gapKind, acceptKind nodeKind
	first               []uint32 // the edges of node n are edges[first[n]:first[n+1]]
	edges               []uint32
	// firstClasses has, for each node, bit class%64 of each class that a path from it can
	// consume first, or all bits if one can accept first. It prunes large alternations.
	firstClasses []uint64
}

// A program is a pattern's forward and reverse NFA, with shared node indexes.
type program struct {
	alphabet
	forward  graph
	backward *graph // built on first use

	// origin is the thread that starts a run. Forwards it also consumes any
	// rune and so stays alive, last in priority, to start a match further on. The node after it
	// is the patternStartNode.
	origin        uint32
	anchors       [][]uint32 // the threads at each anchor; repeats produce several
	widestGap     gap
	hasAssertions bool
}

// loadGraph returns the forward graph, or else the backward one. It is not safe for
// concurrent use.
func (p *program) loadGraph(isBackward bool) *graph {
	if !isBackward {
		return &p.forward
	}
	if p.backward != nil {
		return p.backward
	}
	edges := make([][2]uint32, 0, len(p.forward.edges))
	for n, node := range p.forward.nodes {
		from := uint32(n)
		if node.kind == patternEndNode {
			edges = append(edges, [2]uint32{p.origin, from})
		}
		for _, to := range p.forward.getSuccessors(from) {
			if from != p.origin {
				edges = append(edges, [2]uint32{to, from})
			}
		}
	}
	p.backward = &graph{nodes: p.forward.nodes, gapKind: gapEndNode, acceptKind: patternStartNode}
	p.fillGraph(p.backward, edges)
	return p.backward
}

func (g *graph) getSuccessors(n uint32) []uint32 { return g.edges[g.first[n]:g.first[n+1]] }

// fillGraph builds the adjacency lists of g by a stable counting sort of edges, and
// then its firstClasses.
func (p *program) fillGraph(g *graph, edges [][2]uint32) {
	g.first, g.edges = make([]uint32, len(g.nodes)+2), make([]uint32, len(edges))
	for _, e := range edges {
		g.first[e[0]+2]++
	}
	for i := 2; i < len(g.first); i++ {
		g.first[i] += g.first[i-1]
	}
	for _, e := range edges {
		g.edges[g.first[e[0]+1]] = e[1]
		g.first[e[0]+1]++
	}
	g.firstClasses = make([]uint64, len(g.nodes))
	visits := make([]visitState, len(g.nodes))
	for n := range g.nodes {
		p.computeFirstClasses(g, uint32(n), visits, 0)
	}
}

type visitState uint8

const (
	unvisited visitState = iota
	visiting
	visited
)

// computeFirstClasses fills in and returns g.firstClasses[n]. All bits stand in for a node
// that is in a loop of empty transitions, or too many of those away.
func (p *program) computeFirstClasses(g *graph, n uint32, visits []visitState, depth int) (classes uint64) {
	const maxDepth, allClasses = 1000, ^uint64(0)
	switch node := g.nodes[n]; {
	case visits[n] == visited:
		return g.firstClasses[n]
	case visits[n] == visiting || depth > maxDepth:
		return allClasses
	case node.kind == g.acceptKind:
		classes = allClasses
	case node.isRune():
		for _, word := range p.members[int(node.arg)*p.wordsPerSet:][:p.wordsPerSet] {
			classes |= word
		}
	default:
		visits[n] = visiting
		for _, next := range g.getSuccessors(n) {
			classes |= p.computeFirstClasses(g, next, visits, depth+1)
		}
	}
	g.firstClasses[n], visits[n] = classes, visited
	return classes
}
