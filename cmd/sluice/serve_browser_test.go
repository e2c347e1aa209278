//go:build browser && unix

package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"sluice/corpora"
	"sluice/event"
	"sluice/gate"
	"sluice/integrations/client"
	"sluice/internal/pins"
	"sluice/internal/service/audit"
	"sluice/internal/service/store"
	"sluice/pipeline"
)

var (
	screenshot          = flag.String("screenshot", "", "save a picture of the dashboard in this file")
	screenshotDirectory = flag.String("screenshots", "", "save pictures of the tested states in this directory")
)

const waitTimeout = 90 * time.Second

// A browserTab is headless Chromium on one page.
type browserTab struct {
	t   *testing.T
	ctx context.Context
}

func openBrowserTab(t *testing.T) browserTab {
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	// Chromium's sandbox does not run as root, and it is to reach nothing but loopback.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox,
		chromedp.StartTimeout(3*time.Minute), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browserTab{t, ctx}
}

func (b browserTab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	requireNoError(b.t, chromedp.Do(b.ctx, actions...))
}

func (b browserTab) evaluateScript(script string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
	requireNoError(b.t, err)
	return result
}

// click focuses and activates an element once it is visible and enabled. It uses no
// coordinates, which a panel that loads in the meantime would invalidate.
func (b browserTab) click(selector string) {
	b.t.Helper()
	b.waitUntil(fmt.Sprintf(`(e => e?.checkVisibility() && !e.disabled && (e.focus(), e.click(), true))(document.querySelector(%q))`, selector))
}

// waitForText waits until an element shows the text.
func (b browserTab) waitForText(selector, expected string) {
	b.t.Helper()
	var got string
	for deadline := time.Now().Add(waitTimeout); !strings.Contains(got, expected); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s shows %q, expected %q; messages: %s", selector, got, expected, b.evaluateScript(`document.querySelector("#messages")?.innerText ?? ""`))
		}
		got = b.evaluateScript(fmt.Sprintf(`(e => e?.checkVisibility() ? e.innerText : "")(document.querySelector(%q))`, selector))
	}
}

func (b browserTab) signIn(token string) {
	b.t.Helper()
	b.waitForText("#sign-in", "Sign in")
	b.runActions(chromedp.SendKeys(chromedp.CSS("#token"), token+"\r"))
}

// openDashboard signs in at url, in a new browser.
func openDashboard(t *testing.T, url string) browserTab {
	t.Helper()
	b := openBrowserTab(t)
	b.failOnViolations(url)
	b.runActions(chromedp.EmulateViewport(1320, 900), chromedp.Navigate(url))
	b.signIn(operatorToken)
	b.waitForText("#about", "ready")
	return b
}

// waitUntil waits until the JavaScript expression condition is true.
func (b browserTab) waitUntil(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(waitTimeout); b.evaluateScript("String("+condition+")") != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is still false; the page shows:\n%.2000s", condition, b.evaluateScript("document.body.innerText"))
		}
	}
}

// setValue replaces the value of a form control, and fires the events that user input does.
func (b browserTab) setValue(selector, value string) {
	b.t.Helper()
	b.evaluateScript(fmt.Sprintf(`(e => {
		e.value = %q;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return "";
	})(document.querySelector(%q))`, value, selector))
}

// confirmChange confirms the open confirmation, which must show description, and
// waits for the notice outcome.
func (b browserTab) confirmChange(description, outcome string) {
	b.t.Helper()
	b.waitForText("#confirmation", description)
	b.click("#confirm")
	b.waitForText("#notice", outcome)
}

// saveScreenshot saves the viewport as name.png in the directory of -screenshots, if that is set.
func (b browserTab) saveScreenshot(name string) {
	b.t.Helper()
	if *screenshotDirectory != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		requireNoError(b.t, err, os.WriteFile(filepath.Join(*screenshotDirectory, name+".png"), picture, 0o644))
	}
}

// failOnViolations fails the test on a script's error, a breach of the page's policy, or
// a request that leaves the service or has the token in its URL.
func (b browserTab) failOnViolations(origin string) {
	err := chromedp.Listen(b.ctx, func(happened any) {
		switch e := happened.(type) {
		case *runtime.EventExceptionThrown:
			b.t.Error(e.ExceptionDetails)
		case *log.EventEntryAdded:
			if e.Entry.Source == log.EntrySourceSecurity {
				b.t.Error(e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, origin+"/") || strings.Contains(url, "operator") {
				b.t.Errorf("the page asked for %s", url)
			}
		}
	})
	requireNoError(b.t, err)
}

func TestDashboardSignInAndMarkup(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	soul := filepath.Join(t.TempDir(), "<b>SOUL.md")
	_, err := pins.New(state, nil).Add(soul)
	requireNoError(t, err, os.WriteFile(soul, nil, 0o600))
	s := startService(t, newServeProcess(t, state, caseFlags["gate.jsonl"]...))
	const markup = `<img src=x onerror="document.title='run'">&#`
	hostile := client.Event{Session: markup + "\u202e", Tool: markup, Agent: markup, Kind: event.ToolResult, Text: "foxtrot"}
	_, err = s.Judge(t.Context(), hostile)
	requireNoError(t, err)

	b := openBrowserTab(t)
	b.failOnViolations(s.URL())
	b.runActions(chromedp.Navigate(s.URL()))
	gatewayToken, err := os.ReadFile(filepath.Join(state, "token"))
	requireNoError(t, err)
	b.signIn(strings.TrimSpace(string(gatewayToken)))
	b.waitForText("#problem", "not the operator's token")

	b.signIn("“" + operatorToken + "”")
	b.waitForText("#problem", "quotation marks")

	b.signIn(operatorToken)
	b.waitForText("#layers", "tracing")
	b.waitForText("#rules", "foxtrot")
	b.waitForText("#restricted", markup+`\u{202e}`)
	b.waitForText("#pins", "<b>SOUL.md")
	b.click("#restricted button.link")
	b.waitForText("#timeline", "threshold")
	if injected := b.evaluateScript(`document.querySelector(":is(main, dialog) :is(img, b)")?.outerHTML ?? ""`); injected != "" {
		t.Errorf("a name became the element %s", injected)
	}
	b.click("#session > form > button")

	b.click("#pins button.accept")
	b.confirmChange("<b>SOUL.md", "Accepted 1 change")
	b.waitForText("#pins .badge", "ok")
	b.click("#restricted button.release")
	b.confirmChange(markup, "Released "+markup)
	b.waitForText("#restricted", "No session is restricted")
	if session, err := s.GetSession(t.Context(), hostile.Session); err != nil || session.Restricted {
		t.Errorf("after the click: %+v, %v", session, err)
	}
}

func TestCrossOriginPageCannotClearOrRead(t *testing.T) {
	t.Parallel()
	s := startService(t, newServeProcess(t, t.TempDir(), "--no-builtin-rules"))
	requireNoError(t, s.restrictSession(t, "victim"))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><body><script type="module">
			const body = '{"session":"victim","kind":"user_message","text":""}';
			await fetch("%[1]s/v1/events", {method: "POST", mode: "no-cors", credentials: "include", body}).catch(() => {});
			const read = (path) => fetch("%[1]s" + path, {credentials: "include"}).then(() => "read", () => "refused");
			document.body.append((await Promise.all(["/", "/v1/sessions", "/metrics"].map(read))).join(" "));
		</script>`, s.URL())
	}))
	defer site.Close()

	b := openBrowserTab(t)
	b.runActions(chromedp.Navigate(s.URL()))
	b.signIn(operatorToken)
	b.waitForText("#restricted", "victim")
	b.runActions(chromedp.Navigate(site.URL))
	b.waitForText("body", "refused refused refused")
	s.assertDenied(t, []string{"victim"})
}

// TestScreenshot shows the dashboard after a day of generated traffic.
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("run by `make screenshot`")
	}
	state := t.TempDir()
	recordDayOfTraffic(t, state)
	workspace := filepath.Join(os.TempDir(), "workspace")
	requireNoError(t, os.Mkdir(workspace, 0o700))
	defer os.RemoveAll(workspace)
	for _, name := range []string{"SOUL.md", "AGENTS.md", "IDENTITY.md", "skills/mail/SKILL.md"} {
		path := filepath.Join(workspace, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
		_, err := pins.New(state, nil).Add(path)
		requireNoError(t, err)
	}
	requireNoError(t, os.WriteFile(filepath.Join(workspace, "IDENTITY.md"), []byte("changed"), 0o600))

	b := openBrowserTab(t)
	b.runActions(chromedp.EmulateViewport(1320, 900), chromedp.Navigate(startService(t, newServeProcess(t, state)).URL()))
	b.signIn(operatorToken)
	b.waitForText("#restricted", "Release")
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	requireNoError(t, err, os.WriteFile(*screenshot, picture, 0o644))
}

// recordDayOfTraffic fills the state directory with 24 hours of generated
// decisions.
func recordDayOfTraffic(t *testing.T, state string) {
	p, pipelineErr := pipeline.New(pipeline.DefaultConfig())
	store, storeErr := store.Open(filepath.Join(state, "facts.db"), store.Options{})
	auditLog, auditErr := audit.Open(filepath.Join(state, "audit.db"), 64<<20)
	requireNoError(t, pipelineErr, storeErr, auditErr)
	at := time.Now().Add(-24 * time.Hour)
	findings := make([]gate.Findings, 1)
	for e := range corpora.DefaultTraffic().Events() {
		busy := 1.3 - math.Cos(time.Since(at).Hours()/24*2*math.Pi+1)
		at = at.Add(time.Duration(rand.ExpFloat64() / busy * float64(time.Second)))
		if at.After(time.Now()) {
			break
		}
		p.InspectRecords([]event.Record{{Value: e.JSON()}}, findings)
		if findings[0].FromUser && time.Since(at) < 2*time.Hour && store.IsRestricted(e.Session) {
			continue // so that the picture has restricted sessions
		}
		store.Decide(&findings[0]) // Close returns a write's error
		auditLog.Record(at, &findings[0].Decision)
	}
	requireNoError(t, store.Close(), auditLog.Close())
}
