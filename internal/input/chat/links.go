package chat

import (
	"context"
	"fmt"
	"maps"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// cacheCapacity is the number of entries in each LRU cache of this package.
const cacheCapacity = 1 << 18

func newCache[K comparable, V any]() *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](cacheCapacity) // fails only on a size below one
	return cache
}

// A LinkLog shares links between processes.
type LinkLog interface {
	// AppendLinks returns once links are stored.
	AppendLinks(ctx context.Context, links map[string]string) error
	// ReadNewLinks visits, in order, the stored links that it has not visited yet.
	ReadNewLinks(ctx context.Context, visit func(key, value string)) error
}

// Links maps the id by which a later record refers to a model call, such as a
// response's id, to that call's session. It is safe for concurrent use.
type Links struct {
	cache *lru.Cache[string, string]
	log   LinkLog

	logMu     sync.Mutex // serializes calls of log
	pendingMu sync.Mutex
	pending   map[string]string // not yet in log
}

// NewLinks returns an empty table. If log is nil, it is kept only in memory.
func NewLinks(log LinkLog) *Links {
	return &Links{cache: newCache[string, string](), log: log, pending: map[string]string{}}
}

// hashLinkKey returns a key of fixed size, which does not reveal its parts.
func hashLinkKey(parts []string) string { return digest{}.combine(parts...).String() }

// Set links the key that consists of keyParts to value.
func (l *Links) Set(value string, keyParts ...string) {
	key := hashLinkKey(keyParts)
	if previous, _ := l.cache.Get(key); previous == value {
		return
	}
	l.cache.Add(key, value)
	if l.log != nil {
		l.pendingMu.Lock()
		defer l.pendingMu.Unlock()
		l.pending[key] = value
	}
}

// Flush returns once other processes can find every link that was set before the call.
func (l *Links) Flush(ctx context.Context) error {
	l.logMu.Lock()
	defer l.logMu.Unlock()
	l.pendingMu.Lock()
	links := maps.Clone(l.pending)
	l.pendingMu.Unlock()
	if len(links) == 0 {
		return nil
	}
	if err := l.log.AppendLinks(ctx, links); err != nil {
		return fmt.Errorf("store session links: %w", err)
	}
	l.pendingMu.Lock()
	defer l.pendingMu.Unlock()
	maps.DeleteFunc(l.pending, func(key, value string) bool { return links[key] == value })
	return nil
}

// readLog adds the links of other processes to the cache.
func (l *Links) readLog(ctx context.Context) error {
	if l.log == nil {
		return nil
	}
	l.logMu.Lock()
	defer l.logMu.Unlock()
	if err := l.log.ReadNewLinks(ctx, func(key, value string) { l.cache.Add(key, value) }); err != nil {
		return fmt.Errorf("read session links: %w", err)
	}
	return nil
}

// FindLink returns the value of the key that consists of keyParts, or "". It reads
// the shared log at most once per batch, and sets b.Err if that fails.
func (b *Batch) FindLink(ctx context.Context, keyParts ...string) string {
	key := hashLinkKey(keyParts)
	if !b.hasReadLinkLog && !b.Links.cache.Contains(key) {
		b.hasReadLinkLog = true
		b.Err = b.Links.readLog(ctx)
	}
	value, _ := b.Links.cache.Get(key)
	return value
}
