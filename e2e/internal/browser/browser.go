//go:build extended

// Package browser gives a test a headless Chromium that reaches only 127.0.0.1, and the verbs of its user.
//
// Start at [Open]. A verb waits for what it needs, and fails the test if that never comes.
// So does an uncaught exception, or anything that the content security policy had to stop.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

const patience = time.Minute

// Tab is the one tab of a browser.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser that lasts until the test ends, and goes to address.
func Open(t *testing.T, address string) *Tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; install it, as with apt-get install chromium", err)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1400, 800),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
	})...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range messages {
			if err != nil {
				return
			}
			// A refused call is logged too, and tests ask for those.
			if message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleError && !strings.HasPrefix(message.Text, "Failed to load resource") {
				t.Errorf("The browser reports: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		<-watched
	})
	tab := &Tab{t, ctx}
	tab.Go(address)
	return tab
}

func (tab *Tab) do(what string, action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, action); err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
}

// Go loads address.
func (tab *Tab) Go(address string) {
	tab.t.Helper()
	tab.do("Going to "+address, chromedp.Navigate(address))
}

// Back presses the back button.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.Await("(history.back(), true)")
}

// Press sends keys to whatever has the focus. Enter is "\r".
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.do("Pressing "+keys, chromedp.KeyEvent(keys))
}

// Focus puts the focus on the first element that selector finds.
func (tab *Tab) Focus(selector string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))(document.querySelector(%s))", quote(selector)))
}

// Activate presses Enter on a link or a button. No test uses the mouse, so all that they do works by keyboard.
func (tab *Tab) Activate(selector string) {
	tab.t.Helper()
	tab.Focus(selector)
	tab.Press("\r")
}

// Sees waits until the first element that selector finds shows that text.
func (tab *Tab) Sees(selector, text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("document.querySelector(%s)?.innerText.includes(%s)", quote(selector), quote(text)))
}

// Counts waits until selector finds that many elements.
func (tab *Tab) Counts(selector string, want int) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("document.querySelectorAll(%s).length === %d", quote(selector), want))
}

// Await waits until a JavaScript expression is true.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	harness.Eventually(tab.t, expression, func() error {
		ctx, cancel := context.WithTimeout(tab.ctx, patience)
		defer cancel()
		page, err := chromedp.Run(ctx, chromedp.Evaluate[string]("("+expression+") ? '' : `${location.href} shows:\n${document.body.innerText}`"))
		if err == nil && page != "" {
			return fmt.Errorf("%.3000s", page)
		}
		return err
	})
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return quoted
}
