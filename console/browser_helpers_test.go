package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds a whole browser test, on a machine that is busy with others.
const patience = 3 * time.Minute

// browser is a Chromium window with cookies and storage of one test's own.
type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
}

type chromium struct {
	ctx  context.Context
	stop func()
	err  error
}

func startChromium(flags ...chromedp.ExecAllocatorOption) chromium {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	// The same engine without the window around it, which takes more than half of a test's time.
	if shell, err := exec.LookPath("chromium-headless-shell"); err == nil {
		options = append(options, chromedp.ExecPath(shell))
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), append(options, flags...)...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	return chromium{ctx, func() { stopBrowser(); stopAllocator() }, chromedp.Do(ctx)}
}

// Tests that need no flags of their own share one Chromium, since starting it costs more than most of them.
var (
	sharedChromium = sync.OnceValue(func() chromium {
		started := startChromium()
		stopShared = started.stop
		return started
	})
	stopShared = func() {}
)

func stopSharedChromium() error {
	stopShared()
	return nil
}

func newWindow(t *testing.T, flags []chromedp.ExecAllocatorOption) (context.Context, error) {
	if len(flags) > 0 {
		own := startChromium(flags...)
		t.Cleanup(own.stop)
		return own.ctx, own.err
	}
	shared := sharedChromium()
	if shared.err != nil {
		return nil, shared.err
	}
	ctx, closeWindow := chromedp.NewContext(shared.ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(closeWindow)
	return ctx, chromedp.Do(ctx)
}

func openBrowser(t *testing.T, base string, flags ...chromedp.ExecAllocatorOption) browser {
	ctx, err := newWindow(t, flags)
	if err != nil {
		t.Fatalf("start Chromium, which `make test` installs: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	b := browser{t, ctx, base}
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range messages {
			if text := fmt.Sprintf("%+v", message); err == nil &&
				(strings.Contains(text, "Content Security Policy") || message.Type == chromedp.ConsoleException) {
				t.Errorf("the browser reports: %s", text)
			}
		}
	}()
	t.Cleanup(func() { cancel(); <-watched })
	b.resize(desktop)
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

const (
	desktop = 1280
	phone   = 360
)

func (b browser) resize(width int64) { b.do(chromedp.EmulateViewport(width, 800)) }

func (b browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// until waits for a script to be true on a loaded page, through any navigation.
func (b browser) until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience / 4); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx,
			chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+script+`)`)); met {
			return
		}
	}
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location + "\n" + document.body.innerText`))
	b.t.Fatalf("never true: %s (%v)\n%s", script, err, text)
}

func (b browser) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf(`document.body.innerText.toLowerCase().includes(%q)`, strings.ToLower(text)))
	}
}

// ready waits until the element is there, and no request is about to replace it.
func (b browser) ready(selector string) chromedp.CSS {
	b.t.Helper()
	b.until(
		fmt.Sprintf(`document.querySelector(%q) && !document.querySelector("form.htmx-request, .htmx-swapping, `+
			`.htmx-settling, [aria-busy]")`, selector))
	return chromedp.CSS(selector)
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(b.ready(selector)))
}

// fill replaces an input's text by typing. A closing "\r" is Enter.
func (b browser) fill(selector, text string) {
	b.t.Helper()
	field := b.ready(selector)
	b.until(fmt.Sprintf(`(document.querySelector(%q).value = "", true)`, selector))
	b.do(chromedp.SendKeys(field, text))
}

// scan types as a scanner does: into whatever has the focus, and then Enter.
func (b browser) scan(text string) {
	b.t.Helper()
	b.ready("main")
	b.scanAtOnce(text)
}

// scanAtOnce does not wait for the page. Its keys bear a scanner's times, however slowly the browser takes them.
func (b browser) scanAtOnce(texts ...string) {
	b.t.Helper()
	time.Sleep(150 * time.Millisecond) // as a hand does, or the keys that it typed would begin the scan
	for _, text := range texts {
		at := input.TimeSinceEpoch(float64(time.Now().UnixMicro()) / 1e6)
		stamp := func(key *input.DispatchKeyEventParams) {
			key.Timestamp = at
			if key.Type == kb.KeyDown {
				key.Type = input.DispatchKeyEventTypeRawKeyDown // so that a page can prevent its character
			}
		}
		for i, part := range strings.Split(text+"\r", "\x1d") {
			if i > 0 {
				b.do(chromedp.KeyEvent("]", chromedp.KeyModifiers(chromedp.ModifierCtrl), stamp))
			}
			b.do(chromedp.KeyEvent(part, stamp))
		}
	}
}

func (b browser) choose(selector, value string) {
	b.t.Helper()
	b.ready(selector)
	b.until(
		fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change", `+
			`{bubbles: true}))`, selector, value))
}

func (b browser) signIn(name string) {
	b.t.Helper()
	b.open("/")
	b.fill("[name=name]", name)
	b.fill("[name=password]", password+"\r")
	b.ready(".me")
}

// look fails for a page that is wider than the window, or that has an input without a label.
// With FEFO_SCREENSHOTS set to a directory, it also saves the page there.
func (b browser) look(name string) {
	b.t.Helper()
	faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](`[
		...(document.documentElement.scrollWidth > innerWidth ? ["is wider than the window"] : []),
		...[...document.querySelectorAll("input:not([type=hidden]), select, textarea:not([hidden])")]
			.filter((input) => !input.labels.length && !input.ariaLabel)
			.map((input) => "has no label for " + input.name)]`))
	if err != nil || len(faults) > 0 {
		b.t.Errorf("%s: %v %v", name, faults, err)
	}
	if dir := os.Getenv("FEFO_SCREENSHOTS"); dir != "" {
		width, _ := chromedp.Run(b.ctx, chromedp.Evaluate[int](`innerWidth`))
		image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d-%s.png", width, name)), image, 0o644)
		}
		if err != nil {
			b.t.Error(err)
		}
	}
}

// lookAtBothWidths ends at the width given.
func (b browser) lookAtBothWidths(name string, last int64) {
	b.t.Helper()
	for _, width := range []int64{desktop + phone - last, last} {
		b.resize(width)
		b.look(name)
	}
}
