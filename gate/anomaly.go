package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sluice/event"
)

// Anomalies configures which sequences of tool calls are anomalous. Rates are
// measured in event time, so a call without a time is never an anomaly.
type Anomalies struct {
	// Action is advise or deny.
	Action event.Action `yaml:"action"`
	// Burst limits all calls.
	Burst Rate `yaml:"burst" envPrefix:"BURST_"`
	// Loop limits consecutive identical calls whose results do not differ.
	Loop Rate `yaml:"loop" envPrefix:"LOOP_"`
	// Retries limits denied calls of tools that were denied before.
	Retries Rate `yaml:"retries" envPrefix:"RETRIES_"`
	// AfterSecret is the period after reading a secret in which sending data to
	// a new host is anomalous. Zero disables the check.
	AfterSecret time.Duration `yaml:"after_secret"`
}

// A Rate is a number of calls within a duration. If Calls is 0, the rate is
// never reached.
type Rate struct {
	Calls  int           `yaml:"calls"`
	Within time.Duration `yaml:"within"`
}

// These limits bound the detector's memory.
const (
	maxRateCalls        = 1000    // the largest Rate.Calls
	maxActivitySessions = 1 << 14 // the least recently active session is evicted
	maxRecentHashes     = 32      // per session: endpoints, and denied tools
)

// The decision's detail for each kind of anomaly.
const (
	anomalyBurst   = "a burst of calls"
	anomalyLoop    = "the same call again and again"
	anomalyRetries = "repeated tries at denied tools"
	anomalySecret  = "data goes to a new host after a secret was read"
)

func newDefaultAnomalies() Anomalies {
	return Anomalies{
		Action:      event.Advise,
		Burst:       Rate{Calls: 60, Within: 30 * time.Second},
		Loop:        Rate{Calls: 8, Within: 5 * time.Minute},
		Retries:     Rate{Calls: 8, Within: 5 * time.Minute},
		AfterSecret: 30 * time.Minute,
	}
}

// validate returns an error for the first setting that is out of range.
func (a *Anomalies) validate() error {
	if a.Action != event.Advise && a.Action != event.Deny {
		return fmt.Errorf("anomalies.action is %q: it must be %s or %s", a.Action, event.Advise, event.Deny)
	}
	names := [...]string{"burst", "loop", "retries"}
	for i, rate := range [...]Rate{a.Burst, a.Loop, a.Retries} {
		if rate.Calls < 0 || rate.Calls > maxRateCalls {
			return fmt.Errorf("anomalies.%s.calls is %d: it must be from 0 to %d", names[i], rate.Calls, maxRateCalls)
		}
		if rate.Within <= 0 {
			return fmt.Errorf("anomalies.%s.within is %v: it must be a positive duration, such as 30s", names[i], rate.Within)
		}
	}
	return nil
}

// A slidingWindow holds the times of the most recent calls, oldest first. All
// times in this file are Unix milliseconds.
type slidingWindow []int64

// addCall appends now, and keeps only the last rate.Calls times.
func (w *slidingWindow) addCall(now int64, rate Rate) {
	*w = append(*w, now)
	*w = (*w)[max(0, len(*w)-rate.Calls):]
}

// reachesRate reports whether rate.Calls calls were made within rate.Within of now.
func (w slidingWindow) reachesRate(now int64, rate Rate) bool {
	return rate.Calls > 0 && len(w) >= rate.Calls && isWithin(now, w[len(w)-rate.Calls], rate.Within)
}

// isWithin reports whether two times differ by at most limit. Either may be the
// later one, since clock skew can make event times go backwards.
func isWithin(a, b int64, limit time.Duration) bool {
	return max(a-b, b-a) <= limit.Milliseconds()
}

// recentHashes is a FIFO set of at most maxRecentHashes hashes.
type recentHashes []SaltedHash

// add inserts hash, and reports whether it was already present.
func (r *recentHashes) add(hash SaltedHash) (wasPresent bool) {
	if slices.Contains(*r, hash) {
		return true
	}
	evictedCount := max(0, len(*r)+1-maxRecentHashes)
	*r = append((*r)[evictedCount:], hash)
	return false
}

// sessionActivity summarizes the recent calls of one session.
type sessionActivity struct {
	calls   slidingWindow // checked against Anomalies.Burst
	repeats slidingWindow // checked against Anomalies.Loop
	retries slidingWindow // checked against Anomalies.Retries

	lastCallHash   SaltedHash
	lastResultHash SaltedHash // zero until a call with lastCallHash has a result
	deniedTools    recentHashes
	knownEndpoints recentHashes // contacted while the session held no secret
	hasReadSecret  bool
	secretReadTime int64
}

// activityCache holds the activity of the most recently active sessions. It is
// soft state: losing it can only miss an anomaly. The zero value is empty.
type activityCache struct {
	sessions *simplelru.LRU[SessionHash, *sessionActivity]
}

// getOrCreate returns the activity of a session, and marks it as recently used.
func (c *activityCache) getOrCreate(id SessionHash) *sessionActivity {
	if c.sessions == nil {
		// NewLRU fails only for a size below 1.
		c.sessions, _ = simplelru.NewLRU[SessionHash, *sessionActivity](maxActivitySessions, nil)
	}
	activity, ok := c.sessions.Get(id)
	if !ok {
		activity = &sessionActivity{}
		c.sessions.Add(id, activity)
	}
	return activity
}

func (c *activityCache) removeSession(id SessionHash) {
	if c.sessions != nil {
		c.sessions.Remove(id)
	}
}

// resetCounters restarts a session's rates after a user message, which may have
// asked for more of the same calls. It keeps the record of a secret that was
// read, because the secret is still in the agent's context.
func (c *activityCache) resetCounters(id SessionHash) {
	if c.sessions == nil {
		return
	}
	if activity, ok := c.sessions.Peek(id); ok {
		*activity = sessionActivity{
			knownEndpoints: activity.knownEndpoints,
			hasReadSecret:  activity.hasReadSecret,
			secretReadTime: activity.secretReadTime,
		}
	}
}

// recordResult restarts the count of identical calls if the tool result f differs
// from the previous one, since such polling makes progress.
func (c *activityCache) recordResult(f *Findings) {
	if c.sessions == nil || f.Decision.Time.IsZero() {
		return
	}
	activity, ok := c.sessions.Peek(f.Session)
	if !ok {
		return
	}
	if activity.lastResultHash != 0 && activity.lastResultHash != f.ResultHash {
		activity.repeats = activity.repeats[max(0, len(activity.repeats)-1):]
	}
	activity.lastResultHash = f.ResultHash
}

// detectAnomalies records a tool call whose action is already set, and amends
// the decision if the call is anomalous. A denial keeps its reason.
func (s *State) detectAnomalies(b *decisionBuilder) {
	decision, limits := &b.Decision, &b.Policy.Anomalies
	if !b.Policy.Layers.Anomalies || decision.Time.IsZero() || b.Call.Excepted {
		return
	}
	// History has the time of the request that repeats it, which would make it a burst.
	if b.Conversation != nil && (b.Conversation.IsHistory || decision.Repeat) {
		return
	}
	activity := s.activity.getOrCreate(b.Session)
	now := decision.Time.At.UnixMilli()
	if decision.Action == event.Deny {
		wasDeniedBefore := activity.deniedTools.add(b.Call.ToolHash)
		if wasDeniedBefore {
			activity.retries.addCall(now, limits.Retries)
		}
		if activity.retries.reachesRate(now, limits.Retries) {
			decision.Detail = strings.TrimSpace(decision.Detail + " (anomaly: " + anomalyRetries + ")")
		}
		return
	}
	anomaly := activity.recordCall(&b.Call, now, limits)
	mayExfiltrate := s.trackSecretFlow(b.Findings, activity, now)
	if mayExfiltrate {
		anomaly = anomalySecret
	}
	if anomaly != "" && (limits.Action == event.Deny || decision.Action == event.Allow) {
		b.setAction(limits.Action, event.ReasonAnomaly)
		decision.Detail = anomaly
	}
}

// recordCall counts a call that was not denied. It returns the detail of the
// rate that the session has reached, or "" if there is none.
func (a *sessionActivity) recordCall(call *Call, now int64, limits *Anomalies) string {
	a.calls.addCall(now, limits.Burst)
	if call.CallHash != a.lastCallHash || call.Polls {
		a.lastCallHash, a.lastResultHash = call.CallHash, 0
		a.repeats = a.repeats[:0]
	}
	a.repeats.addCall(now, limits.Loop)
	switch {
	case a.retries.reachesRate(now, limits.Retries):
		return anomalyRetries
	case a.repeats.reachesRate(now, limits.Loop):
		return anomalyLoop
	case a.calls.reachesRate(now, limits.Burst):
		return anomalyBurst
	}
	return ""
}

// trackSecretFlow records the secrets that a call reads and the endpoints that
// it contacts. It reports whether the call may send a secret to an endpoint that
// the session had not contacted before reading it, and the user has not named.
func (s *State) trackSecretFlow(f *Findings, activity *sessionActivity, now int64) (mayExfiltrate bool) {
	call, period := &f.Call, f.Policy.Anomalies.AfterSecret
	if call.ReadsSecret {
		activity.hasReadSecret = true
		activity.secretReadTime = now
	}
	holdsSecret := activity.hasReadSecret && period > 0 && isWithin(now, activity.secretReadTime, period)
	for _, endpoint := range call.Endpoints {
		switch {
		case !holdsSecret:
			activity.knownEndpoints.add(endpoint)
		case call.SendsData && !slices.Contains(activity.knownEndpoints, endpoint) && !s.allowlist.contains(f, endpoint):
			mayExfiltrate = true
		}
	}
	return mayExfiltrate
}
