// Package mcpproxy enforces Sluice's decisions between an MCP client and server.
//
// A connection decides what happens to each message, and the transports move the
// bytes: stdio to a child process (stdio.go), stdio to Streamable HTTP
// (bridge.go), and Streamable HTTP on both sides (handler.go).
//
// It fails closed: without a decision, a call is not forwarded and content is
// not delivered.
//
// The handshake succeeds without a decision, but loses its instructions. A response
// that matches no open request, and output that is not JSON-RPC, are dropped. Redirects
// are followed only within the upstream's origin. Images and audio are scanned as
// base64 text. On Linux the default session belongs to the client behind any wrapper
// scripts, and elsewhere to the parent process.
//
// # Limits
//
//   - JSON may nest 1,000 levels. A message, its params and a tool's definition may
//     have 256 members each.
//   - An id, a method and a tool's name may have 256 bytes.
//   - A server's pins may have 64 MiB. They cover all of a definition but _meta.
//   - Of more than 4,096 HTTP sessions, the least recently used loses its open
//     requests.
//   - A confirmation form is valid for five minutes.
//   - The server is stopped 10 seconds after the client's input ends.
package mcpproxy

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"sluice/api"
	"sluice/event"
	"sluice/integrations/client"
	"sluice/internal/input/mcp"
	"sluice/pipeline/toolcall"
)

// maxOpenRequests limits a connection's requests that await a response, and a
// proxy's unanswered confirmations.
const maxOpenRequests = 1024

// Config holds the settings of a proxy.
type Config struct {
	Source mcp.Source
	// Evaluate returns the service's decision on an event.
	Evaluate func(context.Context, client.Event) (event.Decision, error)
	Pins     *PinStore
	// CallPolicy finds the paths in a call.
	CallPolicy *toolcall.Policy
	// Monitor is the local mode, which applies while the service is unavailable.
	Monitor bool
	// Withhold keeps blocked content from the client.
	Withhold bool
	// Log receives notices for the operator. They hold no scanned text.
	Log *log.Logger
}

// A Proxy guards one MCP server.
type Proxy struct {
	config Config
	// confirmations holds the questions that await an answer, by token.
	confirmations *lru.Cache[string, *confirmation]
}

// New returns a proxy with the given settings.
func New(config Config) *Proxy {
	confirmations, _ := lru.New[string, *confirmation](maxOpenRequests) // it fails only for a size below 1
	return &Proxy{config: config, confirmations: confirmations}
}

// requestDecision returns the decision on e. If there is none, it returns one
// whose action is [event.Error].
func (p *Proxy) requestDecision(ctx context.Context, e client.Event) event.Decision {
	decision, err := p.config.Evaluate(ctx, e)
	if err != nil {
		p.config.Log.Printf("no decision on a %s event: %v", e.Kind, err)
		return event.Decision{
			Action: event.Error, Reason: api.ReasonUnavailable, Monitor: p.config.Monitor,
			Detail: "the service gave no decision: " + err.Error(),
		}
	}
	return decision
}

// isPermitted reports whether decision lets its event pass unchanged.
func isPermitted(decision *event.Decision) bool {
	return decision.Monitor || decision.Action == event.Allow || decision.Action == event.Advise
}

// A connection is the state between one client and the server. It is safe for
// concurrent use.
type connection struct {
	*Proxy
	source mcp.Source
	// supportsForms is the elicitation capability that initialize declared.
	supportsForms atomic.Bool

	mutex        sync.Mutex
	openRequests map[string]*openRequest // by canonical id
}

// An openRequest is a request of the client that awaits its response.
type openRequest struct {
	*mcp.Message
	key string
	// cancellation is done once the client has cancelled the request.
	cancellation context.Context
	cancel       context.CancelFunc
}

func (p *Proxy) newConnection(session string) *connection {
	c := &connection{Proxy: p, source: p.config.Source, openRequests: map[string]*openRequest{}}
	c.source.Session = session
	return c
}

// addRequest records m as open. It rejects an id that is in use, since the
// response could then be taken for that of the other request.
func (c *connection) addRequest(m *mcp.Message) (*openRequest, error) {
	request := &openRequest{Message: m, key: mcp.CanonicalizeID(m.ID)}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case c.openRequests[request.key] != nil:
		return nil, fmt.Errorf("id %s belongs to an open request", m.ID)
	case len(c.openRequests) == maxOpenRequests:
		return nil, fmt.Errorf("the limit of %d open requests is reached", maxOpenRequests)
	}
	request.cancellation, request.cancel = context.WithCancel(context.Background())
	c.openRequests[request.key] = request
	return request, nil
}

// takeRequest removes and returns the open request with the given id, or nil.
func (c *connection) takeRequest(id jsontext.Value) *openRequest {
	key := mcp.CanonicalizeID(id)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	request := c.openRequests[key]
	delete(c.openRequests, key)
	return request
}

// isOpen reports whether request still awaits its response.
func (c *connection) isOpen(request *openRequest) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.openRequests[request.key] == request
}

// closeRequest removes request, and reports whether it was open.
func (c *connection) closeRequest(request *openRequest) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	wasOpen := c.openRequests[request.key] == request
	if wasOpen {
		delete(c.openRequests, request.key)
	}
	return wasOpen
}
