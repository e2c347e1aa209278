//go:build browser && unix

package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sluice/event"
	"sluice/internal/fakebroker"
	"sluice/internal/pins"
	"sluice/seal"
)

// startGateService starts a service whose rule foxtrot blocks, and whose rule alpha advises.
func startGateService(t *testing.T, state string, flags ...string) *serviceFixture {
	t.Helper()
	cmd := newServeProcess(t, state, slices.Concat(caseFlags["gate.jsonl"], flags)...)
	cmd.Env = append(cmd.Env, "SLUICE_KAFKA_REPLY_TIMEOUT=1m") // for a loaded machine
	s := startService(t, cmd)
	s.HTTP.Timeout = 0
	return s
}

// postResults posts a tool result with text in each session.
func (s *serviceFixture) postResults(t *testing.T, text string, sessions ...string) {
	t.Helper()
	for batch := range slices.Chunk(sessions, 1000) {
		var events []byte
		for _, session := range batch {
			fields := event.Fields{Session: session, Kind: event.ToolResult.String(), Agent: "support", Tool: "web_fetch", Text: fmt.Appendf(nil, "%q", text)}
			events = append(fields.AppendJSON(events), '\n')
		}
		_, err := s.PostEvents(t.Context(), events)
		requireNoError(t, err)
	}
}

func generateSessionNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("gateway/support/%06d", i)
	}
	return names
}

func TestDashboardWithManyRestrictedSessions(t *testing.T) {
	t.Parallel()
	s := startGateService(t, t.TempDir())
	s.postResults(t, "foxtrot", generateSessionNames(100_000)...)
	b := openDashboard(t, s.URL())
	b.waitForText("#restricted-count", "100,000")
	b.waitUntil(`document.querySelectorAll("#restricted tbody tr").length === 50`)
	b.click("#restricted-pages .older")
	b.waitForText("#restricted tbody tr", "099949")
	b.saveScreenshot("many-sessions")
	b.click("#restricted-pages .newer")
	b.waitForText("#restricted tbody tr", "099999")

	b.setValue("[name=search]", "suport")
	b.waitForText("#restricted", "No restricted session matches")
	b.setValue("[name=search]", "SUPPORT/0000")
	b.waitForText("#restricted tbody tr", "000099")
	b.click("#restricted button.release")
	b.confirmChange("000099", "Released gateway/support/000099")
	b.waitForText("#restricted-count", "99,999")
}

func TestDashboardReleaseNeedsConfirmation(t *testing.T) {
	t.Parallel()
	s := startGateService(t, t.TempDir())
	s.postResults(t, "foxtrot", "first", "second")
	s.assertDenied(t, slices.Repeat([]string{"second"}, 150))
	b := openDashboard(t, s.URL())

	// The second click of a double click does nothing, even if it lands on the confirming button.
	b.click("#restricted button.release")
	b.waitForText("#confirmation", "traced destinations")
	b.saveScreenshot("confirmation")
	b.evaluateScript(`String(document.querySelector("#confirm").dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true})))`)
	b.runActions(chromedp.KeyEvent(" "))
	b.waitUntil(`!document.querySelector("dialog[open]")`)
	b.click("#restricted button.link")
	b.waitForText("#timeline", "deny")
	b.runActions(chromedp.KeyEvent(" "))
	b.waitUntil(`!document.querySelector("dialog[open]")`)
	s.assertDenied(t, []string{"first", "second"})

	// Updates continue under the pointer, and keep the focus on the same session.
	b.waitUntil(`!document.body.innerText.includes("Loading")`)
	b.runActions(chromedp.Click(chromedp.CSS("#restricted button.release")))
	b.click("#cancel")
	b.waitUntil(`document.activeElement.matches("[data-key=second] .release")`)
	s.postResults(t, "foxtrot", "third")
	b.waitForText("#restricted", "third")
	b.waitUntil(`document.activeElement.matches("[data-key=second] .release")`)

	// The dialog shows a cause that has left the timeline, and refreshes.
	b.click("#recent [data-key$=second] button.link")
	b.waitForText("#session-body", "confidence 0.95")
	b.saveScreenshot("session")
	s.postResults(t, "alpha", "second")
	b.waitForText("#timeline", "alpha")
	b.click("#session button.release")
	b.confirmChange("second", "Released second.")
	b.waitForText("#restricted-count", "2 in total")
	s.assertDenied(t, []string{"first", "third"})

	// As in "sluice report", a rule that only advised is not counted.
	b.waitUntil(`document.querySelector("#rules").innerText.replace(/\s+/g, " ").trim() === "foxtrot 3"`)
}

func TestDashboardAddsExceptions(t *testing.T) {
	t.Parallel()
	s := startGateService(t, t.TempDir())
	s.postResults(t, "the foxtrot is a dance", "dancer")
	s.postResults(t, "foxtrot uniform", "pilot")
	b := openDashboard(t, s.URL())
	b.click("#restricted [data-key=dancer] button.link")
	b.click("#session button.exception")
	b.waitForText("#confirmation", "Applies to")
	b.setValue("#confirmation .reason", "a dance")
	b.setValue("#confirmation .expiry", "7")
	b.saveScreenshot("exception")
	b.confirmChange("This exact content", "released 1 session")
	s.postResults(t, "the foxtrot is a dance", "dancer")
	if session, err := s.GetSession(t.Context(), "dancer"); err != nil || session.Restricted {
		t.Errorf("after the exception: %+v, %v", session, err)
	}
	s.assertDenied(t, []string{"pilot"})

	b.click("#restricted [data-key=pilot] button.link")
	b.click("#session button.exception")
	b.waitForText("#confirmation", "Applies to")
	b.setValue("#confirmation .scope", "Rule foxtrot, for tool web_fetch and agent support")
	b.click("#confirm")
	b.waitForText("#restricted", "No session is restricted")
}

func TestDashboardReportsFailures(t *testing.T) {
	t.Parallel()
	s := startGateService(t, t.TempDir())
	s.postResults(t, "foxtrot", generateSessionNames(20)...)
	target, err := url.Parse(s.URL())
	requireNoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var isStatusHung atomic.Bool
	weekRequests := make(chan *http.Request, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		since, _ := time.Parse(time.RFC3339, r.URL.Query().Get("since"))
		switch {
		case r.URL.Path == "/v1/pins" || r.URL.Path == "/v1/release":
			http.Error(w, "injected fault", http.StatusBadGateway)
		case !since.IsZero() && time.Since(since) > 48*time.Hour:
			weekRequests <- r
			<-r.Context().Done()
		case r.URL.Path == "/v1/status" && isStatusHung.Load():
			<-r.Context().Done()
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)

	b := openDashboard(t, server.URL)
	b.waitForText("#problem", "Not up to date: pins.")
	b.waitForText("#restricted", "000019")
	b.click("#restricted button.release")
	b.click("#confirm")
	b.waitForText("#confirmation-error", "502")
	b.click("#cancel")

	// The request for an earlier period is aborted, so its response cannot arrive later.
	b.setValue("#period", "168")
	weekRequest := <-weekRequests
	b.waitForText("#traffic", "Loading")
	b.setValue("#period", "1")
	b.waitForText("#step", "events per minute")
	<-weekRequest.Context().Done()

	isStatusHung.Store(true)
	b.waitForText("#about", "no connection")
	b.waitForText("#problem", "did not respond")
	b.waitUntil(`(scrollTo(0, 300), (box => scrollY > 0 && box.top >= 0 && box.bottom <= innerHeight)(document.querySelector("#problem").getBoundingClientRect()))`)
	b.saveScreenshot("failure")
	isStatusHung.Store(false)
	b.waitForText("#about", "ready")
	server.Config.SetKeepAlivesEnabled(false)
	requireNoError(t, server.Listener.Close())
	b.waitForText("#about", "no connection")
	b.waitForText("#problem", "cannot be reached")
}

// lowContrastScript lists the badges whose WCAG contrast ratio is below 4.5.
const lowContrastScript = `(() => {
	const context = new OffscreenCanvas(1, 1).getContext("2d");
	const computeLuminance = (color) => {
		context.fillStyle = color;
		context.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map((v) => v / 255).map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	return ["dark", "light"].flatMap((scheme) => {
		document.documentElement.style.colorScheme = scheme;
		return [...document.querySelectorAll(".badge")].flatMap((badge) => {
			const style = getComputedStyle(badge), ratio = computeLuminance(style.color) / computeLuminance(style.backgroundColor);
			return Math.max(ratio, 1 / ratio) < 4.5 ? [scheme + " " + badge.className] : [];
		});
	}).join();
})()`

func TestDashboardIsLegibleOnAPhone(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(state, "sluice.yaml"), []byte("audit_megabytes: 1\n"), 0o600))
	s := startGateService(t, state)
	s.postResults(t, "foxtrot", generateSessionNames(3000)...)
	longPrefix := strings.Repeat("tenant/", 12)
	renderedNames := map[string]string{
		longPrefix + "a": longPrefix + "a", longPrefix + "b": longPrefix + "b",
		"👩\u200d💻": "👩\u200d💻", "می\u200cخواهم": "می\u200cخواهم",
		"ad\u200dmin": `ad\u{200d}min`, "admin\u3164": `admin\u{3164}`, "admin ": `admin\u{20}`,
	}
	b := openDashboard(t, s.URL())
	b.runActions(chromedp.EmulateViewport(360, 740))
	for name := range renderedNames {
		s.postResults(t, "foxtrot", name)
	}
	for _, expected := range renderedNames {
		b.waitForText("#restricted", expected)
	}
	b.waitForText("#warnings", "Incomplete")
	b.waitUntil(`document.querySelector("#decisions .column > .block").getBoundingClientRect().width >= 1`)
	b.waitUntil(`[document.documentElement, ...document.querySelectorAll("#restricted, #restricted .name")].every((e) => e.scrollWidth <= e.clientWidth)`)
	if badges := b.evaluateScript(lowContrastScript); badges != "" {
		t.Errorf("contrast below 4.5:1: %s", badges)
	}
	b.saveScreenshot("phone-top")
	b.evaluateScript(`String(document.querySelector("#filter").scrollIntoView())`)
	b.saveScreenshot("phone-sessions")
}

func TestDashboardOnAFleetWithSealedPins(t *testing.T) {
	t.Parallel()
	broker, err := fakebroker.Start()
	requireNoError(t, err)
	t.Cleanup(broker.Close)
	state, workspace := t.TempDir(), t.TempDir()
	keysPath := filepath.Join(state, "keys.json")
	requireNoError(t, newSluiceProcess(t, "keys", "new", "--keys", keysPath).Run())
	ring, err := seal.Load(keysPath)
	requireNoError(t, err)
	changedPath, unreadablePath := filepath.Join(workspace, "SOUL.md"), filepath.Join(workspace, "loop")
	_, err = pins.New(state, ring).Add(changedPath, unreadablePath)
	requireNoError(t, err, os.WriteFile(changedPath, nil, 0o600), os.Symlink("loop", unreadablePath))

	s := startGateService(t, state, "--keys", keysPath, "--brokers", broker.Addrs()[0], "--partitions", "4", "--group", rand.Text())
	s.postResults(t, "foxtrot", generateSessionNames(300)...)
	b := openDashboard(t, s.URL())
	b.waitForText("#about", "In a fleet")
	b.waitForText("#pins", "Sealed by the key ring")
	b.click("#pins button.accept")
	b.confirmChange("SOUL.md", "Accepted 1 change")
	b.waitUntil(`[...document.querySelectorAll("#pins .badge")].map((e) => e.innerText).join() === "ok,unreadable"`)

	b.waitForText("#restricted-count", "300 in total")
	b.setValue("[name=search]", "support/0000")
	b.waitForText("#restricted tbody tr", "support/0000")
	b.waitForText(".release-all", "matching")
	b.click(".release-all")
	b.confirmChange("100 restricted sessions", "Released 100 restricted sessions")
	b.waitForText("#restricted-count", "200 in total")
	s.assertDenied(t, []string{"gateway/support/000100"})
	b.saveScreenshot("fleet")
	requireNoError(t, s.stopWithSignal(syscall.SIGTERM))
}
